#include "util/crew.hpp"

#include <utility>

namespace wk {

Crew::Crew(size_t size) {
  try {
    for (size_t member = 1; member < size; ++member)
      helpers_.emplace_back(&Crew::serve, this, member);
  } catch (...) {
    dismiss();
    throw;
  }
}

void Crew::run(const Task& task) {
  next_job_ = 0;
  if (task.jobs > 1 && !helpers_.empty()) {
    const std::lock_guard lock(mutex_);
    task_ = task;
    ++round_;
    called_.notify_all();
  }
  take_jobs(task, 0);
  {
    // A helper that has not woken yet is not waited for.
    const std::lock_guard lock(mutex_);
    task_ = {};
  }
  // At most one short job is left, and sleeping would take longer than that.
  while (working_ > 0) std::this_thread::yield();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Crew::take_jobs(const Task& task, size_t member) {
  try {
    for (size_t job; (job = next_job_++) < task.jobs;) task.call(task.closure, member, job);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

void Crew::serve(size_t member) {
  for (uint64_t seen = 0;;) {
    std::unique_lock lock(mutex_);
    called_.wait(lock, [&] { return dismissed_ || (round_ != seen && task_.jobs); });
    if (dismissed_) return;
    seen = round_;
    const Task task = task_;
    ++working_;
    lock.unlock();
    take_jobs(task, member);
    --working_;
  }
}

void Crew::dismiss() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  called_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

}  // namespace wk
