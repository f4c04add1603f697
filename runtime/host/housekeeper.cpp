#include "runtime/host/housekeeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>

namespace skald {

Housekeeper::Housekeeper(boost::asio::io_context& context, EngineHost& host, Retention retention)
    : host_{host},
      retention_{std::move(retention)},
      period_{std::min<Duration>(std::min(retention_.eraseAfter.value_or(Duration::max()), retention_.scrubAfter) / 10,
                                 std::chrono::hours{1})},
      timer_{context} {}

Result<> Housekeeper::start() {
  for (std::string& name : retention_.sagas) {
    const Versions* saga = host_.engine().catalog()->saga(name);
    if (saga == nullptr)
      return Problem{"invalid_config", fmt::format("`retention.sagas` names {}, which is not hosted", name)};
    name = saga->current().saga;
  }
  // A server that is restarted often must still get round to it.
  rest(std::min<Duration>(period_, std::chrono::minutes{1}));
  return {};
}

void Housekeeper::stop() {
  stopped_ = true;
  timer_.cancel();
}

void Housekeeper::rest(Duration duration) {
  if (stopped_) return;
  timer_.expires_after(duration);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (!cancelled) retention_.eraseAfter ? sweep({}) : scrub();
  });
}

void Housekeeper::sweep(const std::string& after) {
  constexpr std::size_t erasedAtOnce = 100;
  if (stopped_) return;
  host_.store().instances({.erasable = true, .restingSince = systemTime() - *retention_.eraseAfter},
                          {after, erasedAtOnce},
                          [this](const Result<Page<InstanceRow>>& page) { page ? erase(*page) : rest(period_); });
}

// An instance that refuses, as it still owes something, is tried again in the next sweep.
void Housekeeper::erase(const Page<InstanceRow>& page) {
  const auto countDown = [this, next = page.next, awaited = std::make_shared<std::size_t>(page.items.size() + 1)] {
    if (--*awaited == 0) next.empty() ? scrub() : sweep(next);
  };
  for (const InstanceRow& row : page.items) {
    if (stopped_ || (!retention_.sagas.empty() && std::ranges::count(retention_.sagas, row.address.saga) == 0)) {
      countDown();
      continue;
    }
    Repair repair{.action = Repair::Action::Erase,
                  .actor = "system",
                  .reason = "retention of " + formatDuration(*retention_.eraseAfter),
                  .revision = row.revision,
                  .waive = Repair::Waive::Answers};
    host_.engine().repair(row.address, std::move(repair), [countDown](const Result<Receipt>&) { countDown(); });
  }
  countDown();
}

void Housekeeper::scrub() {
  if (stopped_) return;
  host_.store().scrub(systemTime() - retention_.scrubAfter, [this](const Result<bool>& scrubbed) {
    if (!scrubbed) host_.monitor().warn("erased data is still in the store's files: " + scrubbed.problem().message);
    rest(period_);
  });
}

}  // namespace skald
