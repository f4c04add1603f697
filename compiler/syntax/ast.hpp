#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/model/model.hpp"
#include "compiler/source/source.hpp"

// A file as it was written, with nothing resolved. Lines with syntax errors are left out.
namespace skald::compiler::ast {

struct Name {
  std::string text;
  Span span;
};

struct TypeName {
  Span span;
  Name name;
  std::vector<TypeName> arguments;
  bool optional = false;
};

enum class ExprKind : std::uint8_t {
  Invalid,
  Literal,        ///< `value`.
  Interpolation,  ///< The `operands` are its pieces.
  Name,           ///< `name`.
  EnumCase,       ///< `name.names[0]`.
  Query,          ///< `name(names)`: `in`, `succeeded` or `undone`.
  List,           ///< `[operands]`.
  Map,            ///< Keys and values alternate in `operands`.
  Record,         ///< `name { names[i]: operands[i] }`.
  Member,         ///< `operands[0].name`.
  Method,         ///< `operands[0].name(other operands)`.
  Call,           ///< `name(operands)`.
  Index,          ///< `operands[0][operands[1]]`.
  Not,
  Negate,
  Binary,  ///< `op`, which is written as `name`.
  Conditional,
  Lambda,  ///< `name => operands[0]`.
};

struct Expr {
  ExprKind kind = ExprKind::Invalid;
  Span span;
  Name name;
  std::vector<Expr> operands;
  std::vector<Name> names;
  Value value;
  model::BinaryOperator op = model::BinaryOperator::Add;
  bool safe = false;  ///< A member, method or index at or after a `?.`.
  std::uint32_t height = 0;
};

struct Statement;
using Block = std::vector<Statement>;

struct Let {
  Name name;
  std::optional<TypeName> type;
  Expr value;
};
struct Assign {
  Expr place;
  Name symbol;
  std::optional<model::BinaryOperator> op;
  Expr value;
};
/// A call of an action or method.
struct Perform {
  Expr expr;
};
struct If {
  Expr condition;
  Block then;
  Block otherwise;
};
struct For {
  Name element;
  Expr collection;
  Block body;
};
/// `publish`, `send` or `reply`, by the kind of message that each takes.
struct Emit {
  model::MessageKind kind;
  Span verb;
  Expr message;
};
struct Call {
  Expr command;
  std::optional<Expr> undo;
  std::optional<Name> retry;
  std::optional<Expr> limit;
};
struct Commit {};
struct Goto {
  Name target;
  std::optional<Expr> because;
};
struct Compensate {
  std::vector<Name> commands;
  bool pendingOnly = false;
  bool parallel = false;
  Name target;
  std::optional<Name> otherwise;
  std::optional<Expr> because;
};
struct Reject {
  Expr reason;
};
struct Statement {
  Span span;
  std::variant<Let, Assign, Perform, If, For, Emit, Call, Commit, Goto, Compensate, Reject> node;
};

/// Visits the statements of a block and of all blocks inside it.
template <class Visit>
void forEachStatement(const Block& block, const Visit& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    if (const auto* loop = std::get_if<For>(&statement.node)) forEachStatement(loop->body, visit);
    if (const auto* choice = std::get_if<If>(&statement.node)) {
      forEachStatement(choice->then, visit);
      forEachStatement(choice->otherwise, visit);
    }
  }
}

/// What all named declarations have.
struct Header {
  Name name;
  std::string doc;
  std::optional<std::string> wireName;
  std::uint64_t digest = 0;  ///< Of its tokens.
};

/// Also a parameter.
struct Field : Header {
  TypeName type;
  std::optional<Expr> defaultValue;
  model::Lookup lookup = model::Lookup::None;
  Span lookupSpan;
};

struct Record : Header {
  std::vector<Field> fields;
};
struct Enum : Header {
  std::vector<Header> cases;
};
struct Constant : Header {
  std::optional<TypeName> type;
  Expr value;
};
struct Function : Header {
  std::vector<Field> parameters;
  std::optional<TypeName> result;
  Expr body;
};
struct Policy : Header {
  std::vector<std::pair<Name, Expr>> settings;
};
struct Answer : Record {
  bool succeeds = false;
  bool declares = false;  ///< It has braces; without them it names a message declared elsewhere.
};
struct Command : Record {
  std::vector<Answer> answers;
  std::optional<Name> retry;
};
struct Service : Header {
  std::vector<Command> commands;
  std::optional<Name> retry;
};

struct Trigger {
  Name message;
  std::optional<Name> binding;
};

