#include "compiler/format/format.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "compiler/source/add_source.hpp"
#include "tools/cli/commands/authoring_commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";

/// Goes on after a file that fails, so that one run names every problem.
class FormatRun {
 public:
  explicit FormatRun(bool onlyCheck) : onlyCheck_{onlyCheck} {}

  void formatPath(const std::string& path) {
    const compiler::DiskReader disk;
    const auto files = path == "-" ? std::vector{path} : disk.expand(path);
    if (!files) return fail(fmt::format("cannot read {}: {}", path, files.problem().message));
    for (const std::string& file : *files) {
      try {
        if (seen_.insert(disk.identity(file)).second) formatFile(file);
      } catch (const Refused& refusal) {
        fail(refusal.problem.message);
      }
      std::fflush(stdout);  // keeps it in order with the errors
    }
  }

  [[nodiscard]] Exit finish(bool quietly) const {
    if (onlyCheck_ && changed_ > 0) {
      fmt::print(stderr, "{} of {} would change; `skald fmt` does that.\n", changed_, counted(seen_.size(), "file"));
      return Exit::BadInput;
    }
    if (!failed_ && changed_ == 0 && !quietly) {
      fmt::print("{} {} already formatted\n", paint("ok:", Tone::Good), counted(seen_.size(), "file"));
    }
    return exitOf(!failed_);
  }

 private:
  void fail(std::string_view message) {
    printError(message);
    failed_ = true;
  }

  void formatFile(const std::string& path) {
    const std::string name = path == "-" ? "standard input" : path;
    const std::string bytes = readFile(path, compiler::maxSourceBytes);
    compiler::Compilation read;
    const auto file = compiler::addSource(name, bytes, read.sources, read.diagnostics);
    const auto text = file ? compiler::formatSource(*file, read.sources[*file].text(), read.diagnostics) : std::nullopt;
    if (!text) {
      std::ranges::sort(read.diagnostics, {}, &compiler::Diagnostic::span);
      printDiagnostics(read);
      return fail(fmt::format("{} is not formatted, as it has {}", name, countDiagnostics(read.diagnostics)));
    }
    const compiler::SourceFile& source = read.sources[*file];
    const std::string output = std::string{bytes.starts_with(utf8Mark) ? utf8Mark : ""} + *text;
    if (path == "-" && !onlyCheck_) return fmt::print("{}", output);
    if (*text == source.text()) return;
    if (onlyCheck_) {
      const auto offset = std::ranges::mismatch(source.text(), *text).in1 - source.text().begin();
      fmt::print("{}:{}: not formatted\n", printable(name), source.lineOf(static_cast<std::uint32_t>(offset)));
    } else {
      replace(path, output);
      fmt::print("formatted {}{}\n", printable(name), bytes.ends_with(source.text()) ? "" : ", now in UTF-8");
    }
    ++changed_;
  }

  static void replace(const std::string& path, std::string_view bytes) {
    const bool isFile = std::filesystem::is_regular_file(path);
    if (isFile && ::access(path.c_str(), W_OK) == 0) return writeFile(path, bytes);
    const std::string_view cause = isFile ? "it is read-only" : "it is not a file; `skald fmt -` reads standard input";
    throw Refused{{"cannot_write", fmt::format("cannot write {}: {}", path, cause)}};
  }

  bool onlyCheck_;
  std::set<std::string> seen_;
  std::size_t changed_ = 0;
  bool failed_ = false;
};

}  // namespace

Exit formatFiles(const FormatOptions& options) {
  const bool usesStandardOutput = std::ranges::count(options.paths, "-") > 0 && !options.check;
  if (usesStandardOutput && options.paths.size() > 1) {
    printError("`-` prints the formatted text, so it must be the only path");
    return Exit::BadUsage;
  }
  FormatRun run{options.check};
  for (const std::string& path : options.paths) run.formatPath(path);
  return run.finish(usesStandardOutput);
}

}  // namespace skald::cli
