#include "compiler/semantic/expressions.hpp"
#include "compiler/semantic/method_table.hpp"

namespace skald::compiler::semantic {
namespace {

std::string signatureOf(Workspace& workspace, const Method& method, TypeId receiver) {
  std::vector<std::string> parameters;
  parameters.reserve(method.parameters.size());
  for (const Shape shape : method.parameters)
    parameters.push_back(workspace.nameOf(typeFor(workspace, shape, receiver)));
  const TypeId result = typeFor(workspace, method.result, receiver);
  return fmt::format("({}) -> {}", fmt::join(parameters, ", "),
                     workspace.nameOf(method.mayGiveNone ? workspace.optionalOf(result) : result));
}

}  // namespace

Sight* Expressions::sightAt(const ast::Name& name) {
  return workspace_.names != nullptr && name.text == cursorName ? &workspace_.names->sight.emplace() : nullptr;
}

void Expressions::explore(std::span<const ast::Expr> exprs) {
  workspace_.forIndexOnly([&] {
    for (const ast::Expr& expr : exprs) infer(expr);
  });
}

void Expressions::seeValues(const ast::Name& name, Hint hint) {
  Sight* sight = sightAt(name);
  if (sight == nullptr) return;
  const model::Model& model = workspace_.model;
  *sight = {.seesGlobals = true, .builtIns = {{"range", "(int) -> list<int>"}}, .wanted = hint};
  for (const auto& [local, shadows] : locals_) sight->declared.push_back(model.locals[shadows.back()].span);
  for (const auto& [constant, id] : testConstants_) sight->declared.push_back(model.constants[id].span);
  if (setting >= Setting::Function) sight->builtIns.push_back({"now", "timestamp"});
  if (saga_ == nullptr) return;
  for (const model::Slot& slot : saga_->saga.slots) sight->declared.push_back(slot.span);
  if (setting == Setting::Route) return;
  sight->builtIns.push_back({"meta", "the message's envelope"});
  if (setting != Setting::Condition) sight->builtIns.push_back({"newId", "() -> uuid"});
  if (setting == Setting::Migration) sight->builtIns.push_back({"old", "the old version's data"});
  if (requests.size() == 1) sight->builtIns.push_back({"request", model.messages[requests[0]].name});
  if (const auto result = undoing ? model.messages[*undoing].result : std::nullopt) {
    sight->builtIns.push_back({"result", model.records[*result].name + "?"});
  }
  sight->builtIns.insert(
      sight->builtIns.end(),
      {{"in", "(State) -> bool"}, {"succeeded", "(Command) -> bool"}, {"undone", "(Command) -> bool"}});
}

void Expressions::seeMembers(const ast::Name& name, TypeId subject) {
  Sight* sight = sightAt(name);
  if (sight == nullptr || subject == unknownType) return;
  const model::Type type = workspace_.model.types[subject];
  if (type.kind == TypeKind::Record) {
    for (const model::Field& field : workspace_.model.records[type.record].fields)
      sight->declared.push_back(field.span);
    return;
  }
  for (const Method& method : methodTable()) {
    if (!receives(workspace_, method.receiver, subject)) continue;
    sight->builtIns.push_back({std::string{method.name}, signatureOf(workspace_, method, subject)});
  }
  sight->builtIns.push_back({"toString", "() -> string"});
  const bool changes = setting >= Setting::Statement;
  if (changes && type.kind == TypeKind::Map)
    sight->builtIns.push_back({"remove", "(" + workspace_.nameOf(type.key) + ")"});
  if (!workspace_.isSequence(subject)) return;
  const std::string element = "(" + workspace_.nameOf(type.element) + ")";
  if (changes) sight->builtIns.insert(sight->builtIns.end(), {{"add", element}, {"remove", element}});
  sight->builtIns.insert(sight->builtIns.end(), {{"map", "(x => T) -> list<T>"},
                                                 {"filter", "(x => bool) -> " + workspace_.nameOf(subject)},
                                                 {"any", "(x => bool) -> bool"},
                                                 {"all", "(x => bool) -> bool"},
                                                 {"count", "(x => bool) -> int"}});
}

void Expressions::seeQualified(const ast::Name& name, const std::string& qualifier) {
  Sight* sight = sightAt(name);
  if (sight == nullptr) return;
  sight->library = qualifier;
  if (qualifier != "meta") return;
  sight->builtIns = {{"id", "string"}, {"actor", "string"}, {"time", "timestamp"}, {"headers", "map<string, string>"}};
}

void Expressions::seeLabels(const ast::Expr& record, const ast::Name& name, const Positions& names,
                            const MemberAt& memberAt) {
  Sight* sight = sightAt(name);
  if (sight == nullptr) return;
  for (std::uint32_t position = 0; position < names.size(); ++position) {
    const auto isGiven = [&](const ast::Name& label) {
      return names.contains(label.text) && names.at(label.text) == position;
    };
    if (std::ranges::none_of(record.names, isGiven)) sight->declared.push_back(memberAt(position).span);
  }
}

/// A field of `result` stands for that field of every success reply.
void Expressions::noteSharedField(model::RecordId record, const model::Field& field) {
  if (!undoing || workspace_.model.messages[*undoing].result != record) return;
  for (const MessageId reply : workspace_.model.messages[*undoing].returns) {
    const model::Record& shape = workspace_.model.recordOf(reply);
    workspace_.noteNamesakes(field.span, shape.fields[workspace_.membersOf(shape.type).at(field.name)].span);
  }
}

}  // namespace skald::compiler::semantic
