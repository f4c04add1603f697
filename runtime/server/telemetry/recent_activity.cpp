#include "runtime/server/telemetry/recent_activity.hpp"

#include <boost/asio/io_context.hpp>
#include <numeric>

namespace skald::server {
namespace {

constexpr std::chrono::seconds sliceLength{5};
constexpr std::size_t slicesKept = 180;

Activity activitySoFar(const Counters& counters) {
  Activity sum{.deadLetters = counters.deadLetters};
  for (const auto& [name, saga] : counters.sagas) {
    sum.started += saga.started;
    sum.succeeded += saga.succeeded;
    sum.failed += saga.failed;
    sum.steps = std::accumulate(saga.steps.begin(), saga.steps.end(), sum.steps);
    sum.runs.add(saga.lifetimes);
  }
  for (const auto& [name, service] : counters.services) sum.attempts.add(service.attemptTimes);
  sum.commits.add(counters.commitTimes);
  return sum;
}

Activity activityBetween(const Activity& earlier, Activity later) {
  later.started -= earlier.started;
  later.succeeded -= earlier.succeeded;
  later.failed -= earlier.failed;
  later.steps -= earlier.steps;
  later.deadLetters -= earlier.deadLetters;
  later.runs.subtract(earlier.runs);
  later.attempts.subtract(earlier.attempts);
  later.commits.subtract(earlier.commits);
  return later;
}

}  // namespace

void TimeSpread::add(const Histogram& histogram) {
  std::ranges::transform(counts, histogram.counts(), counts.begin(), std::plus{});
  seconds += histogram.seconds();
  bounds = histogram.bounds();
}

void TimeSpread::subtract(const TimeSpread& earlier) {
  std::ranges::transform(counts, earlier.counts, counts.begin(), std::minus{});
  seconds -= earlier.seconds;
}

std::uint64_t TimeSpread::count() const { return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}); }

double TimeSpread::quantile(double share) const {
  double rank = share * static_cast<double>(count());
  double lower = 0;
  for (std::size_t bucket = 0; bucket < bounds.size(); ++bucket) {
    const double upper = std::chrono::duration<double>{Duration{bounds.at(bucket)}}.count();
    const auto inside = static_cast<double>(counts.at(bucket));
    if (inside >= rank) return lower + (upper - lower) * rank / inside;
    rank -= inside;
    lower = upper;
  }
  return lower;
}

RecentActivity::RecentActivity(boost::asio::io_context& context, EngineHost& host) : host_{host}, timer_{context} {
  awaitSlice();
}

// While the store is out of order, the slice grows longer.
void RecentActivity::awaitSlice() {
  timer_.expires_after(sliceLength);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (cancelled) return;
    host_.store().totals([this](const Result<Totals>& totals) {
      if (totals) endSlice(*totals);
      awaitSlice();
    });
  });
}

void RecentActivity::endSlice(const Totals& totals) {
  const auto now = std::chrono::steady_clock::now();
  const Activity soFar = activitySoFar(host_.monitor().counters());
  Slice slice{systemTime(), std::chrono::floor<Duration>(now - sliceBegan_), activityBetween(before_, soFar)};
  for (const Totals::Queue& queue : totals.queues) {
    slice.queueDepth += queue.length;
    slice.queueAge = std::max(slice.queueAge, slice.end - queue.oldest);
  }
  if (slices_.size() == slicesKept) slices_.pop_front();
  slices_.push_back(slice);
  sliceBegan_ = now;
  before_ = soFar;
}

}  // namespace skald::server
