#include "compiler/cpp/header_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "compiler/cpp/spelling.hpp"

namespace skald::compiler::cpp {
namespace {

class StructWriter {
 public:
  StructWriter(const model::Model& model, const TypeNames& names) : model_{model}, names_{names} {
    for (const model::Type& type : model.types) {
      if (type.kind == model::TypeKind::Set) markOrdered(type.element);
      if (type.kind == model::TypeKind::Map) markOrdered(type.key);
    }
  }

  std::string out;

  void write(const model::Enum& enumeration) {
    document(enumeration, "");
    out += fmt::format("enum class {} {{\n", names_.declared(enumeration.type));
    const std::vector<std::string>& members = names_.members(enumeration.type);
    for (std::size_t index = 0; index < members.size(); ++index) {
      document(enumeration.cases[index], "  ");
      out += fmt::format("  {},\n", members[index]);
    }
    for (std::size_t index = 0; index < members.size(); ++index) {
      const std::string& name = enumeration.cases[index].name;
      if (!looksLikeMacro(name) || name.ends_with('_') || name.find("__") != std::string::npos) continue;
      out += fmt::format("#ifndef {0}\n  {0} = {1},\n#endif\n", name, members[index]);
    }
    out += "};\n\n";
  }

  void write(model::TypeId type) {
    if (!written_.insert(type).second) return;
    for (const model::TypeId part : partsOf(type)) write(part);
    if (model_.types[type].kind == model::TypeKind::Record) write(model_.records[model_.types[type].record]);
  }

  void write(const model::Saga& saga) {
    document(saga, "");
    out += fmt::format("struct {} {{\n  using Key = {};\n\n  struct Data {{\n", names_.declared(saga),
                       names_.spell(saga.slots[model::keySlot].type));
    const std::vector<std::string> members = memberNamesOf(saga.slots);
    for (const model::Slot& slot : saga.slots) {
      const model::SlotId id = saga.slots.idOf(slot);
      if (id != model::keySlot) member(slot, members[id.index], slot.type, slot.initial, "    ");
    }
    out += "  };\n};\n\n";
  }

 private:
  [[nodiscard]] std::vector<model::TypeId> partsOf(model::TypeId id) const {
    const model::Type& type = model_.types[id];
    if (type.kind == model::TypeKind::Map) return {type.key, type.element};
    if (type.kind >= model::TypeKind::Optional && type.kind <= model::TypeKind::Set) return {type.element};
    std::vector<model::TypeId> parts;
    if (type.kind != model::TypeKind::Record) return parts;
    for (const model::Field& field : model_.records[type.record].fields) parts.push_back(field.type);
    return parts;
  }

  /// Only what serves as a key is given an order, which is slow to compile.
  void markOrdered(model::TypeId type) {
    if (!ordered_.insert(type).second) return;
    for (const model::TypeId part : partsOf(type)) markOrdered(part);
  }

  void document(const model::Declared& declared, std::string_view indent) {
    for (std::string_view rest = declared.doc; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      out += fmt::format("{}/// {}\n", indent, commentText(line));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
  }

  /// Each has an initialiser, so that a designated initialiser may leave it out with no warning.
  void member(const model::Declared& field, const std::string& name, model::TypeId type,
              const std::optional<Value>& initial, std::string_view indent) {
    const bool isEmpty =
        !initial || initial->isNone() ||
        (initial->isCollection() && initial->size() == 0 && model_.types[type].kind != model::TypeKind::Optional);
    document(field, indent);
    out += fmt::format("{}{} {}{};\n", indent, names_.spell(type), name,
                       isEmpty ? "{}" : " = " + names_.spell(*initial, type));
  }

  void write(const model::Record& record) {
    const std::string& name = names_.declared(record.type);
    const model::Message* message = record.message ? &model_.messages[*record.message] : nullptr;
    document(message != nullptr && record.doc.empty() ? static_cast<const model::Declared&>(*message) : record, "");
    out += fmt::format("struct {} {{\n", name);
    if (message != nullptr && message->kind == model::MessageKind::Command) replies(*message);
    for (std::size_t index = 0; index < record.fields.size(); ++index) {
      const model::Field& field = record.fields[index];
      member(field, names_.members(record.type)[index], field.type, field.defaultValue, "  ");
    }
    out += fmt::format("{}  {}(const {}&) const = default;\n}};\n\n", record.fields.empty() ? "" : "\n",
                       ordered_.contains(record.type) ? "auto operator<=>" : "bool operator==", name);
  }

  void replies(const model::Message& command) {
    std::vector<std::string> types;
    if (command.returns.empty()) types.emplace_back("skald::Done");
    for (const auto* replies : {&command.returns, &command.rejects}) {
      for (const model::MessageId reply : *replies) types.push_back(names_.spell(model_.recordOf(reply).type));
    }
    out += fmt::format("  using Reply = std::variant<{}>;\n\n", fmt::join(types, ", "));
  }

  const model::Model& model_;
  const TypeNames& names_;
  std::set<model::TypeId> ordered_;
  std::set<model::TypeId> written_;
};

}  // namespace

std::string writeStructs(const model::Model& model, const Vocabulary& vocabulary,
                         const std::vector<const model::Saga*>& sagas, const TypeNames& names) {
  StructWriter writer{model, names};
  for (const model::RecordId record : vocabulary.records) {
    writer.out += fmt::format("struct {};\n", names.declared(model.records[record].type));
  }
  writer.out += '\n';
  for (const model::EnumId enumeration : vocabulary.enums) writer.write(model.enums[enumeration]);
  for (const model::RecordId record : vocabulary.records) writer.write(model.records[record].type);
  for (const model::Saga* saga : sagas) writer.write(*saga);
  return writer.out;
}

}  // namespace skald::compiler::cpp
