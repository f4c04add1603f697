#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/core/value.hpp"

namespace skald {

/// Thrown by `ByteReader` when its input is not what a `ByteWriter` wrote.
class CorruptBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Appends the binary form that programs and instances are stored in. The string is the writer's until that is
/// destroyed: it grows ahead of the bytes, so that each needs no check of its own.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_{out}, next_{out.data() + out.size()}, end_{next_} {}
  ByteWriter(const ByteWriter&) = delete;
  ByteWriter& operator=(const ByteWriter&) = delete;
  ~ByteWriter() { out_.erase(static_cast<std::size_t>(next_ - out_.data())); }

  void number(std::uint64_t value) { next_ = putNumber(roomFor(longestNumber), value); }
  void signedNumber(std::int64_t value) { number(static_cast<std::uint64_t>((value << 1U) ^ (value >> 63U))); }
  /// Always eight bytes, which is shorter for random bits.
  void word(std::uint64_t value) {
    std::memcpy(roomFor(sizeof value), &value, sizeof value);
    next_ += sizeof value;
  }
  void text(std::string_view value) {
    char* const start = putNumber(roomFor(longestNumber + value.size()), value.size());
    next_ = start + value.copy(start, value.size());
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
  char* roomFor(std::size_t bytes) {
    if (static_cast<std::size_t>(end_ - next_) < bytes) grow(bytes);
    return next_;
  }
  void grow(std::size_t bytes);
  void decimal(const Decimal& value);

  std::string& out_;
  char* next_;
  char* end_;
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
