#include "compiler/semantic/echoes.hpp"

#include "compiler/syntax/lexemes.hpp"

namespace skald::compiler::semantic {
namespace {

/// The others say that something is absent from a saga or a declaration, and any lost line may have held it.
bool dependsOnlyOnItsNames(Code code) {
  constexpr std::array codes{Code::UnknownName,   Code::DuplicateName, Code::WrongKind,       Code::TypeMismatch,
                             Code::UnknownMember, Code::MissingField,  Code::WrongArguments,  Code::MaybeNone,
                             Code::BadOperands,   Code::NotAssignable, Code::WrongMessageKind};
  return std::ranges::find(codes, code) != codes.end();
}

std::vector<std::string_view> wordsIn(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* next = text.begin(); (next = std::find_if(next, text.end(), isNameByte)) != text.end();) {
    const auto* const end = std::find_if_not(next, text.end(), isNameByte);
    words.emplace_back(next, end);
    next = end;
  }
  return words;
}

Span wholeLines(const SourceFile& file, Span span) {
  const std::uint32_t last = file.lineOf(span.end);
  return {span.file, file.lineStart(file.lineOf(span.begin)),
          file.lineStart(last) + static_cast<std::uint32_t>(file.line(last).size())};
}

}  // namespace

void Echoes::enter(const Unit& unit) {
  unit_ = &unit;
  lostLines_.clear();
  if (!unit.damaged) return;
  Loss& loss = losses_[unit.file] = {.lacksImport = unit.imports.size() < unit.syntax.imports.size()};
  for (const Span span : unit.syntax.lost) {
    lostLines_.push_back(wholeLines(sources_[unit.file], span));
    for (const std::string_view word : wordsIn(textOf(sources_, lostLines_.back()))) lostWords_[unit.file].insert(word);
  }
  if (lostWords_.contains(unit.file)) loss.files.insert(unit.file);
  for (const FileId import : unit.imports) {
    const Loss& inherited = losses_[import];
    loss.lacksImport = loss.lacksImport || inherited.lacksImport;
    loss.files.insert(inherited.files.begin(), inherited.files.end());
  }
  loss.lacksImport = loss.lacksImport || isLost("import");
}

bool Echoes::isLost(std::string_view word) const {
  return std::ranges::any_of(losses_.at(unit_->file).files,
                             [&](FileId file) { return lostWords_.at(file).contains(word); });
}

bool Echoes::mayBeEcho(const Diagnostic& error) const {
  if (unit_ == nullptr || !unit_->damaged) return false;
  if (!dependsOnlyOnItsNames(error.code)) return true;
  if (error.code == Code::UnknownName && losses_.at(unit_->file).lacksImport) return true;
  const auto touches = [&](Span lost) { return lost.begin <= error.span.end && error.span.begin <= lost.end; };
  return std::ranges::any_of(lostLines_, touches) ||
         std::ranges::any_of(wordsIn(textOf(sources_, error.span)),
                             [&](std::string_view word) { return isLost(word); });
}

}  // namespace skald::compiler::semantic
