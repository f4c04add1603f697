#include "runtime/core/decimal.hpp"

#include <fmt/format.h>
#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/core/failure.hpp"
#include "runtime/core/scanner.hpp"

namespace skald {
namespace {

using Coefficient = Decimal::Coefficient;
/// Holds any coefficient at any scale, and any product of two.
using Wide = boost::multiprecision::int512_t;

constexpr int fewestDigits = 28;

template <class Number, std::size_t Count>
constexpr std::array<Number, Count> powersOfTen() {
  std::array<Number, Count> powers{1};
  for (std::size_t exponent = 1; exponent < Count; ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}

constexpr auto narrowPowers = powersOfTen<Coefficient, Decimal::maxDigits + 1>();
constexpr Coefficient coefficientLimit = narrowPowers.back();

const auto& widePowers() {
  static const auto powers = powersOfTen<Wide, Decimal::maxScale + Decimal::maxDigits + 2>();
  return powers;
}

const Wide& tenTo(int exponent) { return widePowers().at(static_cast<std::size_t>(exponent)); }

int digitsIn(const Wide& number) {
  return static_cast<int>(std::ranges::upper_bound(widePowers(), Wide{abs(number)}) - widePowers().begin());
}

bool fitsCoefficient(Coefficient number) { return number > -coefficientLimit && number < coefficientLimit; }
bool fitsWord(Coefficient number) { return number == static_cast<std::int64_t>(number); }

[[noreturn]] void failForDigits() {
  throw Failure{fmt::format("decimal overflow: the result has more than {} digits", Decimal::maxDigits)};
}

Wide wideAt(const Decimal& value, int scale) { return value.coefficient() * tenTo(scale - value.scale()); }

/// The coefficient at a scale that is not lower, if it is sure to leave room for a sum.
std::optional<Coefficient> narrowAt(const Decimal& value, int scale) {
  const auto shift = static_cast<std::size_t>(scale - value.scale());
  if (shift == 0) return value.coefficient();
  if (shift > 18 || !fitsWord(value.coefficient())) return std::nullopt;
  return value.coefficient() * narrowPowers[shift];
}

template <class Number>
Number divideRounding(const Number& number, const Number& divisor, Decimal::Rounding rounding) {
  using enum Decimal::Rounding;
  const Number quotient = number / divisor;
  const Number rest = number - quotient * divisor;
  const int sign = number < 0 ? -1 : 1;
  const Number twice = rest * sign * 2;
  bool away = false;
  switch (rounding) {
    case HalfAwayFromZero: away = twice >= divisor; break;
    case HalfEven: away = twice > divisor || (twice == divisor && quotient % 2 != 0); break;
    case Floor: away = rest < 0; break;
    case Ceiling: away = rest > 0; break;
    case TowardZero: break;
  }
  return away ? quotient + sign : quotient;
}

/// Drops `spare` digits of the fraction, or as many more as it takes to fit.
Decimal fit(const Wide& number, int scale, int spare = 0) {
  const int digits = digitsIn(number);
  int dropped = std::max({spare, 0, digits - Decimal::maxDigits, scale - Decimal::maxScale});
  Wide kept = divideRounding(number, tenTo(dropped), Decimal::Rounding::HalfEven);
  if (digits - dropped < fewestDigits && kept * tenTo(dropped) != number) {
    throw Failure{"decimal underflow: the result is too close to zero"};
  }
  if (abs(kept) == coefficientLimit) {
    kept /= 10;
    ++dropped;
  }
  if (dropped > scale) failForDigits();
  return {static_cast<Coefficient>(kept), static_cast<std::uint8_t>(scale - dropped)};
}

void refuseZero(const Decimal& divisor) {
  if (divisor.coefficient() == 0) throw Failure{"division by zero"};
}

/// The number that the digits of `whole` and `fraction` spell together, over ten to the `scale`.
std::optional<Decimal> fromDigits(std::string_view whole, std::string_view fraction, std::int64_t scale) {
  Coefficient coefficient = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (coefficient < coefficientLimit / 10) {
        coefficient = coefficient * 10 + (digit - '0');
      } else if (digit == '0') {
        --scale;
      } else {
        return std::nullopt;
      }
    }
  }
  if (coefficient == 0) scale = std::clamp<std::int64_t>(scale, 0, Decimal::maxScale);
  for (; scale < 0 && fitsCoefficient(coefficient); ++scale) coefficient *= 10;
  for (; scale > Decimal::maxScale && coefficient % 10 == 0; --scale) coefficient /= 10;
  if (!fitsCoefficient(coefficient) || scale > Decimal::maxScale) return std::nullopt;
  return Decimal{coefficient, static_cast<std::uint8_t>(scale)};
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  Scanner scanner{text};
  const bool negative = scanner.takeMinus();
  const std::string_view whole = scanner.takeDigits();
  const std::string_view fraction = scanner.take(".") ? scanner.takeDigits() : std::string_view{};
  auto scale = static_cast<std::int64_t>(fraction.size());
  if (scanner.take("e")) {
    const bool smaller = scanner.takeMinus();
    const auto exponent = scanner.takeNumber(1, 18);
    if (!exponent) return std::nullopt;
    scale += smaller ? *exponent : -*exponent;
  }
  if (!scanner.atEnd() || (whole.empty() && fraction.empty())) return std::nullopt;
  const auto magnitude = fromDigits(whole, fraction, scale);
  return magnitude && negative ? -*magnitude : magnitude;
}

void Decimal::appendTo(std::string& out) const {
  if (coefficient_ < 0) out += '-';
  const Coefficient magnitude = coefficient_ < 0 ? -coefficient_ : coefficient_;
  const std::size_t start = out.size();
  if (fitsWord(magnitude)) {
    const fmt::format_int digits{static_cast<std::uint64_t>(magnitude)};
    out.append(digits.data(), digits.size());
  } else {
    out += fmt::format("{}", magnitude);
  }
  if (scale_ == 0) return;
  const std::size_t digits = out.size() - start;
  if (digits <= scale_) out.insert(start, scale_ + 1 - digits, '0');
  out.insert(out.size() - scale_, 1, '.');
}

std::string Decimal::text() const {
  std::string out;
  appendTo(out);
  return out;
}

bool Decimal::isValid() const { return fitsCoefficient(coefficient_) && scale_ <= maxScale; }

Decimal Decimal::normalised() const {
  Decimal result = *this;
  if (fitsWord(coefficient_)) {  // where dividing is far quicker
    auto word = static_cast<std::int64_t>(coefficient_);
    for (; result.scale_ > 0 && word % 10 == 0; --result.scale_) word /= 10;
    return {word, result.scale_};
  }
  for (; result.scale_ > 0 && result.coefficient_ % 10 == 0; --result.scale_) result.coefficient_ /= 10;
  return result;
}

std::optional<std::int64_t> Decimal::exactInt() const {
  const Decimal whole = normalised();
  if (whole.scale_ != 0 || !fitsWord(whole.coefficient_)) return std::nullopt;
  return static_cast<std::int64_t>(whole.coefficient_);
}

Decimal Decimal::round(std::int64_t places, Rounding rounding) const {
  if (places < -maxDigits || places > maxScale) throw Failure{fmt::format("cannot round to {} places", places)};
  const int target = static_cast<int>(places);
  const int dropped = scale_ - target;
  const auto scale = static_cast<std::uint8_t>(std::max(target, 0));
  if (target >= 0 && dropped >= 0 && dropped <= maxDigits) {
    return {divideRounding(coefficient_, narrowPowers[static_cast<std::size_t>(dropped)], rounding), scale};
  }
  const Wide result = dropped < 0
                          ? wideAt(*this, target)
                          : divideRounding<Wide>(coefficient_, tenTo(dropped), rounding) * tenTo(scale - target);
  if (abs(result) >= coefficientLimit) failForDigits();
  return {static_cast<Coefficient>(result), scale};
}

Decimal Decimal::sum(const Decimal& left, const Decimal& right) {
  const std::uint8_t scale = std::max(left.scale_, right.scale_);
  const auto first = narrowAt(left, scale);
  const auto second = narrowAt(right, scale);
  if (first && second && fitsCoefficient(*first + *second)) return {*first + *second, scale};
  return fit(wideAt(left, scale) + wideAt(right, scale), scale);
}

Decimal Decimal::product(const Decimal& left, const Decimal& right) {
  const int scale = left.scale_ + right.scale_;
  if (fitsWord(left.coefficient_) && fitsWord(right.coefficient_) && scale <= maxScale) {
    const Coefficient product = left.coefficient_ * right.coefficient_;
    if (fitsCoefficient(product)) return {product, static_cast<std::uint8_t>(scale)};
  }
  return fit(Wide{left.coefficient_} * right.coefficient_, scale);
}

Decimal operator/(const Decimal& left, const Decimal& right) {
  refuseZero(right);
  const int preferredScale = std::max(left.scale_ - right.scale_, 0);
  if (left.coefficient_ == 0 || (left.scale_ >= right.scale_ && left.coefficient_ % right.coefficient_ == 0)) {
    return {left.coefficient_ / right.coefficient_, static_cast<std::uint8_t>(preferredScale)};
  }
  // The quotient gets more digits than can be kept, so that it is rounded only once.
  const int shift = Decimal::maxDigits + 1 + digitsIn(right.coefficient_) - digitsIn(left.coefficient_);
  int scale = left.scale_ - right.scale_ + shift;
  if (scale < 0) failForDigits();
  Wide quotient;
  Wide rest;
  divide_qr(Wide{left.coefficient_ * tenTo(shift)}, Wide{right.coefficient_}, quotient, rest);
  if (rest == 0) {
    for (; scale > preferredScale && quotient % 10 == 0; --scale) quotient /= 10;
    return fit(quotient, scale);
  }
  // A last digit of 1 stands for the rest, which tips what would look like a tie.
  quotient = quotient * 10 + quotient.sign();
  ++scale;
  return fit(quotient, scale, std::min(digitsIn(quotient) - fewestDigits, scale - preferredScale));
}

Decimal operator%(const Decimal& left, const Decimal& right) {
  refuseZero(right);
  const int scale = std::max(left.scale_, right.scale_);
  return fit(wideAt(left, scale) % wideAt(right, scale), scale);
}

std::weak_ordering operator<=>(const Decimal& left, const Decimal& right) {
  const int scale = std::max(left.scale_, right.scale_);
  const auto first = narrowAt(left, scale);
  const auto second = narrowAt(right, scale);
  if (first && second) return *first <=> *second;
  return wideAt(left, scale).compare(wideAt(right, scale)) <=> 0;
}

}  // namespace skald
