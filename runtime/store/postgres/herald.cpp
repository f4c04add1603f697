#include "runtime/store/postgres/herald.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>

#include "runtime/store/postgres/schema.hpp"

namespace skald {

void members(auto& archive, Is<Sender> auto& call) { archive(call.serial, call.number); }
void members(auto& archive, Is<Hint> auto& hint) {
  archive(hint.written, hint.answered, hint.backlogs, hint.hasEvents, hint.isWorthConferring);
}

namespace postgres {
namespace {

template <class T>
std::vector<T> takeUpperHalf(std::vector<T>& items) {
  const auto middle = items.begin() + std::ssize(items) / 2;
  std::vector<T> half(middle, items.end());
  items.erase(middle, items.end());
  return half;
}

/// A payload may have 8,000 bytes, and these are sent in hexadecimal.
std::vector<std::string> payloadsOf(Hint whole) {
  constexpr std::size_t mostBytes = 3900;
  std::vector<std::string> payloads;
  for (std::vector<Hint> left{std::move(whole)}; !left.empty();) {
    Hint& hint = left.back();
    if (std::string bytes = packed(hint); bytes.size() <= mostBytes) {
      payloads.push_back(std::move(bytes));
      left.pop_back();
    } else if (!hint.backlogs.empty()) {
      hint.backlogs.clear();
      hint.isWorthConferring = true;
    } else {
      left.push_back({takeUpperHalf(hint.written), takeUpperHalf(hint.answered)});
    }
  }
  return payloads;
}

/// Anything that cannot be read only says that something has changed.
Hint hintIn(const std::string& payload) try {
  Hint hint;
  Loader{boost::algorithm::unhex(payload)}(hint);
  return hint;
} catch (const std::exception&) {
  return {.isWorthConferring = true};
}

}  // namespace

Herald::Herald(const Secret& url, std::function<void(Hint)> heard)
    : connection_{url, "SET synchronous_commit = off; LISTEN skald", std::chrono::seconds{5}},
      heard_{std::move(heard)},
      bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)},
      thread_{[this] { serve(); }} {}

Herald::~Herald() {
  closing_ = true;
  ::eventfd_write(bell_, 1);
  thread_.join();
  ::close(bell_);
}

void Herald::tell(const Hint& hint) {
  const std::scoped_lock lock{mutex_};
  if (pending_.empty()) ::eventfd_write(bell_, 1);
  pending_.add(hint);
}

void Herald::serve() {
  while (!closing_) {
    try {
      exchangeHints();
    } catch (const Failure&) {
      std::this_thread::sleep_for(std::chrono::milliseconds{200});
    }
  }
}

void Herald::exchangeHints() {
  eventfd_t rings = 0;
  ::eventfd_read(bell_, &rings);
  std::unique_lock lock{mutex_};
  Hint outgoing = std::exchange(pending_, {});
  lock.unlock();
  if (closing_) return;
  if (!outgoing.empty()) {
    connection_.run("SELECT pg_notify('skald', encode(payload, 'hex')) FROM unnest($1::bytea[]) payload",
                    payloadsOf(std::move(outgoing)));
  }
  Hint incoming;
  for (const std::string& payload : connection_.listen(std::chrono::seconds{5}, bell_)) incoming.add(hintIn(payload));
  if (!incoming.empty()) heard_(std::move(incoming));
}

}  // namespace postgres
}  // namespace skald
