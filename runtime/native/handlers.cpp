#include "runtime/native/handlers.hpp"

#include <fmt/format.h>

#include "runtime/core/program_file.hpp"

namespace skald::native {

Value takeField(Value& whole, std::size_t field) {
  Value part = whole.field(field);
  whole.setField(field, {});
  return part;
}

Value takeItem(Value& list, const Value& index) {
  Value part = list.item(index.asInt());
  list.put(index, {});
  return part;
}

std::int64_t rangeEnd(Context& context, std::int64_t end) {
  constexpr auto mostItems = static_cast<std::int64_t>(limits::valueBytes / sizeof(Value::Entries::Entry));
  if (end > mostItems) return sizeOf(builtin(context, Builtin::Range, {Value::integer(end)}));
  if (end > 0) context.spend(static_cast<std::uint64_t>(end));
  return end;
}

void rethrowAt(const Failure& failure, std::string_view file, std::uint32_t line) {
  if (dynamic_cast<const PlacedFailure*>(&failure) != nullptr) throw;
  throw PlacedFailure{failure, fmt::format("{}:{}", file, line)};
}

detail::Programs loadPrograms(std::string_view bytecode,
                              std::initializer_list<std::initializer_list<Function::Native>> natives) {
  detail::Programs programs;
  for (Program& program : decodePrograms(bytecode).value()) {
    if (programs.size() < natives.size()) {
      const Function::Native* native = natives.begin()[programs.size()].begin();
      for (Function& function : program.functions) function.native = *native++;
    }
    programs.push_back(std::make_shared<const Program>(std::move(program)));
  }
  return programs;
}

}  // namespace skald::native
