#include "tools/lsp/features/expectation.hpp"

#include <fmt/format.h>

#include "compiler/semantic/name_index.hpp"
#include "tools/lsp/features/navigation.hpp"
#include "tools/lsp/features/surroundings.hpp"

namespace skald::lsp {
namespace {

/// What follows one of `words`.
struct Rule {
  std::string_view words;
  Want want;
  std::string_view keywords;
  bool givesFields = false;
};

constexpr std::array rulesAnywhere = std::to_array<Rule>({
    {"saga state success failure type enum event command service choreography policy const fn action let deadline key",
     Want::Nothing},
    {"retry", Want::Policies},
    {"import", Want::Libraries},
});

constexpr std::array rulesInSagas = std::to_array<Rule>({
    {"goto to", Want::Leaves},
    {"compensate", Want::Called, "to,pending,parallel"},
    {"pending parallel", Want::Called, "to"},
    {"until -> enter", Want::States},
    {"on", Want::Triggers, "all,done,settled,fault"},
    {"all defer ignore correlate missing assume", Want::Triggers},
    {"fault", Want::Called},
    {"publish", Want::Events, "", true},
    {"call undo send", Want::Commands, "", true},
    {"reply", Want::Replies, "", true},
    {"start", Want::Nothing, "on"},
    {"manual", Want::Nothing, "state"},
    {"wait", Want::Nothing, "forever"},
    {"migrate", Want::Nothing, "from"},
    {"else", Want::Nothing, "if"},
    {"for", Want::Nothing},
});

constexpr std::array rulesInTests = std::to_array<Rule>({
    {"given", Want::Messages, "ok,transient,permanent,again", true},
    {"ok transient permanent for reply", Want::Commands},
    {"expect", Want::Expected, "no,applied,duplicate,deferred,ignored,rejected,dead letter"},
    {"no", Want::Expected,
     "dead letters,failed step,leftover effect,repeated effect,unanswered caller,lost message,dead end"},
    {"dead", Want::Nothing, "letter,letters,end"},
    {"letter letters replay", Want::Messages},
    {"hold", Want::Messages, "reply"},
    {"operator", Want::Nothing, "retry,skip,pause,resume,terminate,goto,compensate to,set,migrate,replay"},
    {"start retry skip pause resume terminate set migrate", Want::Sagas},
    {"goto to", Want::Leaves},
});

constexpr std::array rulesInServices = std::to_array<Rule>({{"returns rejects", Want::Answers}});
constexpr std::array rulesInChoreographies = std::to_array<Rule>({
    {"on with", Want::Messages},
    {"publishes", Want::Answers},
    {"sends", Want::Commands},
    {"starts ends", Want::Nothing, "with"},
});

/// The keywords that can go on with a line, by its first word.
constexpr std::array continuations = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"call", "undo,retry,limit"},
    {"undo", "retry,limit"},
    {"goto", "because"},
    {"compensate", "to,else,because"},
    {"on start defer ignore reject", "if"},
    {"for", "in"},
    {"correlate", "by"},
    {"missing", "defer,ignore,reject"},
    {"deadline", "in,at,until"},
    {"key", "reusable"},
    {"saga", "version"},
    {"service", "retry"},
    {"command returns rejects", "returns,rejects,retry"},
    {"given", "as,for"},
    {"operator", "to"},
    {"expect", "in,version,running,stuck,compensating,paused"},
});

constexpr std::string_view statementWords = "let,if,else,for,call,publish,send,reply,goto,compensate,commit,reject";

std::string_view wordsStarting(Scope scope) {
  switch (scope) {
    case Scope::File: return "import,type,enum,const,fn,policy,event,service,saga,choreography,test";
    case Scope::Service: return "command,returns,rejects,retry,event";
    case Scope::Policy: return "immediate,delayed,backoff,factor,max,jitter,within";
    case Scope::Choreography: return "key,starts with,ends with,optional";
    case Scope::Test: return "given,expect,advance,clock,operator,start,hold,release,let";
    case Scope::Saga:
      return "key,data,correlate,missing,start on,state,manual state,success,failure,on,when,after,at,every,defer,"
             "ignore,reject,deadline,action,invariant,assume,migrate from,const,fn,type,enum,policy";
    case Scope::State:
      return "on,when,after,at,every,defer,ignore,exit,wait forever,deadline,state,manual state,undo,retry,limit";
    case Scope::Migration: return "drop,let,if,for";
    case Scope::Block: return statementWords;
    default: return {};
  }
}

