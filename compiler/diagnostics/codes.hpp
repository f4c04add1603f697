#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace skald::compiler {

/// Every kind of diagnostic. Each has a row in `codeTable` and a page in `explanations/`, named after its id.
enum class Code : std::uint8_t {
  // Text and syntax.
  UnreadableFile,
  BadEncoding,
  LimitExceeded,
  Syntax,
  BadLiteral,
  Unclosed,
  WrongCase,
  Misplaced,
  ImportCycle,

  // Names and types.
  UnknownName,
  DuplicateName,
  WrongKind,
  TypeMismatch,
  UnknownMember,
  MissingField,
  WrongArguments,
  MaybeNone,
  BadOperands,
  NotAssignable,
  Recursion,
  NotConstant,
  ConstantFails,
  BadType,
  NotAvailable,
  BadKey,
  IncompleteSaga,
  BadTarget,
  NotAllowedHere,
  Uncorrelated,
  BadCorrelation,
  WrongMessageKind,
  BadPolicy,
  BadReply,
  UnusedValue,
  BadChoreography,
  BadMigration,

  // Flow.
  UndoNotRun,
  PendingAtSuccess,
  UnreachableState,
  DeadEnd,
  NoTimeout,
  Shadowed,
  UnhandledReply,
  CallAbandoned,
  EndlessLoop,
  Unassigned,
  WhenStays,
  StartGoesNowhere,
  EarlyEvent,
  CommitForgets,
  CallWithoutUndo,
  NeverReplies,
  LoneErrorState,
  DependsOnData,
  DeadStatement,
  IdleHandler,

  // Choreographies.
  NobodyReacts,
  NeverTriggered,
  CycleMultiplies,
  CycleNeverEnds,
  EndNeverComes,
  CommandShared,
  OnlyOptional,
  StartWithoutKey,
};

struct CodeInfo {
  Code code;
  std::string_view id;  ///< Never changes or returns with another meaning. Errors start with E, warnings with W.
  std::string_view title;
};

inline constexpr std::array codeTable = std::to_array<CodeInfo>({
    {Code::UnreadableFile, "E0101", "a file cannot be read"},
    {Code::BadEncoding, "E0102", "a file is not Unicode text"},
    {Code::LimitExceeded, "E0103", "the source is too large or too deeply nested"},
    {Code::Syntax, "E0104", "the text does not follow the grammar"},
    {Code::BadLiteral, "E0105", "a literal is malformed or out of range"},
    {Code::Unclosed, "E0106", "a string, comment or bracket is never closed"},
    {Code::WrongCase, "E0107", "a name starts with the wrong letter case"},
    {Code::Misplaced, "E0108", "a declaration stands in the wrong place"},
    {Code::ImportCycle, "E0109", "files import each other"},

    {Code::UnknownName, "E0201", "a name is not declared"},
    {Code::DuplicateName, "E0202", "something is declared twice"},
    {Code::WrongKind, "E0203", "a name stands for another kind of thing"},
    {Code::TypeMismatch, "E0204", "a value has the wrong type"},
    {Code::UnknownMember, "E0205", "a type has no such field, method or value"},
    {Code::MissingField, "E0206", "a required field is left out"},
    {Code::WrongArguments, "E0207", "the arguments do not fit"},
    {Code::MaybeNone, "E0208", "a value that may be `none` is used as if it were there"},
    {Code::BadOperands, "E0209", "an operator does not apply to these types"},
    {Code::NotAssignable, "E0210", "something that cannot change is assigned"},
    {Code::Recursion, "E0211", "a declaration depends on itself"},
    {Code::NotConstant, "E0212", "a value is not known at compile time"},
    {Code::ConstantFails, "E0213", "a constant cannot be computed"},
    {Code::BadType, "E0214", "a type is malformed or cannot be inferred"},
    {Code::NotAvailable, "E0215", "a context value does not exist here"},
    {Code::BadKey, "E0216", "a key or index has an unsuitable type"},
    {Code::IncompleteSaga, "E0217", "a saga lacks a key or a start"},
    {Code::BadTarget, "E0218", "a move names a state that cannot be entered"},
    {Code::NotAllowedHere, "E0219", "a statement or item is not allowed here"},
    {Code::Uncorrelated, "E0220", "a message cannot find its instance"},
    {Code::BadCorrelation, "E0221", "a `correlate` or `missing` line cannot work"},
    {Code::WrongMessageKind, "E0222", "a message is of the wrong kind"},
    {Code::BadPolicy, "E0223", "a retry policy is malformed"},
    {Code::BadReply, "E0224", "a reply or command has no counterpart in the saga"},
    {Code::UnusedValue, "E0225", "a value is computed and dropped"},
    {Code::BadChoreography, "E0226", "a choreography is malformed"},
    {Code::BadMigration, "E0227", "a `migrate` block is malformed"},

    {Code::UndoNotRun, "E0301", "a failure state is reached with undos neither run nor committed"},
    {Code::PendingAtSuccess, "E0302", "a success state is reached with a call still pending"},
    {Code::UnreachableState, "E0303", "a state cannot be reached"},
    {Code::DeadEnd, "E0304", "no final state can be reached from a state"},
    {Code::NoTimeout, "E0305", "a state waits with no timeout"},
    {Code::Shadowed, "E0306", "an earlier item always wins over a handler"},
    {Code::UnhandledReply, "E0307", "a reply has no handler"},
    {Code::CallAbandoned, "E0308", "a handler makes a call and leaves its state"},
    {Code::EndlessLoop, "E0309", "a loop never waits"},
    {Code::Unassigned, "E0310", "a data field may be read before it is assigned"},
    {Code::WhenStays, "E0311", "a `when` does not leave its state"},
    {Code::StartGoesNowhere, "E0312", "a `start` enters no state"},
    {Code::EarlyEvent, "W0301", "a message can arrive early in a state that says nothing about it"},
    {Code::CommitForgets, "W0302", "a `commit` may forget a pending call"},
    {Code::CallWithoutUndo, "W0303", "a call has no undo, but a later step compensates"},
    {Code::NeverReplies, "W0304", "a path never replies to a command"},
    {Code::LoneErrorState, "W0305", "the only failure state is named `Error`"},
    {Code::DependsOnData, "W0306", "a path is wrong unless the saga's data rules it out"},
    {Code::DeadStatement, "W0307", "a statement never runs"},
    {Code::IdleHandler, "W0308", "a reply is handled where its call is not open"},

    {Code::NobodyReacts, "E0401", "nobody reacts to a message of a choreography"},
    {Code::NeverTriggered, "E0402", "a reaction is never triggered"},
    {Code::CycleMultiplies, "E0403", "a cycle of reactions multiplies messages"},
    {Code::CycleNeverEnds, "E0404", "a cycle of reactions has no way out"},
    {Code::EndNeverComes, "E0405", "nobody emits an end of a choreography"},
    {Code::CommandShared, "E0406", "several services react to one command"},
    {Code::OnlyOptional, "W0401", "only optional participants carry a run on"},
    {Code::StartWithoutKey, "W0402", "a choreography's start message lacks its key"},
});

[[nodiscard]] const CodeInfo& infoOf(Code code);
/// Accepts any letter case.
[[nodiscard]] std::optional<Code> findCode(std::string_view id);
/// The Markdown page behind `skald explain`. Its first `saga` block gives the code and its last compiles cleanly.
[[nodiscard]] std::string_view explanationOf(Code code);

}  // namespace skald::compiler
