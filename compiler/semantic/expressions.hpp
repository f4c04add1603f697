#pragma once

#include <functional>
#include <span>

#include "compiler/semantic/declarations.hpp"
#include "compiler/semantic/narrowing.hpp"
#include "compiler/semantic/saga_scope.hpp"

namespace skald::compiler::semantic {

struct Method;

/// Where an expression stands, which decides what it may read.
enum class Setting : std::uint8_t {
  Constant,
  Route,
  Function,
  Test,
  Condition,  ///< It may be computed any number of times, so it must change nothing.
  Statement,
  Migration,
};

/// Checks the expressions of one body, and keeps its local names.
class Expressions {
 public:
  /// The type that is wanted, if one is. It guides literals; it does not bind.
  using Hint = std::optional<TypeId>;
  struct Member {
    Span span;
    TypeId type;
  };
  using MemberAt = std::function<Member(std::uint32_t)>;

  Expressions(Workspace& workspace, Declarations& declarations, Setting initial, const SagaScope* saga = nullptr)
      : setting{initial}, narrowing{workspace.model}, workspace_{workspace}, declarations_{declarations}, saga_{saga} {}

  ExprId infer(const ast::Expr& expr, Hint hint = {});
  ExprId check(const ast::Expr& expr, TypeId type) { return coerce(infer(expr, type), type); }
  /// The value of something whose type may be written out.
  ExprId checkDeclared(const ast::Expr& expr, const std::optional<ast::TypeName>& type);
  std::optional<Value> fold(const ast::Expr& expr, TypeId type) { return workspace_.fold(check(expr, type)); }
  /// A duration or a count; if it is constant, it must be above zero.
  ExprId checkPositive(const ast::Expr& expr, TypeId type, std::string_view what);
  /// Any value, shown as a string.
  ExprId text(const ast::Expr& expr);
  /// A record literal, whatever name it is written with.
  ExprId record(const ast::Expr& expr, model::RecordId id);
  /// The fields that a record literal gives, as members of `names`.
  std::vector<model::FieldValue> fieldValues(const ast::Expr& expr, const Positions& names, const MemberAt& memberAt);
  std::vector<model::FieldValue> fieldValues(const ast::Expr& expr, model::RecordId id);
  std::optional<std::vector<ExprId>> arguments(const ast::Expr& call, std::span<const LocalId> parameters);
  /// Reports a call whose number of arguments is out of range. `given` leaves out a method's receiver.
  bool countArguments(const ast::Expr& call, std::size_t given, std::size_t least, std::size_t most);

  /// Notes the names in expressions that an error keeps from being checked.
  void explore(std::span<const ast::Expr> exprs);

  /// Converts implicitly, or reports a mismatch.
  ExprId coerce(ExprId expr, TypeId type);
  /// Reports an optional, and gives an invalid expression in its place.
  ExprId requirePresent(ExprId expr);
  /// The expression as it was before a check narrowed it.
  [[nodiscard]] ExprId unnarrowed(ExprId expr) const;
  ExprId arithmetic(model::BinaryOperator op, const ast::Name& symbol, ExprId left, ExprId right);
  /// `0`, `0s`, `""` or an empty collection.
  std::optional<ExprId> zeroOf(TypeId type, Span span);

  template <class Node>
  ExprId add(Span span, TypeId type, Node node) {
    return type == unknownType ? invalid(span) : workspace_.model.exprs.add({span, type, std::move(node)});
  }
  ExprId invalid(Span span) { return workspace_.model.exprs.add({span, unknownType, model::Invalid{}}); }

  LocalId bind(const ast::Name& name, TypeId type);
  std::vector<LocalId> bindParameters(const std::vector<ast::Field>& parameters);
  /// A test's `let`: the name stands for a constant.
  void bindConstant(const ast::Let& let);
  [[nodiscard]] std::optional<LocalId> findLocal(const std::string& name) const;
  [[nodiscard]] std::size_t localCount() const { return bound_.size(); }
  /// Ends the scope of all but the first `count` locals.
  void unbind(std::size_t count);

  Setting setting;
  Narrowing narrowing;
  std::vector<MessageId> requests;  ///< The commands that `request` could stand for.
  bool readsRequest = false;
  std::vector<model::OldField> oldFields;
  std::optional<MessageId> undoing;  ///< The called command, inside the arguments of its undo.

 private:
  [[nodiscard]] TypeId typeOf(ExprId expr) const { return workspace_.typeOf(expr); }

