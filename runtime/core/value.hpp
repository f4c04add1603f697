#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <compare>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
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

/// With its article, for messages: `an int`.
[[nodiscard]] std::string_view describe(Kind kind);

/// Any value of the language. Copies are cheap and independent, also between threads: what they share is copied
/// when one of them changes. An optional is its value or `None`. Reading the wrong kind throws `Failure`, as does
/// building a value past `limits::valueBytes` or `limits::nesting`.
class Value {
 public:
  /// A map's entries; a set's members as keys, with `None`; a list's items under rising `Int` keys that may have gaps.
  using Entries = SharedMap<Value, Value>;

  Value() = default;
  Value(const Value& other) noexcept : words_{other.words_} { retain(); }
  Value(Value&& other) noexcept : words_{other.words_} { other.words_[2] = 0; }
  Value& operator=(const Value& other) noexcept { return *this = Value{other}; }
  Value& operator=(Value&& other) noexcept {
    // `other` may be this value or a part of it, so it is emptied before anything is released.
    const Words taken = other.words_;
    other.words_[2] = 0;
    release();
    words_ = taken;
    return *this;
  }
  ~Value() { release(); }

  static Value boolean(bool value) { return {Kind::Bool, value ? 1U : 0U}; }
  static Value integer(std::int64_t value) { return {Kind::Int, static_cast<std::uint64_t>(value)}; }
  static Value decimal(const Decimal& value) {
    return {Kind::Decimal, static_cast<std::uint64_t>(value.coefficient()),
            static_cast<std::uint64_t>(value.coefficient() >> 64U), value.scale()};
  }
  static Value string(std::string_view utf8) { return text(Kind::String, utf8, {}); }
  /// The two joined.
  static Value string(std::string_view head, std::string_view tail) { return text(Kind::String, head, tail); }
  static Value uuid(Uuid value) { return {Kind::Uuid, value.high, value.low}; }
  static Value timestamp(Instant value) {
    if (!inRange(value)) failForRange(Kind::Timestamp);
    return {Kind::Timestamp, static_cast<std::uint64_t>(value.time_since_epoch().count())};
  }
  static Value duration(Duration value) {
    if (!inRange(value)) failForRange(Kind::Duration);
    return {Kind::Duration, static_cast<std::uint64_t>(value.count())};
  }
  /// `document` must be well formed: it is written out as it is.
  static Value json(std::string_view document) { return text(Kind::Json, document, {}); }
  static Value enumCase(std::uint32_t index) { return {Kind::Enum, index}; }
  /// Fields in the order of their declaration. Moves them out of `fields`.
  static Value record(std::span<Value> fields);
  static Value record(std::vector<Value> fields) { return record(std::span{fields}); }
  /// `kind` is `List`, `Set` or `Map`. Takes time in proportion to the number of entries.
  static Value collection(Kind kind, Entries entries = {});

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(words_[2] >> kindShift); }
  [[nodiscard]] bool isNone() const { return kind() == Kind::None; }
  [[nodiscard]] bool isNumber() const { return kind() == Kind::Int || kind() == Kind::Decimal; }
  [[nodiscard]] bool isCollection() const { return kind() >= Kind::List; }
  /// Roughly the bytes that it takes when nothing is shared. Constant time.
  [[nodiscard]] std::size_t weight() const { return sizeof(Value) + (isBoxed() ? box()->weight : 0); }
  void prefetch() const {
    if (isBoxed()) prefetchBytes(box(), sizeof(Box) + 4 * sizeof(Value));
  }

  [[nodiscard]] bool asBool() const { return scalar(Kind::Bool) != 0; }
  [[nodiscard]] std::int64_t asInt() const { return scalar(Kind::Int); }
  /// Widens an int.
  [[nodiscard]] Decimal asDecimal() const {
    if (kind() == Kind::Int) return asInt();
    expect(Kind::Decimal);
    return {Decimal::Coefficient{static_cast<std::int64_t>(words_[1])} << 64U | words_[0], detail()};
  }
  /// Of a string or JSON. Valid while this very object lives unchanged and unmoved.
  [[nodiscard]] std::string_view asText() const {
    if (kind() != Kind::Json) expect(Kind::String);
    if (isBoxed()) return {contents<char>(), words_[1]};
    return {reinterpret_cast<const char*>(words_.data()), detail()};
  }
  [[nodiscard]] Uuid asUuid() const {
    expect(Kind::Uuid);
    return {words_[0], words_[1]};
  }
  [[nodiscard]] Instant asTimestamp() const { return Instant{Duration{scalar(Kind::Timestamp)}}; }
  [[nodiscard]] Duration asDuration() const { return Duration{scalar(Kind::Duration)}; }
  [[nodiscard]] std::uint32_t asEnumCase() const { return static_cast<std::uint32_t>(scalar(Kind::Enum)); }

  [[nodiscard]] std::span<const Value> fields() const {
    expect(Kind::Record);
    return {isBoxed() ? contents<Value>() : nullptr, words_[1]};
  }
  [[nodiscard]] const Value& field(std::size_t index) const {
    if (index >= fields().size()) failForField(index);
    return contents<Value>()[index];
  }
  void setField(std::size_t index, Value value);

  [[nodiscard]] const Entries& entries() const;
  [[nodiscard]] std::size_t size() const {
    if (!isCollection()) failForKind("a list, set or map");
    return words_[1];
  }
  /// The item of a list, member of a set or key of a map at `position`.
  [[nodiscard]] const Value& item(std::int64_t position) const;
  /// The same, for one of its `entries()`.
  template <class Entry>
  [[nodiscard]] const Value& itemIn(const Entry& entry) const {
    return kind() == Kind::List ? entry.value : entry.key;
  }
  /// Appends to a list, or adds to a set.
  void add(Value item);
  /// Removes a list's first equal item, a set's member or a map's key, if there is one.
  void remove(const Value& item);
  /// Sets a list's item at an index, or a map's value under a key.
  void put(const Value& where, Value value);

  /// Throws `Failure` unless it is of that kind.
  void expect(Kind expected) const {
    if (kind() != expected) failForKind(describe(expected));
  }

  /// By value, for every kind: `1.0` equals `1.00` and `1`, and lists compare by their items alone.
  friend std::weak_ordering operator<=>(const Value& left, const Value& right) {
    if (left.kind() == Kind::Int && right.kind() == Kind::Int) return left.asInt() <=> right.asInt();
    return compare(left, right);
  }
  friend bool operator==(const Value& left, const Value& right) { return left.sameBits(right) || equal(left, right); }
  /// Whether storing either gives the same bytes. Constant time when they share their content.
  [[nodiscard]] bool identicalTo(const Value& other) const {
    return sameBits(other) || (words_[2] == other.words_[2] && isBoxed() && identicalContents(other));
  }
  /// The same for equal values, in every release: it is stored.
  [[nodiscard]] std::uint64_t digest() const;

 private:
  /// The head of an allocation, which text, fields or `Entries` follow.
  struct Box {
    std::atomic<std::uint32_t> references;
    std::uint32_t depth;  // never less than the true nesting, but removals do not lower it
    std::size_t weight;   // of the contents
  };

  // The last byte is the kind. The one before it, the detail, is a decimal's scale, the length of text that is held
  // in the other 22 bytes, or `boxed`: then the first word points to a `Box` and the second counts its contents.
  // Unused bytes are zero, except in `None`.
  using Words = std::array<std::uint64_t, 3>;
  static constexpr unsigned kindShift = 56;
  static constexpr unsigned detailShift = 48;
  static constexpr std::uint8_t boxed = 0xff;
  static constexpr std::size_t inlineBytes = 22;
  static_assert(std::endian::native == std::endian::little);

  Value(Kind kind, std::uint64_t first, std::uint64_t second = 0, std::uint8_t detail = 0)
      : words_{first, second, static_cast<std::uint64_t>(kind) << kindShift | std::uint64_t{detail} << detailShift} {}
  static Value text(Kind kind, std::string_view head, std::string_view tail);
  /// The caller must construct the contents at once.
  static Value allocate(Kind kind, std::size_t count, std::size_t bytes, std::size_t weight, std::uint32_t depth);

  [[nodiscard]] std::uint8_t detail() const { return static_cast<std::uint8_t>(words_[2] >> detailShift); }
  [[nodiscard]] bool isBoxed() const { return detail() == boxed; }
  [[nodiscard]] Box* box() const { return std::bit_cast<Box*>(words_[0]); }
  template <class T>
  [[nodiscard]] T* contents() const {
    return reinterpret_cast<T*>(box() + 1);
  }
  [[nodiscard]] std::int64_t scalar(Kind expected) const {
    expect(expected);
    return static_cast<std::int64_t>(words_[0]);
  }
  [[nodiscard]] bool sameBits(const Value& other) const {
    return words_[2] == other.words_[2] && (isNone() || (words_[0] == other.words_[0] && words_[1] == other.words_[1]));
  }

  void retain() const {
    if (isBoxed()) box()->references.fetch_add(1, std::memory_order_relaxed);
  }
  void release() const noexcept {
    if (isBoxed()) releaseBox();
  }
  void releaseBox() const noexcept;
  [[nodiscard]] bool isUnshared() const { return isBoxed() && box()->references.load(std::memory_order_acquire) == 1; }

  [[nodiscard]] std::uint32_t depth() const;
  [[nodiscard]] std::uint32_t trueDepth() const;
  /// The depth of something that holds this value. Throws `Failure` past the limit.
  [[nodiscard]] std::uint32_t depthAround() const;
  Entries& ownEntries();
  void setEntry(Value key, Value value, const Value* replaced);
  [[nodiscard]] std::size_t checkedPosition(std::int64_t position) const;

  static std::weak_ordering compare(const Value& left, const Value& right);
  static bool equal(const Value& left, const Value& right);
  [[nodiscard]] bool identicalContents(const Value& other) const;

  [[noreturn]] void failForKind(std::string_view expected) const;
  [[noreturn]] void failForField(std::size_t index) const;
  [[noreturn]] static void failForRange(Kind kind);

  Words words_{};
};

static_assert(sizeof(Value) == 24);

/// Throws `Failure` if a string of that many bytes would be past `limits::messageBytes`.
void checkTextSize(std::size_t bytes);

}  // namespace skald
