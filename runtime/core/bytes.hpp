#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/core/appender.hpp"
#include "runtime/core/value.hpp"

namespace skald {

/// Thrown by `ByteReader` when its input is not what a `ByteWriter` wrote.
class CorruptBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Appends the binary form that programs and instances are stored in. The string is ready once this is destroyed.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_{out} {}

  [[gnu::always_inline]] void number(std::uint64_t value) {
    out_.write<longestNumber>([&](char* at) { return putNumber(at, value); });
  }
  void signedNumber(std::int64_t value) { number(static_cast<std::uint64_t>((value << 1U) ^ (value >> 63U))); }
  /// Always eight bytes, which is shorter for random bits.
  void word(std::uint64_t value) { out_ += {reinterpret_cast<const char*>(&value), sizeof value}; }
  void text(std::string_view value) {
    number(value.size());
    out_ += value;
  }
  /// Self-describing, so reading it back needs no type. A list's items are renumbered from zero.
  void value(const Value& value);

 private:
  static constexpr std::size_t longestNumber = 10;

  static char* putNumber(char* at, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) *at++ = static_cast<char>(value | 0x80U);
    *at = static_cast<char>(value);
    return at + 1;
  }
  void decimal(const Decimal& value);

  Appender out_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view in) : rest_{in} {}

  [[nodiscard]] std::uint64_t number() {
    if (rest_.empty() || static_cast<unsigned char>(rest_.front()) >= 0x80) return longNumber();
    const auto value = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }
  [[nodiscard]] std::uint64_t numberUpTo(std::uint64_t most);
  [[nodiscard]] std::int64_t signedNumber() {
    const std::uint64_t bits = number();
    return static_cast<std::int64_t>((bits >> 1U) ^ -(bits & 1U));
  }
  [[nodiscard]] std::uint64_t word();
  /// A number of items that take a byte or more each, so it is safe to reserve that many.
  [[nodiscard]] std::size_t count();
  [[nodiscard]] std::string_view text() { return take(number()); }
  [[nodiscard]] Value value();
  [[nodiscard]] bool atEnd() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t bytes);
  std::uint64_t longNumber();
  Decimal decimal();
  Value valueAt(std::size_t depth);

  std::string_view rest_;
};

}  // namespace skald
