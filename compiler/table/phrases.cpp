#include "compiler/table/phrases.hpp"

#include <fmt/format.h>

#include <array>

#include "compiler/source/unicode.hpp"

namespace skald::compiler::table {
namespace {

/// Of the string, comment or single byte that `source` starts with.
std::size_t lengthOfPiece(std::string_view source) {
  if (source.starts_with("//")) return std::min(source.find('\n'), source.size());
  if (source.starts_with("/*")) return std::min(source.find("*/", 2), source.size() - 2) + 2;
  if (source.front() != '"') return 1;
  std::size_t end = 1;
  while (end < source.size() && source[end] != '"') end += source[end] == '\\' ? 2 : 1;
  return std::min(end + 1, source.size());
}

std::string onOneLine(std::string_view source) {
  std::string line;
  std::size_t depth = 0;
  bool enclosed = source.starts_with('(');
  while (!source.empty()) {
    const std::string_view piece = source.substr(0, lengthOfPiece(source));
    source.remove_prefix(piece.size());
    const bool blank =
        piece.front() == '/' ? piece.size() > 1 : piece.find_first_not_of(" \t\r\n") == std::string_view::npos;
    // A list that is written over several lines reads as it would on one.
    if (piece == ")" || piece == "]") line.erase(line.find_last_not_of(", ") + 1);
    if (piece == "}" && line.ends_with(", ")) line.erase(line.size() - 2, 1);
    if (!blank) line += piece;
    if (blank && !line.ends_with(' ') && !line.ends_with('(') && !line.ends_with('[')) line += ' ';
    if (piece == "(") ++depth;
    if (piece == ")" && --depth == 0 && !source.empty()) enclosed = false;
  }
  return printable(enclosed && line.ends_with(')') ? line.substr(1, line.size() - 2) : line);
}

}  // namespace

std::string joinParts(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (!text.empty() && !part.empty()) text += separator;
    text += part;
  }
  return text;
}

std::string Phrases::expression(model::ExprId expr) const {
  return onOneLine(textOf(sources_, shape_.model.exprs[expr].span));
}

std::string Phrases::state(model::StateId state) const {
  return state == model::rootState ? "(saga)" : shape_[state].name;
}

std::vector<std::string> Phrases::names(const std::vector<model::MessageId>& messages) const {
  std::vector<std::string> list;
  list.reserve(messages.size());
  for (const model::MessageId message : messages) list.push_back(shape_.nameOf(message));
  return list;
}

std::string Phrases::trigger(const model::Item& item) const {
  if (const auto* timer = std::get_if<model::Timer>(&item.node)) {
    constexpr std::array words{"after ", "at ", "every "};
    return words.at(static_cast<std::size_t>(timer->kind)) + expression(timer->time);
  }
  if (const auto* when = std::get_if<model::When>(&item.node)) return "when " + expression(when->condition);
  if (flow::is<model::OnDone>(item)) return "done";
  if (flow::is<model::OnSettled>(item)) return "settled";
  std::vector<model::MessageId> messages;
  const auto* fault = std::get_if<model::OnFault>(&item.node);
  if (fault != nullptr) {
    for (const auto& command : fault->commands) messages.push_back(command.id);
  }
  for (const model::Trigger& named : model::triggersOf(item)) messages.push_back(named.message);
  const std::string word = fault != nullptr ? "fault" : flow::is<model::OnAll>(item) ? "all" : "";
  return joinParts({word, joinParts(names(messages), ", ")}, " ");
}

std::string Phrases::due(const model::Deadline& deadline) const {
  return (deadline.absolute ? "at " : "in ") + expression(deadline.time);
}

std::string Phrases::rollback(const model::Compensate& move) const {
  std::vector<std::string> commands;
  commands.reserve(move.commands.size());
  for (const auto& command : move.commands) commands.push_back(shape_.nameOf(command.id));
  return joinParts(
      {"compensate", move.parallel ? "parallel" : "", move.pendingOnly ? "pending" : "", joinParts(commands, ", ")},
      " ");
}

std::string Phrases::ending(const model::Statement& statement) const {
  const auto target = flow::targetOf(statement);
  if (!target) return "reject";
  const auto* move = std::get_if<model::Compensate>(&statement.node);
  if (move == nullptr) return "goto " + state(*target);
  return fmt::format("{} to {}{}", rollback(*move), state(*target),
                     move->otherwise ? " else " + state(move->otherwise->id) : "");
}

std::string Phrases::conditionOf(const std::vector<flow::Ending>& endings, std::size_t index) const {
  const flow::Ending& own = endings[index];
  std::vector<std::string> parts;
  for (std::size_t depth = 0; depth < own.tests.size(); ++depth) {
    const flow::Test& test = own.tests[depth];
    // An `else` goes without saying when its `if` has ended the block for sure.
    const auto coversOtherBranch = [&](const flow::Ending& earlier) {
      return !earlier.inLoop && earlier.tests.size() > depth && earlier.tests[depth].condition == test.condition &&
             earlier.tests[depth].holds && earlier.tests.size() == depth + 1;
    };
    if (!test.holds &&
        std::any_of(endings.begin(), endings.begin() + static_cast<std::ptrdiff_t>(index), coversOtherBranch))
      continue;
    const std::string text = expression(test.condition);
    const bool simple = text.find(' ') == std::string::npos;
    const bool binds = test.holds && (own.tests.size() == 1 || text.find("||") == std::string::npos);
    parts.push_back(fmt::format("{}{}", test.holds ? "" : "!", simple || binds ? text : "(" + text + ")"));
  }
  const std::string condition = joinParts(parts, " && ");
  return own.inLoop ? joinParts({condition, "for any element"}, " ") : condition;
}

std::vector<std::string> Phrases::callsIn(const model::Block& block) const {
  std::vector<model::MessageId> commands;
  std::set<model::MessageId> seen;
  for (const model::CallSiteId site : shape_.outlineOf(block).calls) {
    if (seen.insert(shape_.commandOf(site)).second) commands.push_back(shape_.commandOf(site));
  }
  return names(commands);
}

std::string Phrases::outcome(const model::Block& block, std::string_view finish) const {
  const flow::Outline& outline = shape_.outlineOf(block);
  std::vector<std::string> parts;
  if (!outline.calls.empty()) parts.push_back("call " + joinParts(callsIn(block), ", "));
  if (outline.commits) parts.emplace_back("commit");
  for (std::size_t index = 0; index < outline.endings.size(); ++index) {
    const std::string condition = conditionOf(outline.endings, index);
    parts.push_back(joinParts({index == 0 ? "" : "else", condition.empty() ? "" : "if " + condition + ":",
                               ending(*outline.endings[index].statement)},
                              " "));
  }
  if (outline.mayFinish && !finish.empty())
    parts.push_back(fmt::format("{}{}", outline.endings.empty() ? "" : "else ", finish));
  return joinParts(parts, "; ");
}

}  // namespace skald::compiler::table
