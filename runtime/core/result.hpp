#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

namespace skald {

/// Why something was refused: a stable snake_case code for programs, and a sentence for people.
struct Problem {
  std::string code;
  std::string message;

  bool operator==(const Problem&) const = default;
};

/// Thrown by `Result::value()` when the caller did not look first.
class Refused : public std::runtime_error {
 public:
  explicit Refused(Problem cause) : std::runtime_error{cause.message}, problem{std::move(cause)} {}
  Problem problem;
};

/// A value, or the reason why there is none.
template <class T = std::monostate>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : content_{std::move(value)} {}
  Result(Problem problem) : content_{std::move(problem)} {}

  explicit operator bool() const { return content_.index() == 0; }
  [[nodiscard]] const Problem& problem() const { return std::get<1>(content_); }

  T& value() & { return *this ? std::get<0>(content_) : throw Refused{problem()}; }
  const T& value() const& { return *this ? std::get<0>(content_) : throw Refused{problem()}; }
  T value() && { return std::move(value()); }
  T& operator*() { return value(); }
  const T& operator*() const { return value(); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  std::variant<T, Problem> content_;
};

}  // namespace skald
