#include "runtime/core/migration/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runtime/core/failure.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/value_text.hpp"

namespace skald {
namespace {

std::optional<std::uint32_t> positionOfMember(const Type& type, const Field& wanted, Fit fit) {
  const auto found = std::ranges::find_if(type.fields, [&](const Field& field) {
    return fit == Fit::Wire ? foldName(field.wireName) == foldName(wanted.wireName) : field.name == wanted.name;
  });
  return found == type.fields.end() ? std::nullopt
                                    : std::optional{static_cast<std::uint32_t>(found - type.fields.begin())};
}

class TypeMatcher {
 public:
  explicit TypeMatcher(Fit fit) : fit_{fit} {}

  std::optional<std::string> match(TypeIn from, TypeIn to, const std::string& path, std::size_t depth) {
    if (!seen_.emplace(from.id, to.id).second) return std::nullopt;
    if (depth > limits::nesting || !kindsFit(*from, *to)) {
      return fmt::format("{}changes from `{}` to `{}`", path.empty() ? "it " : "`" + path + "` ", from->name, to->name);
    }
    if (from->kind == Kind::Record || from->kind == Kind::Enum) return matchMembers(from, to, path, depth + 1);
    if (from->kind == Kind::Map) {
      if (auto reason = match(from.inner(from->key), to.inner(to->key), path, depth + 1)) return reason;
    }
    if (from->kind < Kind::List) return std::nullopt;
    return match(from.inner(from->element), to.inner(to->element), path, depth + 1);
  }

 private:
  [[nodiscard]] bool kindsFit(const Type& from, const Type& to) const {
    if (from.optional && !to.optional) return false;
    if (from.kind == to.kind) return true;
    if (fit_ == Fit::Identical) return false;
    if (from.kind == Kind::Int && to.kind == Kind::Decimal) return true;
    const auto isArray = [](Kind kind) { return kind == Kind::List || kind == Kind::Set; };
    const bool isText = from.kind == Kind::Uuid || from.kind == Kind::Timestamp;
    return fit_ == Fit::Wire && ((isArray(from.kind) && isArray(to.kind)) || (isText && to.kind == Kind::String));
  }

  std::optional<std::string> matchMembers(TypeIn from, TypeIn to, const std::string& path, std::size_t depth) {
    const auto pathTo = [&](const Field& field) { return path.empty() ? field.name : path + "." + field.name; };
    const bool isEnum = from->kind == Kind::Enum;
    for (const Field& field : from->fields) {
      const auto position = positionOfMember(*to, field, fit_);
      if (!position && isEnum) return fmt::format("`{}` no longer has `{}`", to->name, field.name);
      if (!position && fit_ <= Fit::Lossless) return fmt::format("`{}` is gone", pathTo(field));
      if (fit_ == Fit::Identical && *position != &field - from->fields.data()) return "its order changes";
      if (!position || isEnum) continue;
      if (auto reason = match(from.inner(field.type), to.inner(to->fields[*position].type), pathTo(field), depth)) {
        return reason;
      }
    }
    for (const Field& field : to->fields) {
      if (isEnum || positionOfMember(*from, field, fit_)) continue;
      if (fit_ == Fit::Identical) return fmt::format("`{}` is new", pathTo(field));
      if (!field.fallback) return fmt::format("`{}` is new and has no default", pathTo(field));
    }
    return std::nullopt;
  }

  Fit fit_;
  std::set<std::pair<TypeId, TypeId>> seen_;
};

Value convertRecord(const Value& value, TypeIn from, TypeIn to) {
  const std::span<const Value> given = fieldsOf(*from, value);
  std::vector<Value> fields;
  fields.reserve(to->fields.size());
  for (const Field& field : to->fields) {
    const auto source = positionOfMember(*from, field, Fit::Narrowing);
    fields.push_back(source ? convertValue(given[*source], from.inner(from->fields[*source].type), to.inner(field.type))
                            : field.fallback.value_or(Value{}));
  }
  return Value::record(std::move(fields));
}

Value convertCollection(const Value& value, TypeIn from, TypeIn to) {
  Value converted = Value::collection(to->kind);
  for (const auto& entry : value.entries()) {
    if (to->kind == Kind::Map) {
      converted.put(convertValue(entry.key, from.inner(from->key), to.inner(to->key)),
                    convertValue(entry.value, from.inner(from->element), to.inner(to->element)));
    } else {
      converted.add(convertValue(value.itemIn(entry), from.inner(from->element), to.inner(to->element)));
    }
  }
  return converted;
}

}  // namespace

std::optional<std::string> misfit(TypeIn from, TypeIn to, Fit fit) { return TypeMatcher{fit}.match(from, to, {}, 0); }

Value convertValue(const Value& value, TypeIn from, TypeIn to) {
  if (value.isNone()) return value;
  if (to->kind == Kind::Decimal) return Value::decimal(value.asDecimal());
  value.expect(from->kind);
  value.expect(to->kind);
  if (to->kind == Kind::Record) return convertRecord(value, from, to);
  if (value.isCollection()) return convertCollection(value, from, to);
  if (to->kind != Kind::Enum) return value;
  const Field& chosen = caseOf(*from, value);
  const auto position = positionOfMember(*to, chosen, Fit::Narrowing);
  if (!position) throw Failure{fmt::format("`{}` no longer has `{}`", to->name, chosen.name)};
  return Value::enumCase(*position);
}

}  // namespace skald
