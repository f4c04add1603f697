#include "runtime/core/calendar.hpp"

#include <date/tz.h>
#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/failure.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

constexpr date::year lastListedYear{2037};

const date::time_zone* findZone(std::string_view name) {
  try {
    return date::locate_zone(name);
  } catch (const std::runtime_error&) {
    throw Failure{fmt::format("this system's tzdata has no time zone \"{}\"; names look like \"Europe/Berlin\"",
                              excerptOf(name))};
  }
}

date::sys_days dayOf(Instant instant) { return date::floor<date::days>(instant); }

/// Keeps the arithmetic that follows from overflowing.
int checkedCount(std::int64_t count, Duration unit) {
  const std::int64_t most = longestDuration / unit;
  if (count < -most || count > most) throw Failure{"a timestamp would be outside the years 1 to 9999"};
  return static_cast<int>(count);
}

}  // namespace

Calendar::Calendar(std::string_view zone) : zone_{findZone(zone)} {}

// Zone files list yearly changes up to 2037, and the library ignores the rule that continues them. Those rules name a
// weekday of a month, so a later date borrows the last listed year in which it falls on the same weekday.
Instant Calendar::withinListedYears(Instant instant) const {
  const date::year_month_day today{dayOf(instant)};
  if (today.year() <= lastListedYear) return instant;
  const date::sys_seconds lastChange = zone_->get_info(instant).begin;
  if (date::year_month_day{date::floor<date::days>(lastChange)}.year() != lastListedYear) return instant;
  const date::sys_days monthStart = today.year() / today.month() / 1;
  for (date::year year = lastListedYear;; --year) {
    const date::sys_days candidate = year / today.month() / 1;
    if (date::weekday{candidate} == date::weekday{monthStart}) return candidate + (instant - monthStart);
  }
}

Instant Calendar::toLocal(Instant instant) const {
  return instant + zone_->get_info(withinListedYears(instant)).offset;
}

// The offset from before a change gives both rules: a skipped time moves forward, and a repeated one is the first.
Instant Calendar::fromLocal(Instant local) const {
  const date::local_time<Duration> listed{withinListedYears(local).time_since_epoch()};
  return local - zone_->get_info(listed).first.offset;
}

Instant Calendar::addDays(Instant instant, std::int64_t days) const {
  if (days == 0) return instant;
  return fromLocal(toLocal(instant) + date::days{checkedCount(days, date::days{1})});
}

Instant Calendar::addMonths(Instant instant, std::int64_t months) const {
  const date::year_month_day start{dayOf(toLocal(instant))};
  const date::year_month month = start.year() / start.month() + date::months{checkedCount(months, date::months{1})};
  const date::sys_days end = month / std::min(start.day(), (month / date::last).day());
  return addDays(instant, (end - date::sys_days{start}).count());
}

Instant Calendar::addBusinessDays(Instant instant, std::int64_t days) const {
  const std::int64_t count = checkedCount(days, date::days{1});
  if (count == 0) return instant;
  // Counted from Monday when going forward, and back from Friday when going back, a weekend is the days 5 and 6.
  const std::int64_t today = count > 0 ? weekday(instant) - 1 : (12 - weekday(instant)) % 7;
  const std::int64_t target = std::min<std::int64_t>(today, 4) + std::abs(count);
  const std::int64_t distance = target / 5 * 7 + target % 5 - today;
  return addDays(instant, count > 0 ? distance : -distance);
}

Instant Calendar::nextAt(Instant instant, std::string_view timeOfDay) const {
  const auto time = parseTimeOfDay(timeOfDay);
  if (!time) throw Failure{fmt::format(R"(expected a time of day such as "09:00", found "{}")", excerptOf(timeOfDay))};
  // A gap can push yesterday's time into today.
  for (date::sys_days day = dayOf(toLocal(instant)) - date::days{1};; day += date::days{1}) {
    const Instant candidate = fromLocal(day + *time);
    if (candidate > instant) return candidate;
  }
}

std::int64_t Calendar::weekday(Instant instant) const { return date::weekday{dayOf(toLocal(instant))}.iso_encoding(); }

std::string Calendar::localDate(Instant instant) const {
  const std::string text = formatInstant(toLocal(instant));
  return text.substr(0, text.find('T'));
}

}  // namespace skald
