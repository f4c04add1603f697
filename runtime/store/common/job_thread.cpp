#include "runtime/store/common/job_thread.hpp"

namespace skald {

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
