#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skald {

/// An exact number of up to 36 digits that keeps its scale (`12.50`) and is equal by value.
/// A result with more digits loses the last of its fraction, half to even, and keeps 28 significant digits or more.
/// Arithmetic throws `Failure` on overflow and on division by zero.
class Decimal {
 public:
  __extension__ using Coefficient = __int128;
  enum class Rounding : std::uint8_t { HalfAwayFromZero, HalfEven, Floor, Ceiling, TowardZero };

  static constexpr int maxDigits = 36;
  static constexpr int maxScale = 100;

  constexpr Decimal() = default;
  constexpr Decimal(std::int64_t whole) : coefficient_{whole} {}
  /// It would lose its fraction: write `12.50_dec`, or use `parse`.
  template <std::floating_point Inexact>
  Decimal(Inexact) = delete;
  constexpr Decimal(Coefficient coefficient, std::uint8_t scale) : coefficient_{coefficient}, scale_{scale} {}

  /// Digits with an optional sign, point and exponent. Gives nothing if they cannot be held exactly.
  [[nodiscard]] static std::optional<Decimal> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  void appendTo(std::string& out) const;

  [[nodiscard]] Coefficient coefficient() const { return coefficient_; }
  [[nodiscard]] std::uint8_t scale() const { return scale_; }
  /// Whether it is within `maxDigits` and `maxScale`, which the constructor does not check.
  [[nodiscard]] bool isValid() const;
  /// With no trailing zeros in the fraction: the one form that equal decimals share.
  [[nodiscard]] Decimal normalised() const;
  /// Gives nothing if it has a fraction or does not fit.
  [[nodiscard]] std::optional<std::int64_t> exactInt() const;
  /// With exactly `places` digits after the point. Negative places round to tens, hundreds and so on.
  [[nodiscard]] Decimal round(std::int64_t places, Rounding rounding = Rounding::HalfAwayFromZero) const;

  // Most amounts fit in a word, and then take a few instructions in the caller.
  friend Decimal operator+(const Decimal& left, const Decimal& right) {
    std::int64_t word = 0;
    if (left.scale_ != right.scale_ || !left.isWord() || !right.isWord() ||
        __builtin_add_overflow(left.word(), right.word(), &word)) {
      return sum(left, right);
    }
    return {word, left.scale_};
  }
  friend Decimal operator-(const Decimal& left, const Decimal& right) { return left + -right; }
  friend Decimal operator*(const Decimal& left, const Decimal& right) {
    std::int64_t word = 0;
    if (left.scale_ + right.scale_ > maxScale || !left.isWord() || !right.isWord() ||
        __builtin_mul_overflow(left.word(), right.word(), &word)) {
      return product(left, right);
    }
    return {word, static_cast<std::uint8_t>(left.scale_ + right.scale_)};
  }
  /// Exact where that is possible, else rounded half to even at 28 significant digits or more.
  friend Decimal operator/(const Decimal& left, const Decimal& right);
  friend Decimal operator%(const Decimal& left, const Decimal& right);
  friend Decimal operator-(const Decimal& value) { return {-value.coefficient_, value.scale_}; }
  friend std::weak_ordering operator<=>(const Decimal& left, const Decimal& right);
  friend bool operator==(const Decimal& left, const Decimal& right) { return std::is_eq(left <=> right); }

 private:
  [[nodiscard]] std::int64_t word() const { return static_cast<std::int64_t>(coefficient_); }
  [[nodiscard]] bool isWord() const { return coefficient_ == word(); }
  static Decimal sum(const Decimal& left, const Decimal& right);
  static Decimal product(const Decimal& left, const Decimal& right);

  Coefficient coefficient_ = 0;
  std::uint8_t scale_ = 0;
};

}  // namespace skald
