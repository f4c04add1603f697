#pragma once

#include <array>
#include <deque>
#include <set>

#include "compiler/semantic/check.hpp"
#include "compiler/semantic/workspace.hpp"

namespace skald::compiler::semantic {

enum class DeclarationKind : std::uint8_t { Record, Enum, Message, Constant, Function, Policy, Service, Saga };

/// Kinds of names that do not clash, because the place of a name tells which is meant.
enum class Space : std::uint8_t { Types, Values, Policies, Sagas };

struct Declaration {
  enum class Progress : std::uint8_t { Pending, Underway, Done };

  DeclarationKind kind;
  const ast::Header* syntax;
  std::uint32_t row = 0;  ///< In the model's table for its kind.
  Progress progress = Progress::Pending;
  std::set<std::uint64_t> uses;  ///< The hashes of what it has used so far.
  std::uint64_t hash = 0;        ///< Of its tokens and of all that it uses.
  std::uint64_t links =
      0;  ///< The same for a command with its service, policy and answers, which may contain the command.
  std::uint32_t callDepth = 0;  ///< Of a function.
  bool readsNow = false;        ///< Of a function, also through others.
};

/// The top-level names of every file. A declaration is checked when it is first used, so their order is free.
/// Files come one after another, each after its imports.
class Declarations {
 public:
  explicit Declarations(Workspace& workspace) : workspace_{workspace} {}

  /// Makes `unit` the file in which names are looked up, and checks all its declarations up to the sagas.
  void enter(const Unit& unit);
  [[nodiscard]] bool inStandardLibrary() const { return !unit_->library.empty(); }
  /// The current file, then all that it imports, nearest first.
  [[nodiscard]] std::vector<FileId> visibleFiles() const;

  /// The checked declaration, which from now on counts as used by the current one. Null if there is none.
  /// A declaration that turns out to need itself is reported and comes back `Underway`.
  const Declaration* find(Space space, const ast::Name& name);
  /// Like `find`, but reports a name that is not declared. `what` is, for instance, "type".
  const Declaration* need(Space space, const ast::Name& name, std::string_view what);
  /// For a name that `find` does not know. `suggestion` may already hold local names.
  Diagnostic& reportUnknown(Space space, const ast::Name& name, std::string_view what, Suggestion suggestion);
  [[nodiscard]] bool importsLibrary(const std::string& name) const;

  TypeId type(const ast::TypeName& syntax);
  /// Reports a type that cannot be a map's key, and gives the unknown type in its place.
  TypeId requireMapKey(TypeId type, Span span);
  std::optional<MessageId> message(const ast::Name& name);
  std::optional<MessageId> message(const ast::Name& name, MessageKind kind, std::string_view usedBy);
  /// `retry.standard` if the name is wrong.
  model::PolicyId policy(const ast::Name& name);
  /// What a command retries with when its call names no policy. `fallback` is a policy of `std.retry`.
  model::PolicyId policyFor(std::optional<MessageId> command, const std::string& fallback);
  /// The type and default of a field in a record or in a saga's data.
  model::Field field(const ast::Field& syntax);

  /// Makes a saga the current declaration, until `endSaga` names its row and sets its fingerprint.
  void beginSaga(const ast::Saga& syntax);
  void endSaga(model::SagaId id);

  /// Makes names mean what they do in this file, where it declares or imports them. For tests of one version.
  void prefer(std::optional<FileId> file);

  /// The declaration that is being checked, or null.
  [[nodiscard]] Declaration* current() const { return current_; }

 private:
  struct Scope {
    std::string library;
    std::array<Names<Declaration*>, 4> spaces;
    std::vector<FileId> imports;
  };
  struct Visible {
    FileId file;
    std::uint32_t distance;
  };

  // scopes.cpp
  void open(const Unit& unit);
  Names<Declaration*>& namesIn(FileId file, Space space) {
    return scopes_[file].spaces[static_cast<std::size_t>(space)];
  }
  [[nodiscard]] std::vector<Visible> visibleFrom(FileId file);
  Declaration* lookUp(Space space, const ast::Name& name);
  Declaration* lookUp(Space space, const ast::Name& name, const std::vector<Visible>& files);
  void declare(DeclarationKind kind, Space space, const ast::Header& syntax, std::uint32_t row);
  void use(Declaration& declaration, Span span);
  [[nodiscard]] static std::uint64_t hashOf(const Declaration& declaration);

  // declarations.cpp
  void declareAll(const ast::File& file);
  void declareMessage(const ast::Record& syntax, MessageKind kind);
  void declareAnswer(const ast::Answer& answer);
  void resolve(Declaration& declaration);
  void resolveRecord(const ast::Record& syntax, model::RecordId record);
  void resolveEnum(const ast::Enum& syntax, model::EnumId id);
  void resolveConstant(const ast::Constant& syntax, model::ConstantId id);
  void resolveFunction(const ast::Function& syntax, Declaration& declaration);
  TypeId builtInType(const ast::TypeName& syntax);
  void claimWireName(Names<const ast::Header*>& taken, const ast::Header& syntax, const std::string& wireName);

  // services.cpp
  void resolvePolicy(const ast::Policy& syntax, model::PolicyId id);
  void linkService(const ast::Service& syntax);
  void linkCommand(const ast::Command& syntax, MessageId id);
  /// Notes the names in a reply that an earlier command has already spelled out.
  void noteRepeat(const ast::Answer& repeat, MessageId reply);
  std::optional<model::RecordId> resultOf(const model::Message& command);

  Workspace& workspace_;
  const Unit* unit_ = nullptr;
  std::map<FileId, Scope> scopes_;
  Names<FileId> libraries_;
  std::vector<Visible> visible_;
  std::vector<Visible> preferred_;
  std::deque<Declaration> all_;
  std::map<const ast::Header*, Declaration*> bySyntax_;
  Names<const ast::Header*> wireNames_;  ///< Of the current file's messages.
  Declaration* current_ = nullptr;
};

}  // namespace skald::compiler::semantic