std::span<const Rule> rulesIn(Scope scope) {
  if (scope >= Scope::Saga) return rulesInSagas;
  if (scope == Scope::Test) return rulesInTests;
  if (scope == Scope::Service) return rulesInServices;
  return scope == Scope::Choreography ? rulesInChoreographies : std::span<const Rule>{};
}

class Expecter {
 public:
  Expecter(const Surroundings& around, Expectation& result) : around_{around}, result_{result} {}

  void decide() {
    const Scope scope = around_.innermost().scope;
    if (scope == Scope::String) {
      want(around_.head() == "import" ? Want::Files : Want::Nothing);
    } else if (around_.back(1) == "." || around_.back(1) == "?.") {
      afterDot();
    } else if (isTypeAt(0)) {
      want(Want::Types);
    } else if (scope >= Scope::Values) {
      inBrackets();
    } else if (around_.startsPhrase()) {
      start(scope);
    } else if (!followSpecialRule(scope) && !follow(rulesIn(scope)) && !follow(rulesAnywhere)) {
      afterValue() ? goOn(scope) : want(Want::Value);
    }
  }

 private:
  void want(Want what, std::string_view keywords = {}) {
    result_.want = what;
    result_.keywords = keywords;
  }

  /// For the lexeme so many before the cursor.
  [[nodiscard]] bool isTypeAt(std::size_t distance) const {
    const auto back = [&](std::size_t more) { return around_.back(distance + more); };
    if (back(1) == "<") return isAmong(back(2), "list set map");
    if (back(1) == ",") return back(3) == "<" && back(4) == "map";
    if (around_.phraseHas("=") || around_.innermost().scope == Scope::Values) return false;
    if (back(1) == "->") return around_.head() == "fn";
    return back(1) == ":" &&
           (around_.list().scope == Scope::Fields || isAmong(around_.head(), "key const let fn action"));
  }

  void afterDot() {
    result_.subject = around_.back(2);
    result_.isMember = true;
    if (around_.isBack(2, LexemeKind::UpperName)) return want(Want::EnumCases);
    if (around_.head() == "import") return want(Want::Libraries);
    if (around_.back(3) == "retry") return want(Want::Policies);
    want(isTypeAt(2) ? Want::Types : Want::Value);
  }

  void inBrackets() {
    if (around_.innermost().scope == Scope::Values) {
      result_.isMember = isAmong(around_.back(1), "{ ,") || afterValue();
    } else if (isAmong(around_.beforeOpener(), "succeeded undone")) {
      return want(Want::Called);
    } else if (around_.beforeOpener() == "in" && isAmong(around_.back(1), "( ,")) {
      return want(Want::States);
    } else if (isAmong(around_.head(), "fn action") && around_.phrase().size() > 2 &&
               around_.phrase()[1].text == around_.beforeOpener() && !around_.phraseHas("=")) {
      return;  // a parameter's name
    }
    want(Want::Value);
  }

  void start(Scope scope) {
    want(scope >= Scope::State ? Want::Statement : Want::Nothing, wordsStarting(scope));
    if (scope == Scope::State) result_.keywords += fmt::format(",{}", statementWords);
  }

  [[nodiscard]] bool afterValue() const {
    if (around_.isBack(1, LexemeKind::Symbol)) return isAmong(around_.back(1), ") ] } \"");
    return !isAmong(around_.back(1), "if in when after at every because limit reject by as advance clock within");
  }

