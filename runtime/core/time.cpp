#include "runtime/core/time.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "runtime/core/scanner.hpp"

namespace skald {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration length;
};

constexpr Duration oneDay = std::chrono::days{1};
constexpr Duration oneHour = std::chrono::hours{1};
constexpr Duration oneMinute = std::chrono::minutes{1};
constexpr Duration oneSecond = std::chrono::seconds{1};
constexpr std::array<TimeUnit, 6> sourceUnits{
    {{"d", oneDay}, {"h", oneHour}, {"m", oneMinute}, {"s", oneSecond}, {"ms", Duration{1000}}, {"us", Duration{1}}}};
// Months and years have no fixed length.
constexpr std::array<TimeUnit, 2> isoDateUnits{{{"w", 7 * oneDay}, {"d", oneDay}}};
constexpr std::array<TimeUnit, 3> isoTimeUnits{{{"h", oneHour}, {"m", oneMinute}, {"s", oneSecond}}};

/// Takes a point and up to 9 digits, as billionths. Gives zero if there is no point.
std::optional<std::int64_t> takeFraction(Scanner& scanner) {
  if (!scanner.take(".")) return 0;
  const std::string_view digits = scanner.takeDigits(9);
  if (digits.empty()) return std::nullopt;
  std::int64_t billionths = 0;
  for (std::size_t index = 0; index < 9; ++index) {
    billionths = billionths * 10 + (index < digits.size() ? digits[index] - '0' : 0);
  }
  return billionths;
}

Duration fractionOf(Duration unit, std::int64_t billionths) {
  return unit >= oneSecond ? Duration{unit / oneSecond * billionths / 1000} : unit * billionths / 1'000'000'000;
}

/// `09:00`, `09:00:30` or `09:00:30.25`. A leap second counts as the last moment of its minute.
std::optional<Duration> takeClock(Scanner& scanner, bool needsSeconds = false) {
  const auto hours = scanner.takeNumber(1, 2);
  const auto minutes = scanner.take(":") ? scanner.takeNumber(2, 2) : std::nullopt;
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  const Duration start = *hours * oneHour + *minutes * oneMinute;
  if (!scanner.take(":")) return needsSeconds ? std::nullopt : std::optional{start};
  const auto seconds = scanner.takeNumber(2, 2);
  const auto fraction = takeFraction(scanner);
  if (!seconds || !fraction || *seconds > 60) return std::nullopt;
  return start + std::min(*seconds * oneSecond + fractionOf(oneSecond, *fraction), oneMinute - Duration{1});
}

std::optional<std::chrono::sys_days> takeDate(Scanner& scanner) {
  const auto year = scanner.takeNumber(4, 4);
  const auto month = scanner.take("-") ? scanner.takeNumber(2, 2) : std::nullopt;
  const auto day = scanner.take("-") ? scanner.takeNumber(2, 2) : std::nullopt;
  if (!year || !month || !day) return std::nullopt;
  const auto date = std::chrono::year{static_cast<int>(*year)} / static_cast<int>(*month) / static_cast<int>(*day);
  if (!date.ok()) return std::nullopt;
  return date;
}