  // expressions.cpp
  ExprId dispatch(const ast::Expr& expr, Hint hint);
  ExprId literal(const ast::Expr& expr, Hint hint);
  ExprId stringLiteral(const ast::Expr& expr, TypeId wanted);
  ExprId collection(const ast::Expr& expr, Hint hint);
  ExprId map(const ast::Expr& expr, Hint hint);
  std::vector<ExprId> elements(const ast::Expr& expr, std::size_t first, std::size_t stride, Hint type);
  ExprId namedRecord(const ast::Expr& expr);
  ExprId enumCase(const ast::Expr& expr);
  ExprId needsType(const ast::Expr& expr, Hint hint);
  void reportNoMember(const ast::Name& name, std::string_view owner, const Positions& names);

  // names.cpp
  ExprId name(const ast::Name& name, Span span);
  ExprId global(const ast::Name& name, Span span);
  ExprId unknownName(const ast::Name& name, Span span);
  [[nodiscard]] bool isVariable(const std::string& name) const;
  /// The name before the dot of a member or method, if it is no variable, as in `meta.id` or `time.addDays`.
  std::optional<std::string> qualifierOf(const ast::Expr& expr);
  ExprId meta(const ast::Expr& expr);
  ExprId oldField(const ast::Expr& expr, Hint hint);
  /// Whether it is an `old.name` whose type only its surroundings can tell.
  bool isUntypedOld(const ast::Expr& expr);
  ExprId request(Span span);
  ExprId result(Span span);
  ExprId query(const ast::Expr& expr);
  ExprId call(const ast::Expr& expr, const ast::Name& name, std::span<const ast::Expr> arguments);
  ExprId callFunction(const ast::Expr& expr, const Declaration& function);
  bool mayReadNow(Span span);
  bool mayReadInstance(Span span);
  ExprId unavailable(Span span, std::string_view why, std::string help = {});

  // conversions.cpp
  std::optional<ExprId> convert(ExprId expr, TypeId type);
  [[nodiscard]] std::optional<TypeId> join(TypeId left, TypeId right);
  /// Infers expressions that should share a type, so that literals follow the others. It does not convert them.
  std::vector<ExprId> inferTogether(const std::vector<const ast::Expr*>& exprs, Hint hint,
                                    const std::function<void(std::size_t)>& prepare = {});
  /// Converts expressions to their common type, and gives it. The unknown type if they have none.
  TypeId unify(std::vector<ExprId>& exprs);
  /// Applies `access` to an optional's content, giving `none` for `none`.
  ExprId ifPresent(ExprId subject, Span span, const std::function<ExprId(ExprId)>& access);
  ExprId toText(ExprId expr);

  // operators.cpp
  ExprId negate(const ast::Expr& expr);
  ExprId binary(const ast::Expr& expr, Hint hint);
  ExprId logical(const ast::Expr& expr);
  ExprId comparison(const ast::Expr& expr);
  ExprId membership(const ast::Expr& expr);
  ExprId orElse(const ast::Expr& expr, Hint hint);
  ExprId conditional(const ast::Expr& expr, Hint hint);
  ExprId badOperands(const ast::Name& symbol, ExprId left, ExprId right);

  // methods.cpp
  ExprId access(const ast::Expr& expr, Hint hint);
  ExprId qualified(const ast::Expr& expr, const std::string& qualifier, Hint hint);
  ExprId apply(const ast::Expr& expr, const Method& method, ExprId receiver, std::span<const ast::Expr> arguments);
  ExprId accessOn(const ast::Expr& expr, ExprId subject, Hint hint);
  ExprId field(const ast::Expr& expr, ExprId subject);
  ExprId index(Span span, ExprId subject, const ast::Expr& position);
  ExprId method(const ast::Expr& expr, ExprId receiver, std::span<const ast::Expr> arguments, Hint hint = {});
  ExprId lambdaMethod(const ast::Expr& expr, ExprId receiver, const ast::Expr& lambda, Hint hint);
  ExprId iterate(Span span, model::Iteration iteration, ExprId receiver, const ast::Expr& lambda, Hint element);
  ExprId unknownMethod(const ast::Expr& expr, ExprId receiver);

  // sight.cpp: each `see` does nothing unless the name is `cursorName`.
  Sight* sightAt(const ast::Name& name);
  void seeValues(const ast::Name& name, Hint hint);
  void seeMembers(const ast::Name& name, TypeId subject);
  void seeQualified(const ast::Name& name, const std::string& qualifier);
  void seeLabels(const ast::Expr& record, const ast::Name& name, const Positions& names, const MemberAt& memberAt);
  void noteSharedField(model::RecordId record, const model::Field& field);

  Workspace& workspace_;
  Declarations& declarations_;
  const SagaScope* saga_;
  Names<std::vector<LocalId>> locals_;
  std::vector<std::string> bound_;
  Names<model::ConstantId> testConstants_;
};

}  // namespace skald::compiler::semantic
