// Threads that share a numbered list of jobs with their caller.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace wk {

class Crew {
 public:
  // The caller counts as one of them.
  explicit Crew(size_t size);
  Crew(const Crew&) = delete;
  ~Crew() { dismiss(); }

  size_t size() const { return helpers_.size() + 1; }

  // Calls work(member, job) once for each job, and returns when all are done. The caller is member
  // 0. What a job throws is thrown here.
  template <class Work>
  void share(size_t jobs, Work& work) {
    run({jobs, &work, [](void* closure, size_t member, size_t job) {
           (*static_cast<Work*>(closure))(member, job);
         }});
  }

 private:
  struct Task {
    size_t jobs = 0;
    void* closure = nullptr;
    void (*call)(void*, size_t, size_t) = nullptr;
  };

  void run(const Task& task);
  void take_jobs(const Task& task, size_t member);
  void serve(size_t member);
  void dismiss();

  std::mutex mutex_;
  std::condition_variable called_;
  Task task_;  // has no jobs while nobody may join in
  uint64_t round_ = 0;
  bool dismissed_ = false;
  std::exception_ptr failure_;
  std::atomic<size_t> next_job_ = 0, working_ = 0;
  std::vector<std::thread> helpers_;
};

}  // namespace wk