std::optional<Duration> takeOffset(Scanner& scanner) {
  if (scanner.take("z")) return Duration{};
  const bool west = scanner.take("-");
  if (!west && !scanner.take("+")) return std::nullopt;
  const auto hours = scanner.takeNumber(2, 2);
  const auto minutes = scanner.take(":") || !scanner.atEnd() ? scanner.takeNumber(2, 2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  return (*hours * oneHour + *minutes * oneMinute) * (west ? -1 : 1);
}

/// Takes one or more amounts such as `1h` and `2.5m`, largest unit first.
std::optional<Duration> takeAmounts(Scanner& scanner, std::span<const TimeUnit> units) {
  std::optional<Duration> total;
  while (const auto whole = scanner.takeNumber(1, 18)) {
    const auto fraction = takeFraction(scanner);
    // Searching from the smallest finds `ms` before `m`.
    const auto unit =
        std::find_if(units.rbegin(), units.rend(), [&](const auto& one) { return scanner.take(one.name); });
    if (!fraction || unit == units.rend() || *whole > longestDuration / unit->length) return std::nullopt;
    total = total.value_or(Duration{}) + *whole * unit->length + fractionOf(unit->length, *fraction);
    units = {unit.base(), units.end()};
  }
  return total;
}

std::optional<Duration> takeIsoDuration(Scanner& scanner) {
  if (scanner.take("t")) return takeAmounts(scanner, isoTimeUnits);
  const auto days = takeAmounts(scanner, isoDateUnits);
  if (!days || !scanner.take("t")) return days;
  const auto time = takeAmounts(scanner, isoTimeUnits);
  return time ? std::optional{*days + *time} : std::nullopt;
}

std::optional<Duration> takeTimeSpan(Scanner& scanner) {
  Scanner ahead = scanner;
  auto days = ahead.takeNumber(1, 7);
  if (days && ahead.take(".")) {
    scanner = ahead;
  } else {
    days = 0;
  }
  const auto clock = takeClock(scanner, true);
  return clock ? std::optional{*days * oneDay + *clock} : std::nullopt;
}

}  // namespace

char* writeInstant(char* start, Instant instant) {
  instant = std::clamp(instant, earliestInstant, latestInstant);
  const auto midnight = std::chrono::floor<std::chrono::days>(instant);
  const std::chrono::year_month_day date{midnight};
  const Duration time = instant - midnight;
  char* end = start;
  const auto put = [&](int width, std::int64_t number, char following) {
    auto rest = static_cast<std::uint32_t>(number);
    for (int digit = width; digit > 0; --digit, rest /= 10) end[digit - 1] = static_cast<char>('0' + rest % 10);
    end += width;
    *end++ = following;
  };
  put(4, static_cast<int>(date.year()), '-');
  put(2, static_cast<unsigned>(date.month()), '-');
  put(2, static_cast<unsigned>(date.day()), 'T');
  put(2, time / oneHour, ':');
  put(2, time / oneMinute % 60, ':');
  put(2, time / oneSecond % 60, '.');
  put(6, (time % oneSecond).count(), '0');
  while (end[-1] == '0') --end;
  if (end[-1] == '.') --end;
  *end = 'Z';
  return end + 1;
}

std::string formatInstant(Instant instant) {
  std::array<char, instantBytes> text{};
  return {text.data(), writeInstant(text.data(), instant)};
}

std::optional<Instant> parseInstant(std::string_view text) {
  Scanner scanner{text};
  const auto date = takeDate(scanner);
  const auto time = scanner.take("t") || scanner.take(" ") ? takeClock(scanner) : std::nullopt;
  const auto offset = takeOffset(scanner);
  if (!date || !time || !offset || !scanner.atEnd()) return std::nullopt;
  const Instant instant = *date + *time - *offset;
  return inRange(instant) ? std::optional{instant} : std::nullopt;
}

std::optional<Duration> parseTimeOfDay(std::string_view text) {
  Scanner scanner{text};
  const auto time = takeClock(scanner);
  return scanner.atEnd() ? time : std::nullopt;
}

std::string formatDuration(Duration duration) {
  if (duration == Duration{}) return "0s";
  std::string out = duration < Duration{} ? "-" : "";
  for (const auto& [name, length] : sourceUnits) {
    const std::int64_t amount = duration / length;
    if (amount != 0) out.append(std::to_string(std::abs(amount))).append(name);
    duration %= length;
  }
  return out;
}

std::optional<Duration> parseDuration(std::string_view text) {
  Scanner scanner{text};
  const bool negative = scanner.takeMinus();
  const auto length = scanner.take("p")                          ? takeIsoDuration(scanner)
                      : text.find(':') != std::string_view::npos ? takeTimeSpan(scanner)
                                                                 : takeAmounts(scanner, sourceUnits);
  if (!length || !scanner.atEnd() || !inRange(*length)) return std::nullopt;
  return negative ? -*length : *length;
}

}  // namespace skald
