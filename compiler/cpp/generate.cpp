#include "compiler/cpp/generate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/cpp/header_writer.hpp"
#include "compiler/cpp/programs_writer.hpp"
#include "compiler/cpp/spelling.hpp"
#include "compiler/lower/lower.hpp"
#include "runtime/core/unicode.hpp"

namespace skald::compiler::cpp {
namespace {

constexpr std::string_view generatedNotice = "// Written by `skald compile`. Change the .saga source, not this file.\n";

Result<> checkOptions(const Options& options) {
  for (std::string_view rest = options.space;; rest.remove_prefix(rest.find("::") + 2)) {
    const std::string_view part = rest.substr(0, rest.find("::"));
    if (identifier(part) != part) {
      return Problem{"invalid_name", fmt::format("`{}` cannot be a C++ namespace", excerptOf(options.space))};
    }
    if (part.size() == rest.size()) break;
  }
  if (options.header.find_first_of("\"\\\n\r?") == std::string::npos) return {};
  return Problem{"invalid_name", fmt::format("C++ cannot include a file called {}", excerptOf(options.header))};
}

/// What ties the structs to the runtime: traits for the header, and their members for the source.
class BindingWriter {
 public:
  BindingWriter(const model::Model& model, const Vocabulary& vocabulary, const TypeNames& names, std::string space)
      : model_{model},
        vocabulary_{vocabulary},
        names_{names},
        programs_{fmt::format("native::{}::programs()", space)} {}

  std::string traits;
  std::string layouts;
  std::string members;

  void write(const model::Record& record) {
    const std::string type = names_.qualified(names_.declared(record.type));
    std::vector<std::string> pointers;
    for (const std::string& field : names_.members(record.type))
      pointers.push_back(fmt::format("&{}::{}", type, field));
    layouts += fmt::format("template <>\nstruct Layout<{}> : Members<{}> {{}};\n", type, fmt::join(pointers, ", "));
    if (record.message) write(model_.messages[*record.message], type, vocabulary_.shapes.types.at(record.type));
  }

  /// Its versions are the programs from `first` up to `end`.
  void write(const model::Saga& saga, std::size_t first, std::size_t end) {
    const std::string type = names_.qualified(names_.declared(saga));
    traits += fmt::format(R"(template <>
struct SagaTraits<{0}> {{
  using Key = {0}::Key;
  using Data = {0}::Data;
  static constexpr std::string_view name = {1};
  static Programs programs();
  static Data decode(const AnySaga::Data& fields);
}};

)",
                          type, stringLiteral(saga.name));
    std::string reads;
    const std::vector<std::string> fields = memberNamesOf(saga.slots);
    for (std::size_t slot = 1; slot < fields.size(); ++slot) {
      reads += fmt::format("  native::readSlot(fields, *{}[{}], SlotId{{{}}}, data.{});\n", programs_, end - 1,
                           slot - 1, fields[slot]);
    }
    members += fmt::format(R"(Programs SagaTraits<{0}>::programs() {{
  return {{{1}.begin() + {2}, {1}.begin() + {3}}};
}}
auto SagaTraits<{0}>::decode([[maybe_unused]] const AnySaga::Data& fields) -> Data {{
  Data data;
{4}  return data;
}}

)",
                           type, programs_, first, end, reads);
  }

 private:
  void write(const model::Message& message, const std::string& type, TypeId shape) {
    const bool isCommand = message.kind == model::MessageKind::Command;
    const std::string_view otherRole = message.kind == model::MessageKind::Event ? "Event" : "Reply";
    traits += fmt::format(R"(template <>
struct MessageTraits<{0}> {{
{1}  static constexpr Role role = Role::{2};
  static constexpr std::string_view wireName{{{3}, {4}}};
  static Result<std::string> encode(const {0}& message);
  static Result<{0}> decode(std::string_view json);
}};

)",
                          type, isCommand ? fmt::format("  using Reply = {}::Reply;\n", type) : "",
                          isCommand ? "Command" : otherRole, stringLiteral(message.wireName), message.wireName.size());
    members += fmt::format(R"(Result<std::string> MessageTraits<{0}>::encode(const {0}& message) {{
  return native::encode(*{1}.back(), TypeId{{{2}}}, message);
}}
Result<{0}> MessageTraits<{0}>::decode(std::string_view json) {{
  return native::decode<{0}>(*{1}.back(), TypeId{{{2}}}, json);
}}

)",
                           type, programs_, shape.index);
  }

  const model::Model& model_;
  const Vocabulary& vocabulary_;
  const TypeNames& names_;
  std::string programs_;
};

}  // namespace

Result<Files> generate(const Compilation& compilation, const Options& options) {
  if (const Result<> valid = checkOptions(options); !valid) return valid.problem();
  Result<std::vector<Program>> programs = lower(compilation);
  if (!programs) return programs.problem();
  const model::Model& model = compilation.model;
  std::vector<const model::Saga*> sagas;
  std::vector<std::size_t> ends{0};
  for (std::size_t end = 1; end <= programs->size(); ++end) {
    if (end < programs->size() && (*programs)[end].saga == (*programs)[end - 1].saga) continue;
    sagas.push_back(&sagaOf(model, (*programs)[end - 1]));
    ends.push_back(end);
  }
  const Vocabulary vocabulary = vocabularyOf(compilation);
  programs->push_back(vocabulary.program);

  const TypeNames names{model, vocabulary, sagas, options.space};
  const std::string innerSpace = "for_" + identifier(options.space);
  BindingWriter bindings{model, vocabulary, names, innerSpace};
  for (const model::RecordId record : vocabulary.records) bindings.write(model.records[record]);
  for (std::size_t index = 0; index < sagas.size(); ++index)
    bindings.write(*sagas[index], ends[index], ends[index + 1]);

  return Files{
      fmt::format(R"({0}
#pragma once

#include <skald/types.hpp>

namespace {1} {{

{2}}}  // namespace {1}

namespace skald::detail {{

{3}}}  // namespace skald::detail
)",
                  generatedNotice, options.space, writeStructs(model, vocabulary, sagas, names), bindings.traits),
      fmt::format(R"({0}
#include "{1}"

#include "runtime/native/handlers.hpp"
#include "runtime/native/structs.hpp"

namespace skald::native {{

{2}
namespace {3} {{
namespace {{
const skald::detail::Programs& programs();
}}
}}

}}  // namespace skald::native

namespace skald::detail {{

{4}}}  // namespace skald::detail

{5})",
                  generatedNotice, options.header, bindings.layouts, innerSpace, bindings.members,
                  writePrograms(compilation, *programs, innerSpace))};
}

}  // namespace skald::compiler::cpp
