#include "util/crew.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace wk {
namespace {

long this_process() {
#ifdef _WIN32
  return 0;  // it cannot fork
#else
  return getpid();
#endif
}

}  // namespace

class Crew::Helpers {
 public:
  explicit Helpers(size_t size);
  ~Helpers() { dismiss(); }

  bool are_in_another_process() const { return !helpers_.empty() && process_ != this_process(); }
  void run(const Task& task);

 private:
  void take_jobs(const Task& task, size_t member);
  void serve(size_t member);
  void dismiss();

  const long process_ = this_process();
  std::mutex mutex_;
  std::condition_variable called_;
  Task task_;  // has no jobs while nobody may join in
  uint64_t round_ = 0;
  bool dismissed_ = false;
  std::exception_ptr failure_;
  std::atomic<size_t> next_job_ = 0, working_ = 0;
  std::vector<std::thread> helpers_;
};

Crew::Crew(size_t size)
    : size_(std::max<size_t>(size, 1)), helpers_(std::make_unique<Helpers>(size)) {}

Crew::~Crew() { abandon_if_forked(); }

void Crew::run(const Task& task) {
  abandon_if_forked();
  if (!helpers_) helpers_ = std::make_unique<Helpers>(size_);
  helpers_->run(task);
}

// A child has none of its parent's threads. Waking or joining them, or destroying what they wait
// on, would block for ever.
void Crew::abandon_if_forked() {
  if (helpers_ && helpers_->are_in_another_process()) std::ignore = helpers_.release();
}

Crew::Helpers::Helpers(size_t size) {
  try {
    for (size_t member = 1; member < size; ++member)
      helpers_.emplace_back(&Helpers::serve, this, member);
  } catch (...) {
    dismiss();
    throw;
  }
}

void Crew::Helpers::run(const Task& task) {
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

void Crew::Helpers::take_jobs(const Task& task, size_t member) {
  try {
    for (size_t job; (job = next_job_++) < task.jobs;) task.call(task.closure, member, job);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

void Crew::Helpers::serve(size_t member) {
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

void Crew::Helpers::dismiss() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  called_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

}  // namespace wk
