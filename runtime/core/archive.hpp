#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/core/bytes.hpp"
#include "runtime/core/id.hpp"
#include "runtime/core/result.hpp"

// Each stored struct lists its members once, for both directions, in a function beside it:
//   void members(auto& archive, Is<Timer> auto& timer) { archive(timer.state, timer.due); }
// The order of that list is the stored format. Enums are read unchecked: whoever loads outside input validates them.

namespace skald {

template <class T, class Plain>
concept Is = std::is_same_v<std::remove_const_t<T>, Plain>;

/// As with `ByteWriter`, the string is ready once this is destroyed.
class Saver {
 public:
  explicit Saver(std::string& out) : writer_{out} {}
  void operator()(const auto&... items) { (save(items), ...); }

 private:
  void save(const std::string& text) { writer_.text(text); }
  void save(std::string_view text) { writer_.text(text); }
  void save(const Value& value) { writer_.value(value); }
  void save(Duration duration) { writer_.signedNumber(duration.count()); }
  // `never` wraps to one byte.
  void save(Instant instant) {
    writer_.number(static_cast<std::uint64_t>(instant.time_since_epoch().count()) - neverBits);
  }
  template <class Tag>
  void save(Id<Tag> id) {
    writer_.number(id.index);
  }
  template <class T>
  void save(const std::optional<T>& item) {
    writer_.number(item ? 1 : 0);
    if (item) save(*item);
  }
  template <class First, class Second>
  void save(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void save(const T& item) {
    if constexpr (std::is_signed_v<T>) {
      writer_.signedNumber(item);
    } else if constexpr (std::is_unsigned_v<T> || std::is_enum_v<T>) {
      writer_.number(static_cast<std::uint64_t>(item));
    } else if constexpr (requires { item.begin(); }) {
      writer_.number(item.size());
      for (const auto& element : item) save(element);
    } else {
      members(*this, item);
    }
  }

  friend class Loader;
  static constexpr auto neverBits = static_cast<std::uint64_t>(never.time_since_epoch().count());
  ByteWriter writer_;
};

/// Throws `CorruptBytes`.
class Loader {
 public:
  explicit Loader(std::string_view in) : reader_{in} {}
  void operator()(auto&... items) { (load(items), ...); }
  [[nodiscard]] bool atEnd() const { return reader_.atEnd(); }

 private:
  void load(std::string& text) { text = reader_.text(); }
  void load(Value& value) { value = reader_.value(); }
  void load(Duration& duration) { duration = Duration{reader_.signedNumber()}; }
  void load(Instant& instant) {
    instant = Instant{Duration{static_cast<std::int64_t>(reader_.number() + Saver::neverBits)}};
  }
  template <class Tag>
  void load(Id<Tag>& id) {
    load(id.index);
  }
  template <class T>
  void load(std::optional<T>& item) {
    item.reset();
    if (reader_.number() != 0) load(item.emplace());
  }
  template <class First, class Second>
  void load(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class Items>
    requires requires(Items items) { items.emplace_back(); }
  void load(Items& items) {
    items.clear();
    for (std::size_t left = reader_.count(); left > 0; --left) load(items.emplace_back());
  }
  template <class T>
  void load(Table<T>& rows) {
    for (std::size_t left = reader_.count(); left > 0; --left) load(rows[rows.add({})]);
  }
  template <class T>
  void load(T& item) {
    if constexpr (std::is_signed_v<T>) {
      item = static_cast<T>(reader_.signedNumber());
    } else if constexpr (std::is_unsigned_v<T> || std::is_enum_v<T>) {
      item = static_cast<T>(reader_.number());
    } else {
      members(*this, item);
    }
  }

  ByteReader reader_;
};

void members(auto& archive, Is<Problem> auto& problem) { archive(problem.code, problem.message); }

}  // namespace skald
