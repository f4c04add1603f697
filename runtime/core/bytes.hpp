#pragma once

#include <cstdint>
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

/// Appends the binary form that programs and instances are stored in.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_{out} {}

  void number(std::uint64_t value);
  void signedNumber(std::int64_t value);
  void text(std::string_view value);
  /// Self-describing, so reading it back needs no type. A list's items are renumbered from zero.
  void value(const Value& value);

 private:
  std::string& out_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view in) : rest_{in} {}

  [[nodiscard]] std::uint64_t number();
  [[nodiscard]] std::int64_t signedNumber();
  /// A number of items that take a byte or more each, so it is safe to reserve that many.
  [[nodiscard]] std::size_t count();
  [[nodiscard]] std::string_view text();
  [[nodiscard]] Value value();
  [[nodiscard]] bool atEnd() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace skald
