#include "compiler/semantic/choreographies.hpp"

#include <map>
#include <set>

#include "compiler/semantic/expressions.hpp"
#include "runtime/choreography/declaration.hpp"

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
    if (syntax.reactions.size() > choreography::mostReactions || types_.size() > choreography::mostMessageTypes) {
      workspace_.error(Code::LimitExceeded, syntax.name.span, "`{}` has more than {} reactions or {} messages",
                       syntax.name.text, choreography::mostReactions, choreography::mostMessageTypes);
    }
    return checked;
  }

 private:
  std::vector<model::Use<MessageId>> messages(const std::vector<ast::Name>& names) {
    std::vector<model::Use<MessageId>> found;
    Names<Span> listed;
    for (const ast::Name& name : names) {
      const auto message = declarations_.message(name);
      if (!message) continue;
      if (const auto [first, isNew] = listed.try_emplace(name.text, name.span); !isNew) {
        workspace_.duplicate(name, first->second);
        continue;
      }
      found.push_back({*message, name.span});
      types_.insert(*message);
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
    for (const model::Use<MessageId>& trigger : checked.triggers) {
      const auto [first, isNew] = taken_.try_emplace({checked.participant, trigger.id}, trigger.span);
      if (isNew) continue;
      const std::string line = fmt::format("{} on {}", checked.participant, workspace_.model.messages[trigger.id].name);
      workspace_.duplicate({line, trigger.span}, first->second).help = "join their outcomes with `|` or `&`";
    }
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
  std::set<MessageId> types_;
  std::map<std::pair<std::string, MessageId>, Span> taken_;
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
