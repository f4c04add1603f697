#include "runtime/core/builtins.hpp"

#include "runtime/core/operations.hpp"
#include "tests/core/fixtures.hpp"

namespace skald::testing {

TEST_CASE("arithmetic mixes numbers, times and durations") {
  CHECK(add(num(1), dec("0.50")).identicalTo(dec("1.50")));
  CHECK(divide(num(-7), num(2)).identicalTo(num(-3)));
  CHECK(remainder(num(INT64_MIN), num(-1)) == num(0));
  CHECK(add(str("order "), str("number twenty-three")) == str("order number twenty-three"));
  CHECK(add(listOf({num(1)}), listOf({num(2)})) == listOf({num(1), num(2)}));
  CHECK(subtract(moment("2027-01-02T00:00Z"), moment("2027-01-01T00:00Z")) == lasting("1d"));
  CHECK(subtract(moment("2027-01-02T00:00Z"), lasting("1m")) == moment("2027-01-01T23:59Z"));
  CHECK(multiply(dec("1.5"), lasting("1h")) == lasting("90m"));
  CHECK(divide(lasting("1h"), num(8)) == lasting("7m30s"));
  CHECK(divide(lasting("1h"), lasting("25m")) == num(2));
  CHECK(remainder(lasting("1h"), lasting("25m")) == lasting("10m"));
}

TEST_CASE("arithmetic never wraps") {
  CHECK(failureOf([] { return add(num(INT64_MAX), num(1)); }) == "integer overflow in 9223372036854775807 + 1");
  CHECK(failureOf([] { return add(num(1), str("")); }) == "`+` cannot combine an int with a string");
  CHECK(failureOf([] { return remainder(num(1), num(0)); }) == "division by zero");
  CHECK_THROWS_AS((void)negate(num(INT64_MIN)), Failure);
  CHECK_THROWS_AS((void)divide(num(INT64_MIN), num(-1)), Failure);
  CHECK_THROWS_AS((void)multiply(num(INT64_MAX), num(2)), Failure);
  CHECK_THROWS_AS((void)multiply(lasting("1d"), num(INT64_MAX)), Failure);
  CHECK_THROWS_AS((void)add(Value::timestamp(latestInstant), Value::duration(longestDuration)), Failure);
}

TEST_CASE("builtins give their results") {
  using enum Builtin;
  struct Example {
    Builtin builtin;
    std::vector<Value> arguments;
    Value result;
  };
  const Value none;
  const Value yes = Value::boolean(true);
  const Value no = Value::boolean(false);
  const Value empty = listOf({});
  const Value list = listOf({num(2), num(3), num(1)});
  const Value set = listOf({num(2), num(3), num(1)}, Kind::Set);
  Value map = Value::collection(Kind::Map);
  map.put(str("b"), num(1));
  map.put(str("a"), num(2));
  const std::vector<Example> examples{
      {Size, {str("né😀")}, num(3)},
      {Size, {map}, num(2)},
      {IsEmpty, {empty}, yes},
      {Contains, {list, num(3)}, yes},
      {Contains, {map, str("c")}, no},
      {Contains, {str("teapot"), str("apo")}, yes},
      {Index, {list, num(1)}, num(3)},
      {Index, {map, str("c")}, none},
      {ItemAt, {map, num(1)}, str("b")},
      {First, {empty}, none},
      {Last, {set}, num(3)},
      {Min, {list}, num(1)},
      {Max, {list}, num(3)},
      {Sum, {list, dec("0.0")}, dec("6.0")},
      {Keys, {map}, listOf({str("a"), str("b")})},
      {Values, {map}, listOf({num(2), num(1)})},
      {ToList, {set}, listOf({num(1), num(2), num(3)})},
      {ToSet, {list}, set},
      {Sorted, {listOf({dec("2"), dec("1.00"), dec("1.0")})}, listOf({dec("1.00"), dec("1.0"), dec("2")})},
      {Reversed, {list}, listOf({num(1), num(3), num(2)})},
      {Take, {list, num(9)}, list},
      {Take, {list, num(-1)}, empty},
      {Drop, {list, num(2)}, listOf({num(1)})},
      {Join, {listOf({str(""), str("a")}), str(", ")}, str(", a")},
      {Range, {num(2)}, listOf({num(0), num(1)})},
      {Lesser, {num(2), num(1)}, num(1)},
      {Greater, {str("a"), str("b")}, str("b")},
      {Abs, {lasting("-5m")}, lasting("5m")},
      {Abs, {num(-5)}, num(5)},
      {ToDecimal, {num(2)}, dec("2")},
      {ToDecimal, {none}, none},
      {ToInt, {dec("-2.9")}, num(-2)},
      {Round, {dec("2.5"), num(0)}, dec("3")},
      {RoundEven, {dec("2.5"), num(0)}, dec("2")},
      {Floor, {dec("2.59"), num(1)}, dec("2.5")},
      {Ceil, {dec("2.51"), num(1)}, dec("2.6")},
      {Upper, {str("straße é")}, str("STRASSE É")},
      {Lower, {str("ДÉ")}, str("дé")},
      {Trim, {str("\u00a0 a b\r\n")}, str("a b")},
      {Trim, {str("  ")}, str("")},
      {StartsWith, {str("tea"), str("te")}, yes},
      {EndsWith, {str("tea"), str("te")}, no},
      {Substring, {str("né😀x"), num(1), num(3)}, str("é😀")},
      {Substring, {str("tea"), num(2), num(-1)}, str("")},
      {Replace, {str("aaa"), str("aa"), str("b")}, str("ba")},
      {Split, {str("a,,b,"), str(",")}, listOf({str("a"), str(""), str("b"), str("")})},
      {Split, {str("né"), str("")}, listOf({str("n"), str("é")})},
      {ParseInt, {str(" 12 ")}, num(12)},
      {ParseInt, {str("12.5")}, none},
      {ParseDecimal, {str("12.50")}, dec("12.50")},
      {ParseUuid, {str("tea")}, none},
      {AddDays, {moment("2027-01-01T09:00Z"), num(1), str("UTC")}, moment("2027-01-02T09:00Z")},
      {AddMonths, {moment("2027-01-31T09:00Z"), num(1), str("UTC")}, moment("2027-02-28T09:00Z")},
      {AddBusinessDays, {moment("2027-01-01T09:00Z"), num(1), str("UTC")}, moment("2027-01-04T09:00Z")},
      {NextAt, {moment("2027-01-01T09:00Z"), str("08:00"), str("UTC")}, moment("2027-01-02T08:00Z")},
      {Weekday, {moment("2027-01-01T09:00Z"), str("UTC")}, num(5)},
      {LocalDate, {moment("2027-01-01T20:00Z"), str("Asia/Tokyo")}, str("2027-01-02")},
  };
  for (const Example& example : examples) {
    INFO("example ", &example - examples.data());
    CHECK(applyBuiltin(example.builtin, example.arguments).identicalTo(example.result));
  }
}

TEST_CASE("builtins stop at the limit of a string") {
  const Value wide = str(std::string(100'000, 'a'));
  CHECK(failureOf([&] { return applyBuiltin(Builtin::Replace, std::array{wide, str("a"), wide}); }) ==
        "a string would be longer than 8 MiB");
}

}  // namespace skald::testing
