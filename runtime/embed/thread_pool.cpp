#include "runtime/embed/thread_pool.hpp"

#include <utility>

namespace skald::embed {

void ThreadPool::run(std::function<void()> task) {
  {
    const std::scoped_lock lock{mutex_};
    tasks_.push_back(std::move(task));
    if (tasks_.size() > free_) {
      threads_.emplace_back([this] { serve(); });
      ++free_;
    }
  }
  changed_.notify_one();
}

void ThreadPool::join() {
  std::unique_lock lock{mutex_};
  joining_ = true;
  changed_.notify_all();
  while (!threads_.empty()) {
    std::vector<std::thread> threads = std::exchange(threads_, {});
    lock.unlock();
    for (std::thread& thread : threads) thread.join();
    lock.lock();
  }
}

void ThreadPool::serve() {
  std::unique_lock lock{mutex_};
  while (true) {
    changed_.wait(lock, [this] { return joining_ || !tasks_.empty(); });
    --free_;
    if (tasks_.empty()) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    ++free_;
  }
}

}  // namespace skald::embed
