#include "runtime/native/structs.hpp"

#include <fmt/format.h>

#include "runtime/core/unicode.hpp"

namespace skald::native {

Value toValue(const Decimal& value) {
  if (!value.isValid()) throw Failure{fmt::format("a decimal has more than {} digits", Decimal::maxDigits)};
  return Value::decimal(value);
}

Value toValue(const std::string& value) {
  if (!isUtf8(value)) throw Failure{fmt::format(R"(the string "{}" is not UTF-8)", excerptOf(value))};
  return Value::string(value);
}

Value toValue(const Json& value) {
  if (!isWellFormedJson(value.text)) throw Failure{fmt::format("`{}` is not one JSON value", excerptOf(value.text))};
  return Value::json(value.text);
}

Problem invalidMessage(const Program& program, TypeId type, const Failure& failure) {
  return {"invalid_data", fmt::format("{}: {}", program.types[type].name, failure.what())};
}

std::optional<Value> slotIn(const AnySaga::Data& data, const Program& program, SlotId slot) {
  const auto field = data.find(program.slots[slot].name);
  if (field == data.end()) return std::nullopt;
  Result<Value> value = decodeJson(program, program.slots[slot].type, field->second.text);
  return value ? std::optional{std::move(*value)} : std::nullopt;
}

}  // namespace skald::native
