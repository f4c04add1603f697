#pragma once

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/core/time.hpp"

// PostgreSQL's binary forms. A string is a `bytea`, since users' text may hold any byte. A number, an enum, a duration
// or an instant (in microseconds) is a `bigint`. An empty optional is NULL, and a range is an array.

namespace skald::postgres {

namespace oid {
inline constexpr std::uint32_t boolean = 16;
inline constexpr std::uint32_t bytea = 17;
inline constexpr std::uint32_t bigint = 20;
/// Stands for a composite type of ours: the server takes the one that the statement asks for.
inline constexpr std::uint32_t ours = 0x7fffffff;
}  // namespace oid

class Records;

template <class T>
concept Textual = std::is_convertible_v<const T&, std::string_view>;
template <class T>
concept Nullable = std::is_same_v<T, std::optional<typename T::value_type>>;

/// 0 leaves the type to the statement.
template <class T>
constexpr std::uint32_t typeOf() {
  if constexpr (Nullable<T>) {
    return typeOf<typename T::value_type>();
  } else if constexpr (Textual<T>) {
    return oid::bytea;
  } else if constexpr (std::ranges::range<T> || std::is_same_v<T, Records>) {
    return 0;
  } else {
    return std::is_same_v<T, bool> ? oid::boolean : oid::bigint;
  }
}

class Encoder {
 public:
  explicit Encoder(std::string& out) : out_{out} {}

  void word(std::size_t value) { append(__builtin_bswap32(static_cast<std::uint32_t>(value))); }

  void arrayHeader(std::uint32_t type, std::size_t count) {
    for (const std::size_t part : {std::size_t{1}, std::size_t{0}, std::size_t{type}, count, std::size_t{1}})
      word(part);
  }

  /// What `write` appends, after its length.
  void measured(const auto& write) {
    const std::size_t start = out_.size();
    word(0);
    write();
    const std::uint32_t length = __builtin_bswap32(static_cast<std::uint32_t>(out_.size() - start - sizeof length));
    out_.replace(start, sizeof length, reinterpret_cast<const char*>(&length), sizeof length);
  }

  /// As a part of an array or a record.
  template <class T>
  void field(const T& item) {
    if constexpr (Nullable<T>) {
      item ? field(*item) : word(UINT32_MAX);
    } else if constexpr (Textual<T>) {
      word(std::string_view{item}.size());
      value(item);
    } else {
      word(std::is_same_v<T, bool> ? 1 : sizeof(std::int64_t));
      value(item);
    }
  }

  template <class T>
  void value(const T& item) {
    if constexpr (Textual<T>) {
      out_ += item;
    } else if constexpr (std::is_same_v<T, Records>) {
      item.writeTo(out_);
    } else if constexpr (std::ranges::range<T>) {
      arrayHeader(typeOf<std::ranges::range_value_t<T>>(), std::ranges::size(item));
      for (const auto& element : item) field(element);
    } else if constexpr (std::is_same_v<T, Instant>) {
      value(item.time_since_epoch());
    } else if constexpr (std::is_same_v<T, Duration>) {
      value(item.count());
    } else if constexpr (std::is_same_v<T, bool>) {
      out_ += static_cast<char>(item);
    } else {
      append(__builtin_bswap64(static_cast<std::uint64_t>(item)));
    }
  }

 private:
  void append(auto bits) { out_.append(reinterpret_cast<const char*>(&bits), sizeof bits); }

  std::string& out_;
};

/// An array of a composite type, whose attributes are each `bytea`, `bigint` or `boolean`.
class Records {
 public:
  template <class... Fields>
  void add(const Fields&... fields) {
    Encoder encoder{elements_};
    encoder.measured([&] {
      encoder.word(sizeof...(fields));
      ((encoder.word(typeOf<Fields>()), encoder.field(fields)), ...);
    });
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  void writeTo(std::string& out) const {
    Encoder{out}.arrayHeader(oid::ours, size_);
    out += elements_;
  }

 private:
  std::string elements_;
  std::size_t size_ = 0;
};

/// Reads a `bytea`, a `text`, a `boolean` or an integer of any width.
template <class T>
[[nodiscard]] T decode(std::string_view bytes) {
  if constexpr (Textual<T>) {
    return T{bytes};
  } else if constexpr (std::is_same_v<T, Instant>) {
    return Instant{decode<Duration>(bytes)};
  } else if constexpr (std::is_same_v<T, Duration>) {
    return Duration{decode<std::int64_t>(bytes)};
  } else {
    std::uint64_t bits = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0 ? UINT64_MAX : 0;
    for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
    return static_cast<T>(bits);
  }
}

}  // namespace skald::postgres
