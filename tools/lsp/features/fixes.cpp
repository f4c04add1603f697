#include "tools/lsp/features/fixes.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "compiler/source/unicode.hpp"
#include "tools/lsp/features/blocks.hpp"
#include "tools/lsp/features/navigation.hpp"

namespace skald::lsp {
namespace {

using compiler::Code;

constexpr std::size_t mostFailuresOffered = 4;

/// A value for the author to replace.
std::optional<std::string> placeholderOf(const model::Model& model, model::TypeId id) {
  using enum model::TypeKind;
  const model::Type& type = model.types[id];
  switch (type.kind) {
    case Bool: return "false";
    case Int:
    case Decimal: return "0";
    case String: return "\"\"";
    case Uuid: return "\"00000000-0000-0000-0000-000000000000\"";
    case Timestamp: return "\"1970-01-01T00:00:00Z\"";
    case Duration: return "0s";
    case Json: return "\"{}\"";
    case List:
    case Set:
    case Map: return "[]";
    case Enum: {
      const model::Enum& choices = model.enums[type.enumeration];
      return choices.cases.empty() ? std::nullopt : std::optional{choices.name + "." + choices.cases.front().name};
    }
    default: return std::nullopt;
  }
}

class Fixer {
 public:
  Fixer(Project& project, const Snapshot& snapshot, const compiler::Diagnostic& diagnostic)
      : project_{project}, snapshot_{snapshot}, diagnostic_{diagnostic}, saga_{snapshot.sagaAt(diagnostic.span)} {}

  std::vector<Fix> find() {
    if (diagnostic_.code == Code::UnknownName && diagnostic_.subjects.empty()) addImport();
    if (diagnostic_.fix) ownFix(*diagnostic_.fix);
    switch (diagnostic_.code) {
      case Code::UnhandledReply: handleAnswer(); break;
      case Code::EarlyEvent: disposeOfEarly(); break;
      case Code::NoTimeout:
        addTimeout();
        append(diagnostic_.span, "wait forever \"say why\"");
        break;
      case Code::DeadEnd: addTimeout(); break;
      case Code::UndoNotRun:
      case Code::PendingAtSuccess:
        if (diagnostic_.fix)
          fixes_.push_back(
              {"Add `commit` to keep what was done", {insertBefore(snapshot_, diagnostic_.span, "commit")}});
        break;
      case Code::MissingField: addFields(); break;
      case Code::UnknownName: declareState(); break;
      default: break;
    }
    return std::move(fixes_);
  }

 private:
  [[nodiscard]] const std::string& nameAt(Span name) const { return snapshot_.symbolAt(name)->name(); }

  void append(Span state, const std::string& line) {
    fixes_.push_back({fmt::format("Add `{}` to `{}`", line, nameAt(state)), {appendTo(snapshot_, state, line)}});
  }

  void ownFix(Edit edit) {
    const bool addsLine = edit.replacement.ends_with('\n');
    if (addsLine) edit.replacement.pop_back();
    std::string title =
        edit.replacement.empty()
            ? fmt::format("Remove `{}`", snapshot_.text(edit.span))
            : fmt::format("{} `{}`", edit.span.begin == edit.span.end ? "Add" : "Change to", edit.replacement);
    if (addsLine) edit.replacement += lineEndingOf(snapshot_.source(edit.span.file));
    fixes_.push_back({std::move(title), {std::move(edit)}});
  }

  [[nodiscard]] std::vector<std::string> failures() const {
    std::vector<std::string> names;
    for (const model::State& state : saga_->states) {
      if (state.kind == model::StateKind::Failure && names.size() < mostFailuresOffered) names.push_back(state.name);
    }
    return names;
  }

  void handleAnswer() {
    const Symbol& answer = *snapshot_.symbolAt(diagnostic_.subjects[0]);
    const bool refuses = answer.signature.starts_with("rejects");
    for (const std::string& failure : refuses ? failures() : std::vector<std::string>{}) {
      append(diagnostic_.subjects[1], fmt::format("on {} {{ compensate to {} }}", answer.name(), failure));
    }
    append(diagnostic_.subjects[1], fmt::format("on {} {{}}", answer.name()));
  }

