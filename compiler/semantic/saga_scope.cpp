#include "compiler/semantic/saga_scope.hpp"

namespace skald::compiler::semantic {

std::optional<StateId> SagaScope::findState(Workspace& workspace, const ast::Name& name) const {
  if (const auto state = states.find(name.text); state != states.end()) {
    workspace.noteMention(name.span, saga.states[state->second].span);
    return state->second;
  }
  Diagnostic& error = workspace.error(Code::UnknownName, name.span, "`{}` has no state `{}`", saga.name, name.text);
  error.help = fmt::format("declare it as `state {0} {{ ... }}`, `success {0}` or `failure {0}`", name.text);
  error.subjects = {saga.span};
  workspace.suggest(error, name, states);
  return std::nullopt;
}

std::optional<model::Use<StateId>> SagaScope::findLeaf(Workspace& workspace, const ast::Name& name) const {
  const std::optional<StateId> state = findState(workspace, name);
  if (!state) return std::nullopt;
  StateId leaf = *state;
  while (!saga.states[leaf].isLeaf()) leaf = saga.states[leaf].children.front();
  if (leaf == *state) return model::Use<StateId>{leaf, name.span};
  Diagnostic& error = workspace.error(Code::BadTarget, name.span, "`{}` holds other states", name.text);
  error.help = fmt::format("name the innermost state to enter, such as `{}`", saga.states[leaf].name);
  error.fix = Edit{name.span, saga.states[leaf].name};
  return std::nullopt;
}

void SagaScope::requireCalled(Workspace& workspace, MessageId command, Span span) const {
  if (hasUnknownMessage || called.contains(command)) return;
  workspace.error(Code::BadReply, span, "`{}` never calls `{}`", saga.name, workspace.model.messages[command].name)
      .help = "name a command that follows `call`, not one that follows `undo` or `send`";
}

}  // namespace skald::compiler::semantic
