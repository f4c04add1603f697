#include <algorithm>

#include "runtime/core/mix.hpp"
#include "runtime/core/value.hpp"

namespace skald {
namespace {

std::weak_ordering compareEntries(const Value& left, const Value& right) {
  auto other = right.entries().begin();
  for (const auto& [key, value] : left.entries()) {
    if (other == std::default_sentinel) break;
    if (left.kind() != Kind::List) {
      if (const auto order = key <=> other->key; std::is_neq(order)) return order;
    }
    if (const auto order = value <=> other->value; std::is_neq(order)) return order;
    ++other;
  }
  return left.size() <=> right.size();
}

/// Whether two records, or two collections of one kind, have parts that are pairwise `alike`.
bool partsAlike(const Value& left, const Value& right, auto alike) {
  if (left.kind() == Kind::Record) return std::ranges::equal(left.fields(), right.fields(), alike);
  if (left.size() != right.size()) return false;
  auto other = right.entries().begin();
  for (const auto& [key, value] : left.entries()) {
    if ((left.kind() != Kind::List && !alike(key, other->key)) || !alike(value, other->value)) return false;
    ++other;
  }
  return true;
}

}  // namespace

std::weak_ordering Value::compare(const Value& left, const Value& right) {
  if (left.sameBits(right)) return std::weak_ordering::equivalent;
  if (left.isNumber() && right.isNumber()) return left.asDecimal() <=> right.asDecimal();
  if (left.kind() != right.kind()) return left.kind() <=> right.kind();
  switch (left.kind()) {
    case Kind::String:
    case Kind::Json: return left.asText() <=> right.asText();
    case Kind::Uuid: return left.asUuid() <=> right.asUuid();
    case Kind::Record: {
      const auto ours = left.fields();
      const auto theirs = right.fields();
      return std::lexicographical_compare_three_way(ours.begin(), ours.end(), theirs.begin(), theirs.end());
    }
    case Kind::List:
    case Kind::Set:
    case Kind::Map: return compareEntries(left, right);
    default: return left.scalar(left.kind()) <=> right.scalar(right.kind());
  }
}

bool Value::equal(const Value& left, const Value& right) {
  if (left.isNumber() && right.isNumber()) return left.asDecimal() == right.asDecimal();
  if (left.kind() != right.kind() || !left.isBoxed() || !right.isBoxed()) return false;
  return left.kind() < Kind::Record ? left.asText() == right.asText() : partsAlike(left, right, std::equal_to{});
}

bool Value::identicalContents(const Value& other) const {
  if (weight() != other.weight()) return false;
  if (kind() < Kind::Record) return asText() == other.asText();
  return partsAlike(*this, other, [](const Value& left, const Value& right) { return left.identicalTo(right); });
}

std::uint64_t Value::digest() const {
  std::uint64_t digest = mix(0, static_cast<std::uint64_t>(isNumber() ? Kind::Decimal : kind()));
  switch (kind()) {
    case Kind::None: return digest;
    case Kind::Int:
    case Kind::Decimal: {
      const Value normal = decimal(asDecimal().normalised());
      return mix(mix(mix(digest, normal.words_[0]), normal.words_[1]), normal.detail());
    }
    case Kind::String:
    case Kind::Json: return digestText(digest, asText());
    case Kind::Record:
      for (const Value& field : fields()) digest = mix(digest, field.digest());
      return digest;
    case Kind::List:
    case Kind::Set:
    case Kind::Map:
      for (const auto& entry : entries()) {
        digest = mix(digest, itemIn(entry).digest());
        if (kind() == Kind::Map) digest = mix(digest, entry.value.digest());
      }
      return digest;
    default: return mix(mix(digest, words_[0]), words_[1]);
  }
}

}  // namespace skald