enum class ItemKind : std::uint8_t { On, All, Done, Settled, Fault, When, After, At, Every, Defer, Ignore, Reject };
/// Also a `start on`.
struct Item {
  ItemKind kind = ItemKind::On;
  Span span;
  std::string doc;
  std::vector<Trigger> triggers;
  std::optional<Name> fault;       ///< The name that `on fault` binds.
  std::optional<Expr> expression;  ///< The guard, condition or time.
  Block body;
};

struct Deadline : Header {
  bool absolute = false;
  Expr time;
  std::vector<Name> until;
  Block body;
};

struct State : Header {
  model::StateKind kind = model::StateKind::Root;
  Span extent;
  Block entry;
  std::optional<Block> exit;
  std::vector<Item> items;
  std::vector<Deadline> deadlines;
  std::vector<State> children;
  std::optional<std::string> waitForever;
};

struct Correlation {
  Span span;
  Trigger trigger;
  Expr condition;
};
struct MissingRule {
  std::vector<Name> messages;
  model::Missing missing = model::Missing::Defer;
  std::optional<Expr> duration;
};
struct Action : Header {
  std::vector<Field> parameters;
  Block body;
};
struct Invariant {
  Span span;
  std::string text;
  Expr condition;
};
struct Assumption {
  Span span;
  Trigger trigger;
  Expr condition;
};
struct StateMapping {
  Name from;
  Name to;
  bool enter = false;
};
struct Migration {
  Span span;
  std::uint32_t from = 0;
  std::vector<StateMapping> states;
  std::vector<Name> dropped;
  Block body;
};

struct Saga : State {
  std::uint32_t version = 1;
  std::optional<Field> key;
  bool reusableKey = false;
  std::vector<Field> data;
  std::vector<Correlation> correlations;
  std::vector<MissingRule> missingRules;
  std::vector<Item> starts;
  std::vector<Action> actions;
  std::vector<Invariant> invariants;
  std::vector<Assumption> assumptions;
  std::vector<Migration> migrations;
};

// In tests, messages and lists of fields are `Record` expressions.
struct Instance {
  Name saga;
  Expr key;
};
struct GivenMessage {
  Expr message;
  std::optional<Expr> actor;
  std::optional<Expr> answers;
  std::optional<std::uint32_t> pick;
};
struct GivenResult {
  model::CallResult result;
  Expr call;
  std::optional<std::uint32_t> pick;
};
struct Hold {
  Expr pattern;
  bool reply = false;
  std::optional<std::uint32_t> pick;
};
struct ExpectNoFlaw {
  Name flaw;
};
struct MoveClock {
  bool absolute = false;
  Expr time;
};
struct ExpectMessages {
  Expr pattern;
  std::uint32_t count = 1;
  bool deadLetters = false;
};
struct ExpectInstance {
  Instance instance;
  model::ExpectedStatus status = model::ExpectedStatus::Any;
  std::optional<Name> state;
  Expr data;
  std::optional<std::uint32_t> version;
};
struct Operate {
  model::OperatorVerb verb;
  Instance instance;
  std::optional<Name> target;
  Expr data;
};
struct Replay {
  Expr pattern;
};
struct StartOnVersion {
  Name saga;
  std::uint32_t version = 0;
};
struct MigrateInstances {
  Name saga;
  std::optional<Expr> key;
  std::uint32_t version = 0;
};
struct TestStep {
  Span span;
  std::variant<GivenMessage, GivenResult, model::GivenAgain, MoveClock, ExpectMessages, ExpectInstance,
               model::ExpectOutcome, Operate, Replay, StartOnVersion, MigrateInstances, Let, Hold, model::Release,
               ExpectNoFlaw>
      node;
};
struct Test {
  Name name;
  std::vector<TestStep> steps;
};

struct Reaction {
  Span span;
  Name participant;
  bool optional = false;
  std::vector<Name> triggers;
  bool sends = false;
  std::vector<Name> outcomes;
  bool allOutcomes = false;
  std::optional<Expr> within;
};
struct Choreography : Header {
  std::vector<Name> keys;
  std::vector<Name> starts;
  std::vector<Reaction> reactions;
  std::vector<Name> ends;
};

struct Import {
  Name path;  ///< `std.retry`, or the text between the quotes.
  bool standard = false;
};

struct File {
  std::vector<Import> imports;
  std::vector<Record> records;
  std::vector<Enum> enums;
  std::vector<Constant> constants;
  std::vector<Function> functions;
  std::vector<Policy> policies;
  std::vector<Record> events;
  std::vector<Service> services;
  std::vector<Saga> sagas;
  std::vector<Choreography> choreographies;
  std::vector<Test> tests;
  std::vector<Span> lost;  ///< What syntax errors have kept out of the tree.
};

}  // namespace skald::compiler::ast