  void disposeOfEarly() {
    for (const std::string_view verb : {"defer", "ignore"}) {
      const std::string line = fmt::format("{} {}", verb, nameAt(diagnostic_.subjects.front()));
      Fix fix{fmt::format("Add `{}` where it can arrive early", line)};
      for (const Span state : std::span{diagnostic_.subjects}.subspan(1))
        fix.edits.push_back(appendTo(snapshot_, state, line));
      fixes_.push_back(std::move(fix));
    }
  }

  void addTimeout() {
    if (saga_ == nullptr) return;
    const auto timeoutTo = [](const std::string& state) {
      return fmt::format("after 1h {{ compensate to {} }}", state);
    };
    for (const std::string& failure : failures()) append(diagnostic_.span, timeoutTo(failure));
    const std::string fresh = "TimedOut";
    if (!failures().empty() || findNamed(saga_->states, fresh) != nullptr) return;
    append(diagnostic_.span, timeoutTo(fresh));
    fixes_.back().edits.push_back(appendTo(snapshot_, saga_->span, "failure " + fresh));
  }

  void declareState() {
    if (saga_ == nullptr || diagnostic_.subjects.empty()) return;
    for (const std::string_view form : {"state {} {{}}", "success {}", "failure {}"}) {
      append(saga_->span, fmt::format(fmt::runtime(form), snapshot_.text(diagnostic_.span)));
    }
  }

  void addFields() {
    std::vector<std::string> fields;
    for (const Span name : diagnostic_.subjects) {
      const Symbol& field = *snapshot_.symbolAt(name);
      const model::Slot* slot = saga_ != nullptr ? findNamed(saga_->slots, field.name()) : nullptr;
      const std::optional<std::string> value = placeholderOf(snapshot_.model(), *field.type);
      const bool isHeld = slot != nullptr && slot->type == *field.type;
      if (!isHeld && !value) return;
      fields.push_back(isHeld ? field.name() : field.name() + ": " + *value);
    }
    const std::string list = fmt::format("{}", fmt::join(fields, ", "));
    const std::span<const Lexeme> rest = snapshot_.lexemesAfter(diagnostic_.span);
    const FileId file = diagnostic_.span.file;
    Edit edit{{file, diagnostic_.span.end, diagnostic_.span.end}, fmt::format(" {{ {} }}", list)};
    if (rest.size() > 1 && rest[0].text == "{" && rest[1].text == "}") {
      edit.span.end = rest[1].end();
    } else if (rest.size() > 1 && rest[0].text == "{") {
      edit = {{file, rest[0].end(), rest[0].end()}, fmt::format(" {},", list)};
    }
    fixes_.push_back({fmt::format("Add `{}`", list), {edit}});
  }

  /// Of each file that declares the name and does not import this one.
  void addImport() {
    const FileId file = diagnostic_.span.file;
    const std::string name = compiler::composed(snapshot_.text(diagnostic_.span));
    const std::filesystem::path path = snapshot_.source(file).path();
    const Project::Shared all = project_.snapshot(project_.filesMentioning(path, {name}));
    for (const Symbol& symbol : all->symbols()) {
      const FileId home = symbol.span().file;
      if (symbol.name() != name || !isGlobal(symbol) || all->isLibrary(home)) continue;
      if (all->sees(home, all->root()) || all->sees(all->root(), home)) continue;
      const std::string relative =
          std::filesystem::path{all->source(home).path()}.lexically_relative(path.parent_path());
      const auto& imports = snapshot_.unitOf(file)->syntax.imports;
      const SourceFile& source = snapshot_.source(file);
      const std::uint32_t top = imports.empty() ? 0 : source.lineStart(source.lineOf(imports.front().path.span.begin));
      if (!relative.empty()) ownFix({{file, top, top}, fmt::format("import \"{}\"\n", escapedInString(relative))});
    }
  }

  Project& project_;
  const Snapshot& snapshot_;
  const compiler::Diagnostic& diagnostic_;
  const model::Saga* saga_;
  std::vector<Fix> fixes_;
};

}  // namespace

std::vector<Fix> fixesFor(Project& project, const Snapshot& snapshot, const compiler::Diagnostic& diagnostic) {
  return Fixer{project, snapshot, diagnostic}.find();
}

}  // namespace skald::lsp
