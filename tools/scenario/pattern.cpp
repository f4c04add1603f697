#include "tools/scenario/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/model/evaluate.hpp"

namespace skald::scenario {

Value valueOf(const Suite& suite, model::ExprId expr, Instant now) {
  Result<Value> value = model::evaluate(suite.model(), expr, Value::timestamp(now));
  if (!value) throw Mismatch{"a value on this line cannot be computed: " + value.problem().message};
  return std::move(*value);
}

WantedFields::WantedFields(const Suite& suite, const model::Pattern& pattern, Instant now) : suite_{suite} {
  for (const model::FieldValue& wanted : pattern.fields) {
    const model::Field& field = suite.model().recordOf(pattern.message).fields[wanted.field];
    fields_.push_back({wanted.field, field.name, field.type, valueOf(suite, wanted.value, now)});
  }
}

WantedFields::WantedFields(const Suite& suite, const model::Saga& saga, const std::vector<model::FieldValue>& data,
                           Instant now)
    : suite_{suite} {
  for (const model::FieldValue& wanted : data) {
    const model::Slot& slot = saga.slots[model::SlotId{wanted.field}];
    fields_.push_back({wanted.field, slot.name, slot.type, valueOf(suite, wanted.value, now)});
  }
}

bool WantedFields::fit(std::span<const Value> found) const {
  return std::ranges::all_of(fields_, [&](const Field& field) { return found[field.position] == field.value; });
}

std::vector<std::string> WantedFields::differences(std::span<const Value> found) const {
  std::vector<std::string> lines;
  for (const Field& field : fields_) {
    if (found[field.position] == field.value) continue;
    lines.push_back(fmt::format("{} is {}, not {}", field.name, suite_.show(field.type, found[field.position]),
                                suite_.show(field.type, field.value)));
  }
  return lines;
}

std::string WantedFields::text() const {
  std::vector<std::string> parts;
  parts.reserve(fields_.size());
  for (const Field& field : fields_) parts.push_back(field.name + ": " + suite_.show(field.type, field.value));
  return parts.empty() ? "" : fmt::format(" {{ {} }}", fmt::join(parts, ", "));
}

bool MessagePattern::fits(const Message& message) const {
  if (message.type != wireName()) return false;
  if (!namesFields()) return true;
  const Result<Value> record = suite_.decode(type_, message);
  return record && wanted_.fit(record->fields());
}

std::vector<std::string> MessagePattern::differences(const Message& message) const {
  const Result<Value> record = suite_.decode(type_, message);
  return record ? wanted_.differences(record->fields()) : std::vector{record.problem().message};
}

}  // namespace skald::scenario
