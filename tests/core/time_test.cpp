#include "runtime/core/time.hpp"

#include "runtime/core/calendar.hpp"
#include "tests/core/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

Instant utc(std::string_view text) { return parseInstant(text).value(); }
std::string inUtc(std::string_view text) { return formatInstant(utc(text)); }
std::string asInSource(std::string_view text) { return formatDuration(parseDuration(text).value()); }

}  // namespace

TEST_CASE("timestamps are read with any offset") {
  CHECK(inUtc("2027-03-27T12:00:00Z") == "2027-03-27T12:00:00Z");
  CHECK(inUtc("2027-03-27t12:00:00.250z") == "2027-03-27T12:00:00.25Z");
  CHECK(inUtc("2027-03-27 00:30:00.123456789+05:45") == "2027-03-26T18:45:00.123456Z");
  CHECK(inUtc("2027-03-27 12:00:00-03") == "2027-03-27T15:00:00Z");
  CHECK(inUtc("2027-03-27T12:00+0100") == "2027-03-27T11:00:00Z");
  CHECK(inUtc("2016-12-31T23:59:60Z") == "2016-12-31T23:59:59.999999Z");
  CHECK(utc("0001-01-01T00:00:00Z") == earliestInstant);
  CHECK(utc("9999-12-31T23:59:59.9999999Z") == latestInstant);
  for (const char* bad : {"", "2027-03-27", "2027-03-27T12:00:00", "2027-02-29T12:00:00Z", "2027-03-27T24:00:00Z",
                          "0001-01-01T00:00:00+01:00", "2027-03-27T12:00:00.Z", "2027-03-27T12:00:00Zx"}) {
    CHECK_MESSAGE(!parseInstant(bad), std::string{bad});
  }
}

TEST_CASE("durations are read in three forms") {
  for (const char* text : {"1d2h3m4s500ms", "26h3m4.5s", "P1DT2H3M4.5S", "pt93784.5s", "1.02:03:04.5000000"}) {
    CHECK(asInSource(text) == "1d2h3m4s500ms");
  }
  CHECK(asInSource("-90m") == "-1h30m");
  CHECK(asInSource("-00:00:30") == "-30s");
  CHECK(asInSource("P2W") == "14d");
  CHECK(asInSource("0ms") == "0s");
  for (const char* bad : {"", "5", "30sec", "1m1h", "1h30", "P", "PT", "P1M", "P1Y", "P1DT", "01:30", "9999999d",
                          "99999999999999999999s"}) {
    CHECK_MESSAGE(!parseDuration(bad), std::string{bad});
  }
}

TEST_CASE("uuids are read in any common spelling") {
  const std::string text = "0f8fad5b-d9cb-469f-a165-70867728950e";
  CHECK(Uuid::parse("{0F8FAD5B-D9CB-469F-A165-70867728950E}").value().text() == text);
  CHECK(Uuid::parse("0f8fad5bd9cb469fa16570867728950e").value().text() == text);
  for (const char* bad :
       {"", "{", "{}", "0f8fad5b-d9cb-469f-a165-70867728950g", "0f8fad5bd-9cb-469f-a165-70867728950e"}) {
    CHECK_MESSAGE(!Uuid::parse(bad), std::string{bad});
  }
  CHECK(Uuid::derive(1, 2).text()[14] == '4');
  CHECK((Uuid::derive(1, 2).low >> 62U) == 2);
  CHECK(Uuid::derive(1, 2) != Uuid::derive(2, 1));
}

TEST_CASE("a calendar day keeps the local time across summer time") {
  const Calendar berlin{"Europe/Berlin"};
  CHECK(berlin.addDays(utc("2027-03-27T12:00+01:00"), 1) == utc("2027-03-28T12:00+02:00"));
  CHECK(berlin.addDays(utc("2027-03-28T12:00+02:00"), -1) == utc("2027-03-27T12:00+01:00"));
  CHECK(berlin.addDays(utc("2050-03-26T12:00+01:00"), 1) == utc("2050-03-27T12:00+02:00"));
  CHECK(berlin.addMonths(utc("2027-01-15T12:00+01:00"), 366) == utc("2057-07-15T12:00+02:00"));
  CHECK(berlin.addMonths(utc("2028-01-31T00:30+01:00"), 1) == utc("2028-02-29T00:30+01:00"));
  CHECK(berlin.localDate(utc("2027-03-27T23:30Z")) == "2027-03-28");
  CHECK(berlin.weekday(utc("2027-03-27T23:30Z")) == 7);
}

