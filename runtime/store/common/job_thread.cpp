#include "runtime/store/common/job_thread.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/store/common/lingering.hpp"

namespace skald {
namespace {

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

}  // namespace

JobThread::JobThread(Pace pace) : thread_{&JobThread::work, this, pace} {}

void JobThread::work(Pace pace) {
  if (pace == Pace::Prompt) askForShortTurns();
  Lingering lingering;
  std::vector<Job> turn;
  const auto take = [&] { return takeTurn(turn); };
  do {
    turn.clear();
    pace == Pace::Prompt ? lingering.await([&] { return hasWaiting_ && take(); }, take) : static_cast<void>(take());
    for (const Job& job : turn) job();
  } while (!turn.empty());
}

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
    hasWaiting_ = true;
  }
  changed_.notify_one();
}

bool JobThread::takeTurn(std::vector<Job>& turn) {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
  turn.swap(waiting_);
  hasWaiting_ = false;
  return !turn.empty();
}

}  // namespace skald
