#include "runtime/core/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <new>

#include "runtime/core/failure.hpp"
#include "runtime/core/limits.hpp"

namespace skald {
namespace {

void checkWeight(std::size_t weight) {
  if (weight <= limits::valueBytes) return;
  throw Failure{fmt::format("a value would take more than {} MiB", limits::valueBytes / limits::mebibyte)};
}

constinit const Value::Entries noEntries;

}  // namespace

std::string_view describe(Kind kind) {
  static constexpr std::array<std::string_view, 14> names{
      "none",       "a bool", "an int",       "a decimal", "a string", "a uuid", "a timestamp",
      "a duration", "json",   "an enum case", "a record",  "a list",   "a set",  "a map"};
  return names.at(static_cast<std::size_t>(kind));
}

void checkTextSize(std::size_t bytes) {
  if (bytes <= limits::messageBytes) return;
  throw Failure{fmt::format("a string would be longer than {} MiB", limits::messageBytes / limits::mebibyte)};
}

Value Value::allocate(Kind kind, std::size_t count, std::size_t bytes, std::size_t weight, std::uint32_t depth) {
  Box* box = new (::operator new(sizeof(Box) + bytes)) Box{1, depth, weight};
  return {kind, std::bit_cast<std::uint64_t>(box), count, boxed};
}

void Value::releaseBox() const noexcept {
  // A sole owner races with nobody, and is spared the atomic write.
  if (!isUnshared() && box()->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (kind() == Kind::Record) std::destroy_n(contents<Value>(), words_[1]);
  if (isCollection()) std::destroy_at(contents<Entries>());
  ::operator delete(box());
}

Value Value::text(Kind kind, std::string_view head, std::string_view tail) {
  const std::size_t size = head.size() + tail.size();
  checkTextSize(size);
  const bool fits = size <= inlineBytes;
  Value result = fits ? Value{kind, 0, 0, static_cast<std::uint8_t>(size)} : allocate(kind, size, size, size, 0);
  char* bytes = fits ? reinterpret_cast<char*>(result.words_.data()) : result.contents<char>();
  std::ranges::copy(tail, std::ranges::copy(head, bytes).out);
  return result;
}

Value Value::record(std::span<Value> fields) {
  if (fields.empty()) return {Kind::Record, 0};
  std::size_t weight = 0;
  std::uint32_t depth = 1;
  for (const Value& field : fields) {
    weight += field.weight();
    depth = std::max(depth, field.depthAround());
  }
  checkWeight(weight);
  Value result = allocate(Kind::Record, fields.size(), fields.size_bytes(), weight, depth);
  std::uninitialized_move(fields.begin(), fields.end(), result.contents<Value>());
  return result;
}

void Value::setField(std::size_t index, Value value) {
  const std::size_t weight = this->weight() - sizeof(Value) - field(index).weight() + value.weight();
  const std::uint32_t depth = std::max(box()->depth, value.depthAround());
  checkWeight(weight);
  if (!isUnshared()) {
    const std::span<const Value> old = fields();
    Value copy = allocate(Kind::Record, old.size(), old.size_bytes(), weight, depth);
    std::uninitialized_copy(old.begin(), old.end(), copy.contents<Value>());
    *this = std::move(copy);
  }
  box()->weight = weight;
  box()->depth = depth;
  contents<Value>()[index] = std::move(value);
}

Value Value::collection(Kind kind, Entries entries) {
  Value result{kind, 0};
  if (!result.isCollection()) result.failForKind("a list, set or map");
  if (entries.empty()) return result;
  std::size_t weight = 0;
  std::uint32_t depth = 1;
  for (const auto& [key, value] : entries) {
    weight += key.weight() + value.weight();
    depth = std::max({depth, key.depthAround(), value.depthAround()});
  }
  checkWeight(weight);
  result = allocate(kind, entries.size(), sizeof(Entries), weight, depth);
  std::construct_at(result.contents<Entries>(), std::move(entries));
  return result;
}

const Value::Entries& Value::entries() const { return size() > 0 ? *contents<Entries>() : noEntries; }

Value::Entries& Value::ownEntries() {
  if (!isUnshared()) {
    const Entries& old = entries();
    Value copy = allocate(kind(), size(), sizeof(Entries), weight() - sizeof(Value), depth());
    std::construct_at(copy.contents<Entries>(), old);
    *this = std::move(copy);
  }
  return *contents<Entries>();
}

std::size_t Value::checkedPosition(std::int64_t position) const {
  if (position >= 0 && std::cmp_less(position, size())) return static_cast<std::size_t>(position);
  throw Failure{fmt::format("index {} is out of range for {} of size {}", position, describe(kind()), size())};
}

const Value& Value::item(std::int64_t position) const { return itemIn(entries().at(checkedPosition(position))); }

void Value::setEntry(Value key, Value value, const Value* replaced) {
  const std::size_t kept = weight() - sizeof(Value) - (replaced != nullptr ? replaced->weight() : 0);
  const std::size_t weight = kept + value.weight() + (replaced != nullptr ? 0 : key.weight());
  const std::uint32_t depth = std::max({this->depth(), key.depthAround(), value.depthAround()});
  checkWeight(weight);
  const std::size_t count = size() + (replaced != nullptr ? 0 : 1);
  ownEntries().set(std::move(key), std::move(value));
  words_[1] = count;
  box()->weight = weight;
  box()->depth = depth;
}

void Value::add(Value item) {
  if (kind() == Kind::List) {
    setEntry(integer(size() == 0 ? 0 : entries().last().key.asInt() + 1), std::move(item), nullptr);
  } else if (kind() != Kind::Set) {
    failForKind("a list or set");
  } else if (!entries().contains(item)) {
    setEntry(std::move(item), {}, nullptr);
  }
}

void Value::put(const Value& where, Value value) {
  if (kind() == Kind::List) {
    const Entries::Entry& entry = entries().at(checkedPosition(where.asInt()));
    setEntry(entry.key, std::move(value), &entry.value);
  } else {
    expect(Kind::Map);
    setEntry(where, std::move(value), entries().find(where));
  }
}

void Value::remove(const Value& item) {
  const Entries::Entry* found = nullptr;
  if (kind() == Kind::List) {
    auto entry = entries().begin();
    while (entry != entries().end() && entry->value != item) ++entry;
    if (entry != entries().end()) found = &*entry;
  } else {
    found = entries().firstFrom(item);
  }
  if (found == nullptr || itemIn(*found) != item) return;
  if (size() == 1) {
    *this = collection(kind());
    return;
  }
  const Value key = found->key;
  const std::size_t freed = key.weight() + found->value.weight();
  ownEntries().erase(key);
  --words_[1];
  box()->weight -= freed;
}

std::uint32_t Value::depth() const {
  if (kind() < Kind::Record) return 0;
  return isBoxed() ? box()->depth : 1;
}

std::uint32_t Value::trueDepth() const {
  if (depth() <= 1) return depth();
  std::uint32_t inner = 0;
  if (kind() == Kind::Record) {
    for (const Value& field : fields()) inner = std::max(inner, field.trueDepth());
  } else {
    for (const auto& [key, value] : entries()) inner = std::max({inner, key.trueDepth(), value.trueDepth()});
  }
  return inner + 1;
}

std::uint32_t Value::depthAround() const {
  // Only the true depth may refuse, or a step would fail before a restart and pass after it.
  const std::uint32_t inner = depth() < limits::nesting ? depth() : trueDepth();
  if (inner >= limits::nesting) throw Failure{fmt::format("a value would nest more than {} deep", limits::nesting)};
  return inner + 1;
}

void Value::failForKind(std::string_view expected) const {
  throw Failure{fmt::format("expected {}, found {}", expected, describe(kind()))};
}

void Value::failForField(std::size_t index) const {
  throw Failure{fmt::format("a record of {} fields has no field {}", fields().size(), index)};
}

void Value::failForRange(Kind kind) {
  throw Failure{kind == Kind::Timestamp ? "a timestamp would be outside the years 1 to 9999"
                                        : "a duration would be longer than 9999 years"};
}

}  // namespace skald
