#include "compiler/lower/routine_planner.hpp"

#include <concepts>
#include <filesystem>

namespace skald::compiler {

FunctionId RoutinePlanner::add(Routine routine, std::uint32_t loop) {
  const auto parameters = static_cast<std::uint32_t>(routine.parameters.size());
  const FunctionId id = plan_.program.functions.add({.name = routine.name, .parameters = parameters});
  plan_.routines.emplace_back();
  place(routine.span);
  if (const auto* expr = std::get_if<model::ExprId>(&routine.code)) scan(*expr);
  if (const auto* block = std::get_if<const model::Block*>(&routine.code)) scan(**block, routine, loop);
  plan_.routines[id.index] = std::move(routine);
  return id;
}

Place RoutinePlanner::place(Span span) {
  std::vector<std::string>& names = plan_.program.files;
  if (plan_.files.try_emplace(span.file, static_cast<std::uint32_t>(names.size())).second) {
    names.push_back(std::filesystem::path{compilation_.sources[span.file].path()}.filename().string());
  }
  return placeOf(plan_, compilation_.sources, span);
}

void RoutinePlanner::scan(model::ExprId expr) {
  const model::Expr& source = model_.exprs[expr];
  place(source.span);
  for (const model::ExprId operand : operandsOf(source)) scan(operand);
  if (const auto* call = std::get_if<model::CallFunction>(&source.node)) useFunction(call->function);
  if (const auto* test = std::get_if<model::Succeeded>(&source.node)) shapes_.message(test->command);
  if (const auto* test = std::get_if<model::Undone>(&source.node)) shapes_.message(test->command);
  const auto* convert = std::get_if<model::Convert>(&source.node);
  if (convert != nullptr && convert->conversion == model::Conversion::ToText) {
    shapes_.type(model_.exprs[convert->operand].type);
  }
}

void RoutinePlanner::scan(const model::Block& block, Routine& routine, std::uint32_t loop) {
  for (const model::Statement& statement : block) scan(statement, routine, loop);
}

void RoutinePlanner::scan(const model::Statement& statement, Routine& routine, std::uint32_t loop) {
  for (const model::ExprId expr : expressionsOf(statement)) scan(expr);
  std::visit(
      [&]<class Node>(const Node& node) {
        if constexpr (std::derived_from<Node, model::Outgoing>) {
          shapes_.message(node.message);
        } else if constexpr (std::same_as<Node, model::If>) {
          scan(node.then, routine, loop);
          scan(node.otherwise, routine, loop);
        } else if constexpr (std::same_as<Node, model::For>) {
          scan(node.body, routine, loop != 0 ? loop : ++loops_);
        } else if constexpr (std::same_as<Node, model::RunAction>) {
          routine.actions.emplace(&node, useAction(node.action, loop));
        } else if constexpr (std::same_as<Node, model::Call>) {
          routine.sites.emplace(&node, addSite(node.site, loop));
        } else if constexpr (std::same_as<Node, model::Goto>) {
          plan_.jumps.emplace(&node, static_cast<std::uint32_t>(plan_.jumps.size()));
        } else if constexpr (std::same_as<Node, model::Compensate>) {
          useRollback(node, statement.span);
        }
      },
      statement.node);
}

void RoutinePlanner::useFunction(model::FunctionId source) {
  if (plan_.functions.contains(source)) return;
  const model::Function& function = model_.functions[source];
  std::vector<Parameter> parameters{function.parameters.begin(), function.parameters.end()};
  if (inspector_.readsNow(function.body)) parameters.emplace_back(model::ContextValue::Now);
  plan_.functions.emplace(source, add({"fn " + function.name, function.span, std::move(parameters), function.body}));
}

FunctionId RoutinePlanner::useAction(model::ActionId source, std::uint32_t loop) {
  const std::pair use{source, inspector_.makesCalls(source) ? loop : 0};
  if (const auto known = actions_.find(use); known != actions_.end()) return known->second;
  const model::Action& action = plan_.saga->actions[source];
  std::vector<Parameter> parameters{action.parameters.begin(), action.parameters.end()};
  const FunctionId id = add({"action " + action.name, action.span, std::move(parameters), &action.body}, use.second);
  actions_.emplace(use, id);
  return id;
}

SiteId RoutinePlanner::addSite(model::CallSiteId source, std::uint32_t loop) {
  const model::CallSite& call = plan_.saga->callSites[source];
  CallSite site{.command = shapes_.message(call.command.message),
                .policy = shapes_.policy(call.retry),
                .loop = loop,
                .place = place(call.span)};
  scan(call.command.value);
  if (call.undo) site.undo = useUndo(source);
  if (call.limit) scan(*call.limit);
  plan_.siteSources.push_back(source);
  return plan_.program.sites.add(site);
}

Undo RoutinePlanner::useUndo(model::CallSiteId source) {
  if (const auto known = undos_.find(source); known != undos_.end()) return known->second;
  const model::CallSite& call = plan_.saga->callSites[source];
  const MessageId command = shapes_.message(call.undo->message);
  scan(call.undo->value);
  plan_.undos.emplace(source, planUndo(model_, inspector_, call));
  const FunctionId build = add({"undo " + model_.messages[call.undo->message].name, call.undo->span,
                                std::vector<Parameter>(3), Routine::BuildUndo{source}});
  return undos_[source] = {command, build, shapes_.policy(call.undoRetry)};
}

void RoutinePlanner::useRollback(const model::Compensate& source, Span span) {
  if (plan_.rollbacks.contains(&source)) return;
  Rollback rollback{.pendingOnly = source.pendingOnly,
                    .parallel = source.parallel,
                    .target = runtimeId(source.target.id),
                    .place = place(span)};
  for (const auto& command : source.commands) rollback.only.push_back(shapes_.message(command.id));
  if (source.otherwise) rollback.otherwise = runtimeId(source.otherwise->id);
  plan_.rollbacks.emplace(&source, plan_.program.rollbacks.add(std::move(rollback)));
}

}  // namespace skald::compiler
