#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/core/decimal.hpp"
#include "runtime/core/shared_map.hpp"
#include "runtime/core/time.hpp"
#include "runtime/core/uuid.hpp"

namespace skald {

/// The numbers are part of the stored formats.
enum class Kind : std::uint8_t {
  None,
  Bool,
  Int,
  Decimal,
  String,
  Uuid,
  Timestamp,
  Duration,
  Json,
  Enum,
  Record,
  List,
  Set,
  Map,
};

/// Any value of the language. Copies are cheap and independent, also between threads: what they share is copied
/// when one of them changes. An optional is its value or `None`. Reading the wrong kind throws `Failure`, as does
/// building a value past `limits::valueBytes` or `limits::nesting`.
class Value {
 public:
  /// A map's entries; a set's members as keys, with `None`; a list's items under rising `Int` keys that may have gaps.
  using Entries = SharedMap<Value, Value>;

  Value() = default;

  static Value boolean(bool value);
  static Value integer(std::int64_t value);
  static Value decimal(const Decimal& value);
  static Value string(std::string_view utf8);
  static Value uuid(Uuid value);
  static Value timestamp(Instant value);
  static Value duration(Duration value);
  static Value json(std::string_view text);
  static Value enumCase(std::uint32_t index);
  /// Fields in the order of their declaration. Moves them out of `fields`.
  static Value record(std::span<Value> fields);
  static Value record(std::vector<Value> fields);
  /// `kind` is `List`, `Set` or `Map`.
  static Value collection(Kind kind, Entries entries = {});

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool isNone() const;
  [[nodiscard]] bool isCollection() const;
  /// Roughly the bytes that it takes when nothing is shared. Constant time.
  [[nodiscard]] std::size_t weight() const;

  [[nodiscard]] bool asBool() const;
  [[nodiscard]] std::int64_t asInt() const;
  [[nodiscard]] Decimal asDecimal() const;
  /// Of a string or JSON. Valid while this very object lives unchanged and unmoved.
  [[nodiscard]] std::string_view asText() const;
  [[nodiscard]] Uuid asUuid() const;
  [[nodiscard]] Instant asTimestamp() const;
  [[nodiscard]] Duration asDuration() const;
  [[nodiscard]] std::uint32_t asEnumCase() const;

  [[nodiscard]] std::span<const Value> fields() const;
  [[nodiscard]] const Value& field(std::size_t index) const;
  void setField(std::size_t index, Value value);

  [[nodiscard]] const Entries& entries() const;
  [[nodiscard]] std::size_t size() const;
  /// The item of a list, member of a set or key of a map at `position`.
  [[nodiscard]] const Value& item(std::int64_t position) const;
  /// Appends to a list, or adds to a set.
  void add(Value item);
  /// Removes a list's first equal item, a set's member or a map's key, if there is one.
  void remove(const Value& item);
  /// Sets a list's item at an index, or a map's value under a key.
  void put(const Value& where, Value value);

  /// By value, for every kind: `1.0` equals `1.00`, and lists compare by their items alone.
  friend std::weak_ordering operator<=>(const Value& left, const Value& right);
  friend bool operator==(const Value& left, const Value& right);
  /// Whether storing either gives the same bytes. Constant time when they share their content.
  [[nodiscard]] bool identicalTo(const Value& other) const;
  /// The same for equal values, in every release: it is stored.
  [[nodiscard]] std::uint64_t digest() const;
};

}  // namespace skald
