#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/core/time.hpp"

namespace date {
class time_zone;
}

namespace skald {

/// The calendar and clocks of an IANA zone, as the builtins of the same names describe them. Throws `Failure`.
class Calendar {
 public:
  explicit Calendar(std::string_view zone);

  [[nodiscard]] Instant addDays(Instant instant, std::int64_t days) const;
  [[nodiscard]] Instant addMonths(Instant instant, std::int64_t months) const;
  [[nodiscard]] Instant addBusinessDays(Instant instant, std::int64_t days) const;
  [[nodiscard]] Instant nextAt(Instant instant, std::string_view timeOfDay) const;
  [[nodiscard]] std::int64_t weekday(Instant instant) const;
  [[nodiscard]] std::string localDate(Instant instant) const;

 private:
  // A local time is held as the instant at which clocks in UTC show the same.
  [[nodiscard]] Instant toLocal(Instant instant) const;
  [[nodiscard]] Instant fromLocal(Instant local) const;
  [[nodiscard]] Instant withinListedYears(Instant instant) const;

  const date::time_zone* zone_;
};

}  // namespace skald
