#include "runtime/store/common/job_thread.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace skald {

// Linux lets a thread with a shorter slice pass others when it wakes, and gives it no more time for that. Kernels
// before 6.12 ignore the wish, and the C library has no wrapper.
void askForShortTurns() {
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t sliceNanoseconds, deadline, period;
  } settings{};
  if (syscall(SYS_sched_getattr, 0, &settings, sizeof settings, 0) != 0 || settings.policy != SCHED_OTHER) return;
  settings.sliceNanoseconds = 100'000;
  syscall(SYS_sched_setattr, 0, &settings, 0);
}

JobThread::JobThread()
    : thread_{[this] {
        for (std::vector<Job> turn; takeTurn(turn); turn.clear()) {
          for (const Job& job : turn) job();
        }
      }} {}

JobThread::~JobThread() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void JobThread::add(Job job) {
  {
    const std::lock_guard lock{mutex_};
    waiting_.push_back(std::move(job));
  }
  changed_.notify_one();
}

bool JobThread::takeTurn(std::vector<Job>& turn) {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
  turn.swap(waiting_);
  return !turn.empty();
}

}  // namespace skald
