#include "compiler/schema/json_schema.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "compiler/lower/vocabulary.hpp"
#include "runtime/core/json.hpp"

namespace skald::compiler {
namespace {

class SchemaWriter {
 public:
  explicit SchemaWriter(const Compilation& compilation)
      : model_{compilation.model}, vocabulary_{vocabularyOf(compilation)} {
    for (const model::RecordId id : vocabulary_.records) name(model_.records[id].type, model_.records[id].name);
    for (const model::EnumId id : vocabulary_.enums) name(model_.enums[id].type, model_.enums[id].name);
  }

  [[nodiscard]] std::string run() const {
    Members definitions;
    for (const model::RecordId id : vocabulary_.records) {
      definitions.push_back(define(model_.records[id].type, describe(model_.records[id])));
    }
    for (const model::EnumId id : vocabulary_.enums) {
      definitions.push_back(define(model_.enums[id].type, describe(model_.enums[id])));
    }
    return block(
               {R"("$schema": "https://json-schema.org/draft/2020-12/schema")", R"("$defs": )" + block(definitions, 1)},
               0) +
           '\n';
  }

 private:
  using Members = std::vector<std::string>;

  static std::string quote(std::string_view text) {
    std::string out;
    appendJsonString(out, text);
    return out;
  }

  static std::string block(const Members& members, std::size_t depth) {
    if (members.empty()) return "{}";
    const std::string indent(depth * 2, ' ');
    return fmt::format("{{\n{0}  {1}\n{0}}}", indent, fmt::join(members, ",\n  " + indent));
  }

  static void document(Members& members, const std::string& doc) {
    if (!doc.empty()) members.push_back(R"("description": )" + quote(doc));
  }

  /// Files that do not import each other may use one name.
  void name(model::TypeId type, const std::string& wanted) {
    const std::size_t uses = ++uses_[wanted];
    names_[type] = uses == 1 ? wanted : fmt::format("{}-{}", wanted, uses);
  }

  [[nodiscard]] std::string define(model::TypeId type, Members members) const {
    members.insert(members.begin(), R"("title": )" + quote(model_.nameOf(type)));
    return fmt::format("{}: {}", quote(names_.at(type)), block(members, 2));
  }

  [[nodiscard]] std::string reference(model::TypeId type) const {
    std::string fragment = "#/$defs/";
    for (const char byte : names_.at(type)) {
      const auto code = static_cast<unsigned char>(byte);
      fragment += code < 0x80 ? std::string{byte} : fmt::format("%{:02X}", code);
    }
    return R"("$ref": )" + quote(fragment);
  }

  /// The members of a schema, with no braces around them.
  [[nodiscard]] std::string constraints(model::TypeId id) const {
    const model::Type& type = model_.types[id];
    switch (type.kind) {
      case model::TypeKind::Bool: return R"("type": "boolean")";
      case model::TypeKind::Int: return R"("type": "integer", "format": "int64")";
      case model::TypeKind::Decimal: return R"("type": "number", "format": "decimal")";
      case model::TypeKind::String: return R"("type": "string")";
      case model::TypeKind::Uuid: return R"("type": "string", "format": "uuid")";
      case model::TypeKind::Timestamp: return R"("type": "string", "format": "date-time")";
      case model::TypeKind::Duration: return R"("type": "string", "pattern": "^-?([0-9]+(d|h|m|s|ms|us))+$")";
      case model::TypeKind::Json: return R"("$comment": "any JSON value")";
      case model::TypeKind::Optional:
        return fmt::format(R"("anyOf": [{{{}}}, {{"type": "null"}}])", constraints(type.element));
      case model::TypeKind::List: return fmt::format(R"("type": "array", "items": {{{}}})", constraints(type.element));
      case model::TypeKind::Set:
        return fmt::format(R"("type": "array", "uniqueItems": true, "items": {{{}}})", constraints(type.element));
      case model::TypeKind::Map: return mapConstraints(type);
      default: return reference(id);
    }
  }

  [[nodiscard]] std::string mapConstraints(const model::Type& map) const {
    std::string names = constraints(map.key);
    const model::TypeKind kind = model_.types[map.key].kind;
    if (kind == model::TypeKind::Bool) names = R"("enum": ["true", "false"])";
    if (kind == model::TypeKind::Int) names = R"("pattern": "^-?[0-9]+$")";
    if (kind == model::TypeKind::Decimal) names = R"("pattern": "^-?[0-9]+(\\.[0-9]+)?$")";
    return fmt::format(R"("type": "object", "propertyNames": {{{}}}, "additionalProperties": {{{}}})", names,
                       constraints(map.element));
  }

  [[nodiscard]] std::string property(const model::Field& field) const {
    Members members{constraints(field.type)};
    document(members, field.doc);
    if (field.defaultValue) {
      appendJson(members.emplace_back(R"("default": )"), vocabulary_.program, vocabulary_.shapes.types.at(field.type),
                 *field.defaultValue);
    }
    return fmt::format("{}: {{{}}}", quote(field.wireName), fmt::join(members, ", "));
  }

  [[nodiscard]] Members describe(const model::Record& record) const {
    Members members;
    const model::Message* message = record.message ? &model_.messages[*record.message] : nullptr;
    document(members, message != nullptr && record.doc.empty() ? message->doc : record.doc);
    if (message != nullptr) members.push_back(fmt::format(R"("x-skald": {{{}}})", fmt::join(describe(*message), ", ")));
    Members properties;
    Members required;
    for (const model::Field& field : record.fields) {
      properties.push_back(property(field));
      const bool mayBeLeftOut = field.defaultValue || model_.types[field.type].kind == model::TypeKind::Optional;
      if (!mayBeLeftOut) required.push_back(quote(field.wireName));
    }
    members.emplace_back(R"("type": "object")");
    members.push_back(R"("properties": )" + block(properties, 3));
    members.push_back(fmt::format(R"("required": [{}])", fmt::join(required, ", ")));
    return members;
  }

  [[nodiscard]] Members describe(const model::Message& message) const {
    Members members{R"("type": )" + quote(message.wireName)};
    if (message.kind != model::MessageKind::Command) {
      members.push_back(R"("kind": )" + quote(message.kind == model::MessageKind::Event ? "event" : "reply"));
      return members;
    }
    members.push_back(R"("kind": "command", "service": )" + quote(model_.services[*message.service].name));
    for (const auto& [label, replies] : {std::pair{"returns", &message.returns}, {"rejects", &message.rejects}}) {
      Members names;
      for (const model::MessageId reply : *replies) names.push_back(quote(names_.at(model_.recordOf(reply).type)));
      members.push_back(fmt::format(R"("{}": [{}])", label, fmt::join(names, ", ")));
    }
    return members;
  }

  static Members describe(const model::Enum& enumeration) {
    Members cases;
    for (const model::EnumCase& one : enumeration.cases) cases.push_back(quote(one.wireName));
    Members members;
    document(members, enumeration.doc);
    members.push_back(fmt::format(R"("type": "string", "enum": [{}])", fmt::join(cases, ", ")));
    return members;
  }

  const model::Model& model_;
  Vocabulary vocabulary_;
  std::map<std::string, std::size_t> uses_;
  std::map<model::TypeId, std::string> names_;
};

}  // namespace

std::string writeJsonSchema(const Compilation& compilation) { return SchemaWriter{compilation}.run(); }

}  // namespace skald::compiler