  void goOn(Scope scope) {
    if (scope == Scope::Fields) return want(Want::Nothing, around_.phraseHas(":") ? "unique,indexed" : "");
    if (scope == Scope::Choreography) return want(Want::Nothing, "on,publishes,sends,within");
    // Several statements may share a line.
    if (scope == Scope::Block && !isAmong(around_.head(), "if for")) start(scope);
    if (scope == Scope::Test && around_.head() == "start") return want(Want::Nothing, "version");
    for (const auto& [heads, keywords] : continuations) {
      if (isAmong(around_.head(), heads)) result_.keywords += fmt::format(",{}", keywords);
    }
  }

  /// The word before the list of names that the cursor continues, else the previous one.
  [[nodiscard]] std::string_view governor() const {
    std::size_t distance = 1;
    while (isAmong(around_.back(distance), ", | &")) {
      const std::size_t name = distance + (around_.isBack(distance + 1, LexemeKind::UpperName) ? 1 : 2);
      if (!around_.isBack(name, LexemeKind::UpperName)) break;
      distance = name + 1;
    }
    return around_.back(distance);
  }

  bool follow(std::span<const Rule> rules) {
    if (around_.back(2) == ".") return false;
    const auto rule = std::ranges::find_if(rules, [&](const Rule& one) { return isAmong(governor(), one.words); });
    if (rule == rules.end()) return false;
    want(rule->want, around_.back(1) == governor() && around_.back(2) != "start" ? rule->keywords : "");
    result_.givesFields = rule->givesFields && !around_.isFollowedBy("{");
    return true;
  }

  /// Where the previous word alone does not tell.
  bool followSpecialRule(Scope scope) {
    const bool inTest = scope == Scope::Test;
    if (around_.back(1) == "else" && around_.back(3) == "to") {
      want(Want::Leaves);
    } else if (governor() == "reject" && (scope == Scope::Saga || scope == Scope::State)) {
      want(Want::Triggers);
    } else if (inTest && around_.back(1) == "in" && around_.back(2) != "in" && around_.head() == "expect") {
      want(Want::States);
      result_.subject = around_.phrase()[1].text;
    } else if (inTest && around_.back(2) == "expect" && around_.isBack(1, LexemeKind::Number)) {
      want(Want::Messages, "dead letters");
    } else if (inTest && isAmong(around_.back(2), "goto to") && around_.isBack(1, LexemeKind::UpperName)) {
      want(Want::Sagas);
    } else {
      return false;
    }
    return true;
  }

  const Surroundings& around_;
  Expectation& result_;
};

}  // namespace

Expectation expectationAt(const SourceFile& file, Span cursor) {
  constexpr std::size_t lookAhead = 4096;
  Expectation result{wordAt(file, cursor)};
  const std::string_view before = std::string_view{file.text()}.substr(0, result.word.begin);
  const std::string_view after = std::string_view{file.text()}.substr(result.word.end);
  const std::string marked =
      fmt::format("{}{}{}", before, compiler::semantic::cursorName, after.substr(0, after.find('\n', lookAhead)));
  std::vector<Lexeme> lexemes = compiler::lex(marked);
  std::erase_if(lexemes, [](const Lexeme& lexeme) { return lexeme.kind == LexemeKind::Comment; });
  const auto own = std::ranges::upper_bound(lexemes, result.word.begin, {}, &Lexeme::end);
  const bool inNumber =
      result.word.begin < cursor.begin && std::isdigit(static_cast<unsigned char>(file.text()[before.size()])) != 0;
  if (own == lexemes.end() || own->begin > result.word.begin || inNumber) return result;
  const Surroundings around{lexemes, static_cast<std::size_t>(own - lexemes.begin())};
  Expecter{around, result}.decide();
  result.inMigration = around.isInside(Scope::Migration);
  result.hasArguments = around.isFollowedBy("(");
  if (result.want == Want::Files) {
    const std::size_t rest = std::min(after.find_first_of("\"\r\n"), after.size());
    result.word = {cursor.file, lexemes[around.innermost().opener].end(),
                   result.word.end + static_cast<std::uint32_t>(rest)};
  } else if (result.want == Want::Statement || result.want == Want::Value) {
    result.probe = fmt::format("{}{}{}{}", before, compiler::semantic::cursorName,
                               result.want == Want::Statement ? " = 0 " : around.missingEnd(), after);
  }
  return result;
}

}  // namespace skald::lsp
