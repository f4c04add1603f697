#include "runtime/core/decimal.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "tests/core/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace skald::testing {
namespace {

using Whole = boost::multiprecision::checked_int1024_t;

struct Fraction {
  Whole top;
  Whole bottom;
};

Decimal exact(std::string_view text) { return Decimal::parse(text).value(); }
Whole powerOfTen(unsigned exponent) { return pow(Whole{10}, exponent); }
Fraction fractionOf(const Decimal& value) { return {value.coefficient(), powerOfTen(value.scale())}; }

/// The result is the truth, or the nearest number of 28 digits or more. Only the huge and the tiny may fail.
void checkAgainst(const Fraction& truth, auto compute) {
  const Whole bottom = abs(truth.bottom);
  Decimal result;
  try {
    result = compute();
  } catch (const Failure&) {
    const bool huge = abs(truth.top) * 2 >= (powerOfTen(36) * 2 - 1) * bottom;
    const bool tiny = truth.top != 0 && abs(truth.top) * powerOfTen(73) < bottom;
    CHECK((huge || tiny));
    return;
  }
  REQUIRE(result.isValid());
  const Whole twiceTheError = 2 * abs(result.coefficient() * truth.bottom - truth.top * powerOfTen(result.scale()));
  CHECK((twiceTheError < bottom || (twiceTheError == bottom && result.coefficient() % 2 == 0)));
  CHECK((twiceTheError == 0 || abs(Whole{result.coefficient()}) >= powerOfTen(27)));
}

}  // namespace

TEST_CASE("a decimal keeps its scale") {
  CHECK((exact("12.50") + exact("0.5")).text() == "13.00");
  CHECK((exact("0.1") - exact("0.30")).text() == "-0.20");
  CHECK((exact("1.10") * exact("3")).text() == "3.30");
  CHECK((exact("10.00") / 4).text() == "2.50");
  CHECK((exact("1") / 8).text() == "0.125");
  CHECK((exact("100") / exact("0.25")).text() == "400");
  CHECK((exact("2") / 3).text() == "0.6666666666666666666666666667");
  CHECK((exact("1.0") / 3 * 3).text() == "0.9999999999999999999999999999");
  CHECK((exact("-7.5") % 2).text() == "-1.5");
  CHECK(exact("1.0") == exact("1.000"));
}

TEST_CASE("a decimal is read exactly or not at all") {
  CHECK(exact("1.5e3").text() == "1500");
  CHECK(exact("+15E-3").text() == "0.015");
  CHECK(exact("-0.00").text() == "0.00");
  CHECK(exact("0e999999999999").text() == "0");
  CHECK(exact("1." + std::string(500, '0')) == 1);
  for (const char* bad : {"", "-", ".", "1e", "1,5", "1.2.3", " 1", "NaN", "1e36", "1e-101", "1e999999999999999999999",
                          "0.1234567890123456789012345678901234567"}) {
    CHECK_MESSAGE(!Decimal::parse(bad), std::string{bad});
  }
}

TEST_CASE("rounding") {
  using enum Decimal::Rounding;
  CHECK(exact("2.345").round(2).text() == "2.35");
  CHECK(exact("-2.345").round(2).text() == "-2.35");
  CHECK(exact("2.345").round(2, HalfEven).text() == "2.34");
  CHECK(exact("-2.341").round(2, Floor).text() == "-2.35");
  CHECK(exact("-2.349").round(2, Ceiling).text() == "-2.34");
  CHECK(exact("1e-90").round(0, Ceiling).text() == "1");
  CHECK(exact("2").round(2).text() == "2.00");
  CHECK(exact("1250.5").round(-2).text() == "1300");
  CHECK_THROWS_AS((void)exact("1e30").round(10), Failure);
  CHECK_THROWS_AS((void)exact("1").round(INT64_MIN), Failure);
}

TEST_CASE("decimal arithmetic fails rather than lose whole digits") {
  const Decimal largest = exact(std::string(36, '9'));
  CHECK(failureOf([&] { return largest + 1; }) == "decimal overflow: the result has more than 36 digits");
  CHECK(failureOf([&] { return largest / exact("0.00"); }) == "division by zero");
  CHECK(failureOf([] { return exact("1e-99") / 3; }) == "decimal underflow: the result is too close to zero");
}

TEST_CASE("decimal arithmetic agrees with exact fractions") {
  forSeeds(3000, [](Random& random) {
    const Decimal left = randomDecimal(random);
    const Decimal right = randomDecimal(random);
    INFO(left.text(), " and ", right.text());
    const Fraction first = fractionOf(left);
    const Fraction second = fractionOf(right);
    const Whole leftTop = first.top * second.bottom;
    const Whole rightTop = second.top * first.bottom;
    const Whole bottom = first.bottom * second.bottom;
    CHECK(exact(left.text()).text() == left.text());
    CHECK((left < right) == (leftTop < rightTop));
    CHECK((left == right) == (leftTop == rightTop));
    checkAgainst({leftTop + rightTop, bottom}, [&] { return left + right; });
    checkAgainst({leftTop - rightTop, bottom}, [&] { return left - right; });
    checkAgainst({first.top * second.top, bottom}, [&] { return left * right; });
    if (right == 0) return;
    checkAgainst({leftTop, rightTop}, [&] { return left / right; });
    checkAgainst({leftTop % rightTop, bottom}, [&] { return left % right; });
  });
}

}  // namespace skald::testing
