#include "compiler/cpp/statement_writer.hpp"

#include <fmt/format.h>

namespace skald::compiler::cpp {

void StatementWriter::block(const model::Block& statements) {
  for (const model::Statement& statement : statements) {
    line_ = expressions_.lineOf(statement.span);
    std::visit([this](const auto& node) { this->write(node); }, statement.node);
  }
}

Lines StatementWriter::nested(const model::Block& statements) {
  Lines lines;
  StatementWriter{saga_, routine_, expressions_, lines}.block(statements);
  return lines;
}

void StatementWriter::run(std::string_view head, std::vector<Code> operands, std::string_view tail) {
  use(*lines_, "", expressions_.composer.call(head, std::move(operands), tail, Form::Boxed, line_), ";", line_);
}

std::string StatementWriter::variableFor(model::ExprId expr) {
  Code variable = expressions_.composer.stored(expressions_.boxed(expr), line_);
  append(*lines_, std::move(variable.before));
  return variable.text;
}

void StatementWriter::write(const model::Let& node) {
  Code value = expressions_.write(node.value);
  const Code& local = expressions_.declare(node.local, value.mayBeUnassigned);
  use(*lines_, fmt::format("{} {} = ", typeOf(local.form), local.text), convert(std::move(value), local.form), ";",
      line_);
}

StatementWriter::Path StatementWriter::resolve(model::ExprId place) {
  const model::Expr& expr = model_.exprs[place];
  if (const auto* unwrap = std::get_if<model::Convert>(&expr.node)) return resolve(unwrap->operand);
  if (const auto* field = std::get_if<model::ReadField>(&expr.node)) {
    Path path = resolve(field->record);
    path.accesses.push_back({true, fieldNumber(model_, *field)});
    return path;
  }
  if (const auto* index = std::get_if<model::Index>(&expr.node)) {
    Path path = resolve(index->collection);
    path.accesses.push_back({false, variableFor(index->index)});
    return path;
  }
  return {place};
}

void StatementWriter::store(const std::string& whole, const Access& access, const std::string& part) {
  add(fmt::format("{}.{}({}, {});", whole, access.isField ? "setField" : "put", access.where, part));
}

// The place is empty meanwhile, so every operand must be in a variable.
void StatementWriter::change(const Path& path, const std::function<void(const std::string&)>& apply) {
  const auto* slot = std::get_if<model::ReadSlot>(&model_.exprs[path.root].node);
  std::vector<std::string> parts{slot != nullptr ? fmt::format("saga.editSlot({})", saga_.of(slot->slot))
                                                 : expressions_.write(path.root).text};
  for (const Access& access : path.accesses) {
    const std::string part = expressions_.composer.temporary();
    add(fmt::format("Value {} = take{}({}, {});", part, access.isField ? "Field" : "Item", parts.back(), access.where));
    parts.push_back(part);
  }
  apply(parts.back());
  for (std::size_t depth = path.accesses.size(); depth > 0; --depth) {
    store(parts[depth - 1], path.accesses[depth - 1], fmt::format("std::move({})", parts[depth]));
  }
}

void StatementWriter::write(const model::Assign& node) {
  Path path = resolve(node.place);
  if (path.accesses.empty()) return assignWhole(node, path.root);
  const std::string value = variableFor(node.value);
  if (node.op) {
    return change(path, [&](const std::string& held) {
      use(*lines_, held + " = ", expressions_.arithmetic(*node.op, {held}, {value}, Form::Boxed, line_), ";", line_);
    });
  }
  const Access last = path.accesses.back();
  path.accesses.pop_back();
  change(path, [&](const std::string& whole) { store(whole, last, value); });
}

void StatementWriter::assignWhole(const model::Assign& node, model::ExprId root) {
  Code value = expressions_.write(node.value);
  const Code variable = expressions_.write(root);
  if (node.op) {
    const Form held = expressions_.formOf(model_.exprs[node.place].type);
    const Form form = held == expressions_.formOf(model_.exprs[node.value].type) ? held : Form::Boxed;
    value = expressions_.arithmetic(*node.op, variable, std::move(value), form, line_);
  }
  value = convert(std::move(value), variable.form);
  if (const auto* slot = std::get_if<model::ReadSlot>(&model_.exprs[root].node)) {
    return run(fmt::format("set(saga, {}, ", saga_.of(slot->slot)), {value});
  }
  use(*lines_, variable.text + " = ", std::move(value), ";", line_);
}

void StatementWriter::write(const model::Mutate& node) {
  const Path path = resolve(node.place);
  const bool adds = node.mutation == model::Mutation::Add;
  const Code item =
      adds && path.accesses.empty() ? expressions_.boxed(node.argument) : Code{variableFor(node.argument)};
  change(path, [&](const std::string& items) {
    run(adds ? items + ".add(" : fmt::format("removeItem(saga, {}, ", items), {item});
  });
}

void StatementWriter::write(const model::If& node) {
  use(*lines_, "if (", expressions_.write(node.condition, Form::Bool), ") {", line_);
  append(*lines_, nested(node.then));
  Lines otherwise = nested(node.otherwise);
  if (node.otherwise.size() == 1 && std::holds_alternative<model::If>(node.otherwise.front().node) &&
      otherwise.front().text.starts_with("if (")) {
    otherwise.front().text.insert(0, "} else ");
    return append(*lines_, std::move(otherwise));
  }
  if (!otherwise.empty()) lines_->push_back({"} else {"});
  append(*lines_, std::move(otherwise));
  lines_->push_back({"}"});
}

void StatementWriter::write(const model::For& node) {
  append(*lines_,
         expressions_.loop(node.element, node.collection, line_, [&](const Code&) { return nested(node.body); }));
}

void StatementWriter::write(const model::RunAction& node) {
  use(*lines_, "", expressions_.invoke(routine_.actions.at(&node), node.arguments, Form::Boxed, line_), ";", line_);
  lines_->push_back({"if (saga.handlerEnded()) return;", line_});
}

void StatementWriter::outgoing(std::string_view verb, const model::Outgoing& node) {
  run(fmt::format("saga.{}({}, ", verb, saga_.of(node.message)), {expressions_.boxed(node.value)});
}

void StatementWriter::write(const model::Call& node) {
  const model::CallSite& site = saga_.plan.saga->callSites[node.site];
  const Code command = expressions_.boxed(site.command.value);
  const Code captured = captures(site.undo ? saga_.plan.undos.at(node.site) : UndoPlan{});
  const Code limit = site.limit ? expressions_.boxed(*site.limit) : expressions_.literal({}, {});
  run(fmt::format("saga.call(SiteId{{{}}}, ", routine_.sites.at(&node).index), {command, captured, limit});
}

Code StatementWriter::captures(const UndoPlan& undo) {
  std::vector<Code> values = expressions_.boxed(undo.captures);
  if (undo.capturesNow) values.push_back(expressions_.now(line_));
  if (values.empty()) return expressions_.literal({}, {});
  return values.size() == 1 ? values.front() : expressions_.record(std::move(values), line_, "captures");
}

void StatementWriter::end(const std::string& head, const std::optional<model::ExprId>& because, std::string_view tail) {
  run(head, {because ? expressions_.boxed(*because) : expressions_.literal({}, {})}, tail);
  lines_->push_back({"return saga.endHandler();", line_});
}

void StatementWriter::write(const model::Goto& node) {
  end(fmt::format("saga.goTo({}, ", saga_.of(node.target.id)), node.because,
      fmt::format(", {})", saga_.plan.jumps.at(&node)));
}

void StatementWriter::write(const model::Compensate& node) {
  end(fmt::format("saga.compensate(RollbackId{{{}}} /* to {} */, ", saga_.plan.rollbacks.at(&node).index,
                  saga_.of(node.target.id)),
      node.because);
}

}  // namespace skald::compiler::cpp
