#pragma once

// What generated structs are made of.

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/core/decimal.hpp"
#include "runtime/core/result.hpp"
#include "runtime/core/status.hpp"
#include "runtime/core/time.hpp"
#include "runtime/core/uuid.hpp"

namespace skald {

/// The language's `json`: one well-formed value, passed through untouched.
struct Json {
  std::string text = "null";

  auto operator<=>(const Json&) const = default;
};

/// The success of a command that has no `returns`.
struct Done {
  auto operator<=>(const Done&) const = default;
};

/// A message that has no generated struct. As a reply, an empty `type` is `Done`.
struct JsonMessage {
  std::string type{};  ///< The wire name.
  std::string data = "{}";
};

/// Stands for a saga that has no generated struct. Its key is text, and its data is JSON by field name.
struct AnySaga {
  using Key = std::string;
  using Data = std::map<std::string, Json>;
};

std::ostream& operator<<(std::ostream& out, const Decimal& value);
std::ostream& operator<<(std::ostream& out, const Uuid& value);
std::ostream& operator<<(std::ostream& out, Outcome value);
std::ostream& operator<<(std::ostream& out, Status value);

inline namespace literals {

/// `12.50_dec`, exactly as written.
consteval Decimal operator""_dec(const char* digits) {
  Decimal::Coefficient coefficient = 0;
  int significant = 0;
  int scale = 0;
  bool inFraction = false;
  for (const char digit : std::string_view{digits}) {
    if (digit == '.') {
      inFraction = true;
    } else if (digit != '\'') {
      if (digit < '0' || digit > '9') throw std::invalid_argument{"a decimal is digits with at most a point"};
      coefficient = coefficient * 10 + (digit - '0');
      significant += coefficient != 0 ? 1 : 0;
      scale += inFraction ? 1 : 0;
      if (significant > Decimal::maxDigits || scale > Decimal::maxScale) throw std::out_of_range{"too many digits"};
    }
  }
  return {coefficient, static_cast<std::uint8_t>(scale)};
}

}  // namespace literals

struct Program;

namespace detail {

enum class Role : std::uint8_t { Event, Command, Reply };
using Programs = std::vector<std::shared_ptr<const Program>>;

/// Generated for each message: `role`, `wireName`, `encode`, `decode`, and for a command `Reply`.
template <class Message>
struct MessageTraits {};

/// Generated for each saga: `name`, `Key`, `Data`, `programs` and `decode`.
template <class Saga>
struct SagaTraits;

template <>
struct SagaTraits<AnySaga> : AnySaga {
  static Data decode(const Data& fields) { return fields; }
};

}  // namespace detail

template <class T>
concept IsMessage = requires { detail::MessageTraits<T>::role; };
template <class T>
concept IsCommand = IsMessage<T> && detail::MessageTraits<T>::role == detail::Role::Command;
template <class T>
concept IsEvent = IsMessage<T> && detail::MessageTraits<T>::role == detail::Role::Event;

/// A `std::variant` of the command's `returns` and `rejects`, with `Done` first if it has no `returns`.
template <IsCommand Command>
using ReplyOf = typename detail::MessageTraits<Command>::Reply;

template <IsMessage T>
[[nodiscard]] Result<JsonMessage> toJson(const T& message) {
  Result<std::string> data = detail::MessageTraits<T>::encode(message);
  if (!data) return data.problem();
  return JsonMessage{std::string{detail::MessageTraits<T>::wireName}, std::move(*data)};
}

template <IsMessage T>
[[nodiscard]] Result<T> fromJson(std::string_view data) {
  return detail::MessageTraits<T>::decode(data);
}

}  // namespace skald
