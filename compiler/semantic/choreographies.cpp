#include "compiler/semantic/choreographies.hpp"

#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {
namespace {

class ChoreographyChecker {
 public:
  ChoreographyChecker(Workspace& workspace, Declarations& declarations)
      : workspace_{workspace}, declarations_{declarations} {}

  model::Choreography check(const ast::Choreography& syntax) {
    const auto demand = [&](bool holds, std::string_view what) {
      if (!holds) workspace_.error(Code::BadChoreography, syntax.name.span, "`{}` needs {}", syntax.name.text, what);
    };
    demand(syntax.keys.size() == 1, "exactly one `key`");
    demand(!syntax.starts.empty(), "a `starts with` line");
    demand(!syntax.ends.empty(), "an `ends with` line");
    model::Choreography checked{declaredBy(syntax), syntax.keys.empty() ? "" : syntax.keys.front().text,
                                messages(syntax.starts)};
    for (const ast::Reaction& one : syntax.reactions) checked.reactions.push_back(reaction(one));
    checked.ends = messages(syntax.ends);
    return checked;
  }

 private:
  std::vector<model::Use<MessageId>> messages(const std::vector<ast::Name>& names) {
    std::vector<model::Use<MessageId>> found;
    for (const ast::Name& name : names) {
      if (const auto message = declarations_.message(name)) found.push_back({*message, name.span});
    }
    return found;
  }

  model::Reaction reaction(const ast::Reaction& syntax) {
    model::Reaction checked{syntax.span,
                            syntax.participant.text,
                            syntax.optional,
                            messages(syntax.triggers),
                            messages(syntax.outcomes),
                            syntax.allOutcomes};
    for (const model::Use<MessageId>& outcome : checked.outcomes) {
      const model::Message& message = workspace_.model.messages[outcome.id];
      if ((message.kind == MessageKind::Command) == syntax.sends) continue;
      workspace_
          .error(Code::WrongMessageKind, outcome.span, "`{}` is {}a command", message.name, syntax.sends ? "not " : "")
          .help = "`sends` is for commands, and `publishes` for the rest";
    }
    if (!syntax.within) return checked;
    Expressions expressions{workspace_, declarations_, Setting::Constant};
    if (const auto time =
            workspace_.fold(expressions.checkPositive(*syntax.within, durationType, "the time allowed"))) {
      checked.within = time->asDuration();
    }
    return checked;
  }

  Workspace& workspace_;
  Declarations& declarations_;
};

}  // namespace

void checkChoreographies(Workspace& workspace, Declarations& declarations, const std::vector<ast::Choreography>& all) {
  Names<Span> declared;
  for (const ast::Choreography& syntax : all) {
    const auto [first, isNew] = declared.try_emplace(syntax.name.text, syntax.name.span);
    if (!isNew) workspace.duplicate(syntax.name, first->second);
    workspace.model.choreographies.push_back(ChoreographyChecker{workspace, declarations}.check(syntax));
  }
}

}  // namespace skald::compiler::semantic