TEST_CASE("a skipped local time moves forward by the gap, and a repeated one is the first") {
  const Calendar berlin{"Europe/Berlin"};
  CHECK(berlin.addDays(utc("2024-03-30T02:30+01:00"), 1) == utc("2024-03-31T03:30+02:00"));
  CHECK(berlin.addDays(utc("2024-10-28T02:30+01:00"), -1) == utc("2024-10-27T02:30+02:00"));
  CHECK(berlin.nextAt(utc("2024-10-27T02:30+02:00"), "02:30") == utc("2024-10-28T02:30+01:00"));
  const Calendar cairo{"Africa/Cairo"};
  CHECK(cairo.nextAt(utc("2024-04-25T09:59+02:00"), "09:59") == utc("2024-04-26T09:59+03:00"));
  CHECK(cairo.nextAt(utc("2024-04-25T12:00+02:00"), "00:00") == utc("2024-04-26T01:00+03:00"));
  CHECK(cairo.nextAt(utc("2024-10-31T12:00+03:00"), "23:30") == utc("2024-10-31T23:30+03:00"));
  const Calendar lordHowe{"Australia/Lord_Howe"};
  CHECK(lordHowe.addDays(utc("2024-10-05T02:15+10:30"), 1) == utc("2024-10-06T02:45+11:00"));
  CHECK(lordHowe.addDays(utc("2024-04-06T01:45+11:00"), 1) == utc("2024-04-07T01:45+11:00"));
}

TEST_CASE("nextAt comes once on every day of a year") {
  for (const char* zone : {"Europe/Berlin", "Africa/Cairo", "Australia/Lord_Howe", "UTC"}) {
    for (const char* time : {"00:00", "01:45", "02:15", "23:30"}) {
      for (const char* start : {"2024-01-01T00:00Z", "2037-07-01T00:00Z"}) {
        const Calendar calendar{zone};
        Instant instant = calendar.nextAt(utc(start), time);
        int misses = 0;
        for (int day = 0; day < 366; ++day) {
          const std::int64_t weekday = calendar.weekday(instant);
          instant = calendar.nextAt(instant, time);
          if (calendar.weekday(instant) != weekday % 7 + 1) ++misses;
        }
        CHECK_MESSAGE(misses == 0, std::string{zone}, " ", std::string{time}, " ", std::string{start});
      }
    }
  }
}

TEST_CASE("business days agree with counting them one by one") {
  const Calendar calendar{"America/New_York"};
  forSeeds(300, [&](Random& random) {
    const Instant start = calendar.addDays(utc("2027-01-01T22:00-05:00"), static_cast<int>(random() % 400));
    const int days = static_cast<int>(random() % 41) - 20;
    Instant expected = start;
    for (int left = std::abs(days); left > 0;) {
      expected = calendar.addDays(expected, days > 0 ? 1 : -1);
      if (calendar.weekday(expected) <= 5) --left;
    }
    CHECK(calendar.addBusinessDays(start, days) == expected);
  });
}

TEST_CASE("a calendar names what it cannot use") {
  CHECK(failureOf([] { return Calendar{"Europe/Berln"}; }).find("no time zone \"Europe/Berln\"") != std::string::npos);
  const Calendar calendar{"Europe/Berlin"};
  CHECK(failureOf([&] { return calendar.nextAt({}, "9am"); }) ==
        R"(expected a time of day such as "09:00", found "9am")");
  for (const std::int64_t count : {INT64_MIN, std::int64_t{-3'000'000}, std::int64_t{3'000'000}, INT64_MAX}) {
    CHECK_THROWS_AS(Value::timestamp(calendar.addDays({}, count)), Failure);
    CHECK_THROWS_AS(Value::timestamp(calendar.addMonths({}, count / 30)), Failure);
    CHECK_THROWS_AS(Value::timestamp(calendar.addBusinessDays({}, count)), Failure);
  }
}

}  // namespace skald::testing
