#include "compiler/syntax/syntax_errors.hpp"

#include <fmt/format.h>

#include <span>

#include "compiler/diagnostics/wording.hpp"
#include "compiler/source/unicode.hpp"

namespace skald::compiler::syntax {
namespace {

using antlr4::misc::IntervalSet;

struct Form {
  std::string_view word;
  std::string_view example;
};

constexpr std::array forms = std::to_array<Form>({
    {"action", "action award(carrier: string) { ... }"},
    {"advance", "advance 5m"},
    {"after", "after 30s { ... }"},
    {"assume", "assume OrderPlaced order: order.total > 0"},
    {"at", "at dueDate { ... }"},
    {"call", "call Charge { orderId } undo Refund { orderId } retry retry.patient limit 10"},
    {"command", "command Charge { amount: decimal } returns Charged { } rejects Declined { }"},
    {"compensate", "compensate to Cancelled else Review because \"...\""},
    {"const", "const most = 500"},
    {"correlate", "correlate ParcelScanned e by tracking == e.code"},
    {"data", "data { total: decimal, attempts: int = 0 }"},
    {"deadline", "deadline Delivery in 3d until Delivered { ... }"},
    {"defer", "defer ParcelScanned scan if scan.sequence > next"},
    {"enum", "enum Tier { Basic, Gold }"},
    {"event", "event OrderPlaced { orderId: string }"},
    {"every", "every 1d { ... }"},
    {"expect", "expect Charge { amount: 5 }` or `expect Order(\"o-1\") in Paid"},
    {"failure", "failure Cancelled { ... }"},
    {"fn", "fn vat(net: decimal) -> decimal = net * 0.2"},
    {"for", "for line in lines { ... }"},
    {"given", "given OrderPlaced { orderId: \"o-1\" }` or `given ok Refund"},
    {"goto", "goto Paying because \"...\""},
    {"if", "if total > 100 { ... } else { ... }"},
    {"import", "import \"contracts.saga\"` or `import std.retry"},
    {"invariant", "invariant \"what must hold\": total >= 0"},
    {"key", "key orderId: string"},
    {"let", "let net = total - vat"},
    {"manual", "manual state Review { ... }"},
    {"migrate", "migrate from 1 { Charging -> Paying  note = old.comment }"},
    {"missing", "missing ParcelScanned defer 1h`, or with `ignore` or `reject"},
    {"on", "on OrderPlaced order if order.total > 0 { ... }"},
    {"operator", "operator retry Order(\"o-1\")"},
    {"policy", "policy careful { immediate 2, delayed 3, backoff 10s }"},
    {"publish", "publish OrderShipped { orderId }"},
    {"reject", "reject \"the reason\"` in a handler, and in a state like `reject CancelRequested"},
    {"reply", "reply Accepted { orderId }"},
    {"saga", "saga Order version 1 { ... }"},
    {"send", "send Notify { orderId }"},
    {"service", "service payments { command Charge { amount: decimal } }"},
    {"start", "start on OrderPlaced order { goto Paying }"},
    {"state", "state Paying { ... }"},
    {"success", "success Completed { ... }"},
    {"test", "test \"what it shows\" { ... }"},
    {"type", "type Line { sku: string, quantity: int = 1 }"},
    {"wait", "wait forever \"why this state needs no timeout\""},
    {"when", "when paid >= total { goto Paid }"},
});

bool expects(const IntervalSet& expected, std::size_t type) { return expected.contains(type); }
bool isReserved(std::size_t type) { return type >= Grammar::BECAUSE && type <= Grammar::TRUE_WORD; }
bool isWord(std::size_t type) { return type >= Grammar::BECAUSE && type < Grammar::UPPER_NAME; }
bool isLowerName(std::size_t type) { return type == Grammar::LOWER_NAME || (isWord(type) && !isReserved(type)); }

/// A word that other languages have, and what to write here.
struct Habit {
  std::string_view word;
  std::string_view advice;
};

constexpr std::string_view entryAdvice = "what runs on entry stands at the top of the state, with no block around it";
constexpr std::string_view timeoutAdvice = "a timeout is written like `after 30s { ... }`";
constexpr std::string_view faultAdvice = "a call that fails for good is handled with `on fault { ... }`";
constexpr std::string_view letAdvice = "a variable is declared like `let net = total - vat`";
constexpr std::string_view clauseAdvice =
    "only a `call` has these clauses, in this order: `undo Refund { orderId } retry retry.patient limit 10`";

constexpr std::array statementHabits = std::to_array<Habit>({
    {"emit", "an event goes out with `publish OrderShipped { orderId }`"},
    {"enter", entryAdvice},
    {"entry", entryAdvice},
    {"limit", clauseAdvice},
    {"retry", clauseAdvice},
    {"return", "a handler ends at its `}`, or early with `goto`, `compensate` or `reject`"},
    {"throw", "a message is refused with `reject \"the reason\"`"},
    {"timeout", timeoutAdvice},
    {"undo", clauseAdvice},
    {"val", letAdvice},
    {"var", letAdvice},
    {"while", "the only loop is `for x in xs { ... }`; to repeat a state, `goto` it again"},
});

/// After `on`.
constexpr std::array triggerHabits = std::to_array<Habit>({
    {"enter", entryAdvice},
    {"entry", entryAdvice},
    {"error", faultAdvice},
    {"exit", "what runs on leaving is written `exit { ... }`, with no `on`"},
    {"failure", faultAdvice},
    {"timeout", timeoutAdvice},
});

constexpr std::array operatorHabits = std::to_array<Habit>({
    {"and", "write `&&` for `and`"},
    {"not", "write `!` for `not`"},
    {"or", "write `||` for `or`"},
});

std::string_view adviceOn(std::span<const Habit> habits, std::string_view word) {
  const auto habit = std::ranges::find(habits, word, &Habit::word);
  return habit == habits.end() ? std::string_view{} : habit->advice;
}

/// For a line that went wrong at `found`. Empty if that is no known slip.
std::string_view adviceOnSlip(const Tokens& tokens, const Token* first, const Token* found) {
  const Token* before = tokens.before(found);
  if (before == nullptr) return {};
  const std::string_view text = tokens.textOf(found);
  const std::string_view previous = tokens.textOf(before);
  for (const std::string_view word : {text, previous}) {
    if (const std::string_view advice = adviceOn(operatorHabits, word); !advice.empty()) return advice;
  }
  if (text == "->" && isLowerName(before->getType()) && tokens.textOf(first) != "fn") {
    return "a function of each element is written like `line => line.price`";
  }
  if (before != first) return {};
  if (text == "+" || text == "-") return "to count up or down, write `+= 1` or `-= 1`";
  const Token* number = tokens.before(first);
  const bool followsNumber = number != nullptr && number->getType() == Grammar::INTEGER && !tokens.startsLine(first);
  if (followsNumber && (previous == "ms" || (previous.size() == 1 && previous.find_first_of("smhd") == 0))) {
    return "a duration has no space in it, as in `30s`";
  }
  return adviceOn(statementHabits, previous);
}

std::string spellingOf(const Tokens& tokens, std::size_t type) {
  const std::string literal{tokens.vocabulary().getLiteralName(type)};
  return literal.empty() ? literal : literal.substr(1, literal.size() - 2);
}

std::string describeToken(const Tokens& tokens, const Token* token) {
  if (token->getType() == Token::EOF) return "the end of the file";
  if (token->getType() == Grammar::OPEN_QUOTE) return "a string";
  return fmt::format("`{}`", tokens.textOf(token));
}

/// Where a whole expression may go on, its operators are left out, as they are never what is missing.
std::string describeExpected(const Tokens& tokens, const IntervalSet& expected) {
  if (expects(expected, Grammar::DURATION)) return "a value";
  const bool anyName = expects(expected, Grammar::LOWER_NAME);
  const bool afterValue = expects(expected, Grammar::STAR) || expects(expected, Grammar::STAR_ASSIGN);
  std::vector<std::string> choices;
  if (expects(expected, Grammar::UPPER_NAME)) choices.emplace_back(anyName ? "a name" : "a capitalised name");
  if (anyName && choices.empty()) choices.emplace_back("a name");
  if (expects(expected, Grammar::INTEGER)) choices.emplace_back("a whole number");
  if (expects(expected, Grammar::OPEN_QUOTE)) choices.emplace_back("a string");
  for (std::size_t type = Grammar::BECAUSE; type <= Grammar::BAR; ++type) {
    const bool continuesValue =
        type > Grammar::COLON || type == Grammar::OPEN_PAREN || type == Grammar::OPEN_BRACKET || type == Grammar::IN;
    if (!expects(expected, type) || (anyName && isWord(type)) || (afterValue && continuesValue) ||
        type == Grammar::AT_SIGN)
      continue;
    const std::string spelling = spellingOf(tokens, type);
    if (!spelling.empty() && type != Grammar::OPEN_QUOTE) choices.push_back(fmt::format("`{}`", spelling));
  }
  return choices.empty() ? "`=` or `(`" : listOf(choices, "or");
}

void suggestWord(Diagnostic& diagnostic, const Tokens& tokens, const Token* written, const IntervalSet& expected) {
  Suggestion suggestion{tokens.textOf(written)};
  for (std::size_t type = Grammar::BECAUSE; isWord(type); ++type) {
    if (expects(expected, type)) suggestion.consider(spellingOf(tokens, type));
  }
  suggestion.offer(diagnostic, tokens.spanOf(written));
}

Diagnostic describeStrayCharacter(const Tokens& tokens, const Token* found) {
  const std::string_view text = tokens.textOf(found);
  Diagnostic diagnostic{.code = Code::Syntax,
                        .span = tokens.spanOf(found),
                        .message = fmt::format("`{}` has no meaning in a saga", text)};
  if (text == ";") {
    diagnostic.help = "remove it: nothing needs to end a statement";
    diagnostic.fix = Edit{diagnostic.span, ""};
  } else if (text == "#") {
    diagnostic.help = "a comment starts with `//`";
  } else if (text == "'" || text == "`" || text == "“" || text == "”" || text == "‘" || text == "’") {
    diagnostic.help = "a string stands between plain double quotes: `\"text\"`";
  }
  return diagnostic;
}

std::optional<Diagnostic> describeWrongName(const Tokens& tokens, const Token* found, const IntervalSet& expected) {
  const bool wantsUpper = expects(expected, Grammar::UPPER_NAME);
  const bool wantsLower = expects(expected, Grammar::LOWER_NAME);
  const std::string_view text = tokens.textOf(found);
  const Span span = tokens.spanOf(found);
  // After a value or a name, a new line more likely lacks its end than the next one has a bad start.
  const std::size_t previous = tokens.before(found)->getType();
  const bool startsEntry = previous == Grammar::OPEN_BRACE || previous == Grammar::COMMA;
  if (wantsUpper == wantsLower || (tokens.startsLine(found) && !startsEntry)) return std::nullopt;
  if (wantsLower && isReserved(found->getType())) {
    return Diagnostic{.code = Code::Syntax,
                      .span = span,
                      .message = fmt::format("`{}` is a reserved word", text),
                      .help = "choose another name; only fields may have this one"};
  }
  if (wantsLower ? found->getType() != Grammar::UPPER_NAME : !isLowerName(found->getType())) {
    return std::nullopt;
  }
  Diagnostic asKeyword{};
  if (wantsUpper) suggestWord(asKeyword, tokens, found, expected);
  return asKeyword.fix ? std::nullopt : std::optional{wrongCase(span, text, wantsUpper)};
}

/// A line whose first word is a name can only be an assignment or a call, so a slip in a keyword ends up here.
Diagnostic describeUnknownWord(const Tokens& tokens, const Token* word) {
  Diagnostic diagnostic{.code = Code::Syntax,
                        .span = tokens.spanOf(word),
                        .message = fmt::format("`{}` starts nothing that can stand here", tokens.textOf(word)),
                        .help = "a name at the start of a statement is followed by `=`, `+=`, `.`, `[` or `(`"};
  Suggestion suggestion{tokens.textOf(word)};
  for (const Form& form : forms) suggestion.consider(form.word);
  for (const std::string_view other : {"commit", "ignore", "exit"}) suggestion.consider(other);
  suggestion.offer(diagnostic, diagnostic.span);
  return diagnostic;
}

Diagnostic describeWrongToken(const Tokens& tokens, const Token* first, const Token* found,
                              const IntervalSet& expected) {
  if (found->getType() == Grammar::STRAY) return describeStrayCharacter(tokens, found);
  if (auto wrongName = found != first ? describeWrongName(tokens, found, expected) : std::nullopt) return *wrongName;
  const Token* previous = found == first ? first : tokens.before(found);
  const auto form = std::ranges::find(forms, tokens.textOf(first), &Form::word);
  if (previous == first && expects(expected, Grammar::STAR_ASSIGN) && isLowerName(first->getType())) {
    if (form == forms.end()) return describeUnknownWord(tokens, first);
    if (!expects(expected, Grammar::UPPER_NAME) && !expects(expected, Grammar::LOWER_NAME) &&
        describeExpected(tokens, expected).starts_with("`=`")) {
      return {.code = Code::Misplaced,
              .span = tokens.spanOf(first),
              .message = fmt::format("`{}` cannot stand here", form->word),
              .help = "check that the braces above it close where you mean them to"};
    }
  }
  Diagnostic diagnostic{.code = Code::Syntax, .span = tokens.spanOf(found)};
  const std::string wanted = describeExpected(tokens, expected);
  if (found != first && (tokens.startsLine(found) || found->getType() == Token::EOF)) {
    diagnostic.span = tokens.spanOf(previous);
    diagnostic.message = fmt::format("expected {} after {}", wanted, describeToken(tokens, previous));
  } else {
    diagnostic.message = fmt::format("expected {}, but found {}", wanted, describeToken(tokens, found));
  }
  if (form != forms.end()) diagnostic.help = fmt::format("it is written like `{}`", form->example);
  if (found->getType() == Grammar::ASSIGN && tokens.textOf(first) != "let" && expects(expected, Grammar::OPEN_BRACE)) {
    diagnostic.help += diagnostic.help.empty() ? "`==` compares" : ", and `==` compares";
  }
  if (previous->getType() == Grammar::UPPER_NAME && expects(expected, Grammar::DOT)) {
    diagnostic.span = tokens.spanOf(previous);
    diagnostic.message = fmt::format("`{}` alone is not a value", tokens.textOf(previous));
    diagnostic.help = "write an enum value as `Tier.Gold`, a record as `Line { ... }` and a state as `in(Paying)`";
  }
  if (found->getType() == Grammar::LOWER_NAME && !expects(expected, Grammar::LOWER_NAME)) {
    suggestWord(diagnostic, tokens, found, expected);
  }
  return diagnostic;
}

}  // namespace

std::string_view contentsOf(std::size_t rule) {
  switch (rule) {
    case Grammar::RuleFile: return "a declaration such as `saga`, `event`, `service`, `type` or `test`";
    case Grammar::RuleServiceBody: return "`command`, `returns`, `rejects`, `retry` or `event`";
    case Grammar::RuleFieldList: return "a field such as `total: decimal`";
    case Grammar::RuleBody: return "a state, handler, timer or statement";
    case Grammar::RuleBlock: return "a statement";
    case Grammar::RuleMigrationBody: return "`Old -> New`, `drop` or an assignment";
    case Grammar::RuleTestBody: return "`given`, `expect`, `advance`, `clock`, `operator` or `let`";
    case Grammar::RuleChoreographyBody: return "`key`, `starts with`, `ends with` or a reaction";
    default: return {};
  }
}

Diagnostic describeStrayLine(const Tokens& tokens, const Token* found, std::size_t rule, const IntervalSet& expected) {
  if (found->getType() == Grammar::STRAY) return describeStrayCharacter(tokens, found);
  if (rule == Grammar::RuleFieldList && found->getType() == Grammar::UPPER_NAME) {
    return wrongCase(tokens.spanOf(found), tokens.textOf(found), false);
  }
  Diagnostic diagnostic{
      .code = Code::Syntax,
      .span = tokens.spanOf(found),
      .message = fmt::format("expected {}, but found {}", contentsOf(rule), describeToken(tokens, found))};
  if (rule == Grammar::RuleFieldList && found->getType() == Grammar::OPEN_BRACKET) {
    diagnostic.help = "a list's type is written like `list<string>`";
  }
  if (found->getType() == Grammar::OPEN_PAREN && tokens.before(found) != nullptr &&
      tokens.before(found)->getType() == Grammar::UPPER_NAME) {
    diagnostic.help = "fields stand in braces, as in `OrderShipped { orderId }`";
  }
  IntervalSet words = expected;
  if (rule == Grammar::RuleServiceBody) words.add(Grammar::RETURNS, Grammar::RETURNS);
  if (rule == Grammar::RuleServiceBody) words.add(Grammar::REJECTS, Grammar::REJECTS);
  if (!expects(expected, Grammar::LOWER_NAME)) suggestWord(diagnostic, tokens, found, words);
  return diagnostic;
}

Diagnostic describeMismatch(const Tokens& tokens, const Token* first, const Token* found, const IntervalSet& expected) {
  const std::string_view text = tokens.textOf(found);
  if (tokens.textOf(first) == "on" && tokens.before(found) == first && !adviceOn(triggerHabits, text).empty()) {
    return {.code = Code::Syntax,
            .span = tokens.spanOf(found),
            .message = fmt::format("there is no `on {}`", text),
            .help = std::string{adviceOn(triggerHabits, text)}};
  }
  Diagnostic diagnostic = describeWrongToken(tokens, first, found, expected);
  const std::string_view advice = adviceOnSlip(tokens, first, found);
  if (diagnostic.code == Code::Syntax && found->getType() != Grammar::STRAY && !advice.empty()) {
    diagnostic.help = advice;
    diagnostic.fix.reset();
  }
  return diagnostic;
}

}  // namespace skald::compiler::syntax
