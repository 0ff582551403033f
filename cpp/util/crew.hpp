// Threads that share a numbered list of jobs with their caller.
#pragma once

#include <cstddef>
#include <memory>

namespace wk {

class Crew {
 public:
  // The caller counts as one of them.
  explicit Crew(size_t size);
  Crew(const Crew&) = delete;
  ~Crew();

  size_t size() const { return size_; }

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
  class Helpers;

  void run(const Task& task);
  void abandon_if_forked();

  const size_t size_;
  std::unique_ptr<Helpers> helpers_;
};

}  // namespace wk
