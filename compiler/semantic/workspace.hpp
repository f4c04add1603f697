#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/diagnostics/wording.hpp"
#include "compiler/model/model.hpp"
#include "compiler/semantic/echoes.hpp"
#include "compiler/semantic/name_index.hpp"
#include "compiler/syntax/ast.hpp"

namespace skald::compiler::semantic {

using model::ExprId;
using model::LocalId;
using model::MessageId;
using model::MessageKind;
using model::SlotId;
using model::StateId;
using model::TypeId;
using model::TypeKind;

inline constexpr TypeId unknownType = model::scalarType(TypeKind::Unknown);
inline constexpr TypeId boolType = model::scalarType(TypeKind::Bool);
inline constexpr TypeId intType = model::scalarType(TypeKind::Int);
inline constexpr TypeId decimalType = model::scalarType(TypeKind::Decimal);
inline constexpr TypeId stringType = model::scalarType(TypeKind::String);
inline constexpr TypeId uuidType = model::scalarType(TypeKind::Uuid);
inline constexpr TypeId timestampType = model::scalarType(TypeKind::Timestamp);
inline constexpr TypeId durationType = model::scalarType(TypeKind::Duration);
inline constexpr TypeId jsonType = model::scalarType(TypeKind::Json);

/// Of types inside types, of functions calling functions, and of actions running actions.
inline constexpr std::uint32_t maxDeclarationDepth = 30;

template <class Meaning>
using Names = std::unordered_map<std::string, Meaning>;
using Positions = Names<std::uint32_t>;

[[nodiscard]] inline model::Declared declaredBy(const ast::Header& header) {
  return {header.name.text, header.name.span, header.doc};
}

/// What every part of the checker shares: the growing model, its types and the errors.
class Workspace {
 public:
  Workspace(model::Model& target, const Sources& files, Diagnostics& diagnostics);

  /// The result is valid until the next error.
  template <class... Arguments>
  Diagnostic& error(Code code, Span span, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return report({.code = code, .span = span, .message = fmt::format(format, std::forward<Arguments>(arguments)...)});
  }
  Diagnostic& report(Diagnostic diagnostic);
  Diagnostic& duplicate(const ast::Name& name, Span first);
  /// Offers the key of `known` that is closest to what was written.
  template <class Meaning>
  void suggest(Diagnostic& diagnostic, const ast::Name& written, const Names<Meaning>& known) {
    Suggestion suggestion{written.text};
    consider(suggestion, known);
    suggestion.offer(diagnostic, written.span);
  }
  template <class Meaning>
  void consider(Suggestion& suggestion, const Names<Meaning>& known) {
    considered_ += known.size();
    if (considered_ > maxConsidered) return;
    for (const auto& [name, meaning] : known) suggestion.consider(name);
  }
  void noteMention(Span span, Span target, bool isLabel = false) const {
    if (names != nullptr) names->mentions.push_back({span, target, isLabel});
  }
  void noteNamesakes(Span one, Span other) const {
    if (names != nullptr && one != other) names->namesakes.emplace_back(one, other);
  }
  /// Checks what needs no checking, so that its names are noted. Its errors are dropped.
  template <class Check>
  void forIndexOnly(const Check& check) {
    if (names == nullptr || muted_ == maxMuted) return;
    ++muted_;
    check();
    --muted_;
  }
  /// The source, or `...` if it is too long to quote.
  [[nodiscard]] std::string quote(Span span) const;

  // A type with an unknown part is unknown.
  TypeId intern(const model::Type& type);
  TypeId optionalOf(TypeId type);
  TypeId listOf(TypeId element) { return intern({.kind = TypeKind::List, .element = element}); }
  TypeId setOf(TypeId element) { return intern({.kind = TypeKind::Set, .element = element}); }
  TypeId mapOf(TypeId key, TypeId value);
  [[nodiscard]] TypeKind kindOf(TypeId type) const { return model.types[type].kind; }
  [[nodiscard]] TypeId elementOf(TypeId type) const { return model.types[type].element; }
  [[nodiscard]] bool isOptional(TypeId type) const { return kindOf(type) == TypeKind::Optional; }
  [[nodiscard]] bool isSequence(TypeId type) const;
  /// A scalar other than `json`, or an enum.
  [[nodiscard]] bool canBeKey(TypeId type) const;
  /// The type without its `?`.
  [[nodiscard]] TypeId contentOf(TypeId type) const { return isOptional(type) ? elementOf(type) : type; }
  [[nodiscard]] TypeId typeOf(ExprId expr) const { return model.exprs[expr].type; }
  [[nodiscard]] Span spanOf(ExprId expr) const { return model.exprs[expr].span; }
  [[nodiscard]] std::string nameOf(TypeId type) const { return model.nameOf(type); }
  /// Reports a type that nests too deeply, and gives the unknown type in its place.
  TypeId bounded(TypeId type, Span span);

  model::RecordId addRecord(model::Declared declared);
  void addField(model::RecordId record, model::Field field);
  /// The fields of a record type or the cases of an enum type, by name.
  [[nodiscard]] Positions& membersOf(TypeId type) { return members_[type]; }

  /// Computes a constant, or reports why that is impossible.
  std::optional<Value> fold(ExprId expr);
  /// Computes an expression if it happens to be constant.
  std::optional<Value> tryFold(ExprId expr);

  /// One level of the checker's own recursion, which follows names into their declarations.
  class Descent {
   public:
    Descent(Workspace& workspace, Span span);
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth_; }
    /// If so, it is reported.
    [[nodiscard]] bool tooDeep() const { return depth_ > maxDescent; }

   private:
    std::uint32_t& depth_;
  };

  model::Model& model;
  const Sources& sources;
  Echoes echoes{sources};
  NameIndex* names = nullptr;  ///< Set for editors.

 private:
  static constexpr std::size_t maxErrors = 200;
  static constexpr std::size_t maxConsidered = 50'000;  ///< Candidates for suggestions, in one run.
  static constexpr std::uint32_t maxMuted = 3;          ///< Each level of `forIndexOnly` may double the work.
  static constexpr std::uint32_t maxDescent = 450;

  Diagnostics& diagnostics_;
  Diagnostic dropped_{};
  std::size_t errors_ = 0;
  std::uint32_t muted_ = 0;
  std::size_t considered_ = 0;
  std::size_t foldingEffort_ = 0;
  bool foldingStopped_ = false;
  std::uint32_t descent_ = 0;
  std::map<model::Type, TypeId> typeIds_;
  std::vector<std::uint32_t> typeDepths_;
  std::map<TypeId, Positions> members_;
};

}  // namespace skald::compiler::semantic
