#include "compiler/semantic/loader.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "compiler/diagnostics/wording.hpp"
#include "compiler/source/add_source.hpp"
#include "compiler/source/embedded.hpp"
#include "compiler/syntax/parse.hpp"

namespace skald::compiler::semantic {
namespace {

constexpr std::size_t maxImportDepth = 100;

constexpr std::string_view preludeText = R"(/// A call has failed for good.
event Fault { command: string, id: string, saga: string, key: string, error: string }
)";

class Loader {
 public:
  Loader(const FileReader& reader, Sources& sources, Diagnostics& diagnostics)
      : reader_{reader}, sources_{sources}, diagnostics_{diagnostics} {}

  std::vector<Unit> loadAll(const std::vector<std::string>& paths) {
    addUnit(sources_.add({fmt::format("std.{}", preludeLibrary), std::string{preludeText}}),
            std::string{preludeLibrary});
    importLibrary({"std.retry"});
    for (const std::string& path : paths) {
      const Result<std::vector<std::string>> files = reader_.expand(path);
      if (!files) reportUnreadable(path, files.problem(), nullptr);
      for (const std::string& file : files ? *files : std::vector<std::string>{}) {
        if (const auto unit = loadFile(file, nullptr)) units_[*unit].requested = true;
      }
    }
    return std::move(units_);
  }

 private:
  /// A position in `units_`, or nothing after an error.
  using Loaded = std::optional<std::size_t>;

  Diagnostic& report(Code code, Span span, std::string message) {
    return diagnostics_.emplace_back(Diagnostic{.code = code, .span = span, .message = std::move(message)});
  }

  Span startOf(const std::string& path) { return {sources_.add({path, ""})}; }

  void reportUnreadable(const std::string& path, const Problem& problem, const ast::Name* import) {
    Diagnostic& error = report(Code::UnreadableFile, import != nullptr ? import->span : startOf(path),
                               fmt::format("cannot read `{}`: {}", path, problem.message));
    if (import != nullptr) error.help = "an import's path starts from the folder of the file that holds it";
  }

  Loaded importLibrary(const ast::Name& name) {
    if (const auto known = libraries_.find(name.text); known != libraries_.end()) return known->second;
    Suggestion suggestion{name.text};
    std::vector<std::string> names;
    for (const EmbeddedFile& file : standardLibraryFiles()) {
      const std::string path = fmt::format("std.{}", file.name);
      if (path == name.text) {
        libraries_[path] = std::nullopt;
        return libraries_[path] = addUnit(sources_.add({path, std::string{file.text}}), std::string{file.name});
      }
      suggestion.consider(path);
      names.push_back(fmt::format("`{}`", path));
    }
    Diagnostic& error = report(Code::UnknownName, name.span, fmt::format("there is no library `{}`", name.text));
    error.help = fmt::format("there are {}; a file is imported as `import \"contracts.saga\"`", listOf(names, "and"));
    suggestion.offer(error, name.span);
    return std::nullopt;
  }

  Loaded importFile(const ast::Name& name) {
    const std::filesystem::path folder = std::filesystem::path{sources_[name.span.file].path()}.parent_path();
    const std::string path = (folder / name.text).lexically_normal().string();
    if (importing_.size() == maxImportDepth) {
      report(Code::LimitExceeded, name.span, fmt::format("imports nest more than {} files deep", maxImportDepth));
      return std::nullopt;
    }
    importing_.push_back({name.span, fmt::format("imports `{}`", path)});
    const Loaded unit = loadFile(path, &name);
    importing_.pop_back();
    return unit;
  }

  Loaded loadFile(const std::string& path, const ast::Name* import) {
    const std::string identity = reader_.identity(path);
    if (const auto open = underway_.find(identity); open != underway_.end()) {
      Diagnostic& error = report(Code::ImportCycle, import->span, fmt::format("`{}` ends up importing itself", path));
      error.path.assign(importing_.begin() + open->second, importing_.end());
      error.help = "move what the files share into a third that both import";
      return std::nullopt;
    }
    if (const auto known = files_.find(identity); known != files_.end()) return known->second;
    const Result<std::string> bytes = reader_.read(path);
    if (!bytes) {
      reportUnreadable(path, bytes.problem(), import);
      return std::nullopt;
    }
    // The source of a library is that library, so that it can be checked like any other file.
    const auto library = std::ranges::find(standardLibraryFiles(), *bytes, &EmbeddedFile::text);
    if (library != standardLibraryFiles().end()) return importLibrary({fmt::format("std.{}", library->name)});
    underway_[identity] = std::ssize(importing_);
    const std::optional<FileId> file = addSource(path, *bytes, sources_, diagnostics_);
    const Loaded unit = file ? Loaded{addUnit(*file, "")} : std::nullopt;
    underway_.erase(identity);
    return files_[identity] = unit;
  }

  std::size_t addUnit(FileId file, std::string library) {
    const std::size_t reported = diagnostics_.size();
    Unit unit{.file = file, .syntax = parse(file, sources_[file].text(), diagnostics_), .library = std::move(library)};
    unit.damaged = diagnostics_.size() > reported;
    for (const ast::Import& import : unit.syntax.imports) {
      const Loaded imported = import.standard ? importLibrary(import.path) : importFile(import.path);
      if (imported) unit.imports.push_back(units_[*imported].file);
      unit.damaged = unit.damaged || !imported || units_[*imported].damaged;
    }
    units_.push_back(std::move(unit));
    return units_.size() - 1;
  }

  const FileReader& reader_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  std::vector<Unit> units_;
  std::map<std::string, Loaded> libraries_;
  std::map<std::string, Loaded> files_;
  std::map<std::string, std::ptrdiff_t> underway_;  ///< For each file being loaded, the imports that led to it.
  std::vector<Label> importing_;
};

}  // namespace

std::vector<Unit> load(const std::vector<std::string>& paths, const FileReader& reader, Sources& sources,
                       Diagnostics& diagnostics) {
  return Loader{reader, sources, diagnostics}.loadAll(paths);
}

}  // namespace skald::compiler::semantic
