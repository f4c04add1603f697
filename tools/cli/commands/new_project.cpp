#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "compiler/format/format.hpp"
#include "compiler/source/unicode.hpp"
#include "compiler/syntax/concrete.hpp"
#include "compiler/table/render_table.hpp"
#include "tools/cli/commands/authoring_commands.hpp"
#include "tools/cli/support/embedded.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

constexpr std::size_t maxProjectNameBytes = 100;

/// Text by path inside the project.
using ProjectFiles = std::map<std::filesystem::path, std::string>;
using Substitutions = std::vector<std::pair<std::string_view, std::string>>;

/// In one pass, so that what is put in is never taken for a placeholder.
std::string fromScaffold(std::string_view name, const Substitutions& substitutions) {
  std::string text;
  for (std::string_view rest = embeddedText(scaffoldFiles(), name); !rest.empty();) {
    const auto found =
        std::ranges::find_if(substitutions, [&](const auto& one) { return rest.starts_with(one.first); });
    text += found != substitutions.end() ? found->second : rest.substr(0, 1);
    rest.remove_prefix(found != substitutions.end() ? found->first.size() : 1);
  }
  return text;
}

/// `travel-booking` gives `TravelBooking`.
std::string sagaNameOf(std::string_view words) {
  std::string name;
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find_first_of("-_. "));
    if (!word.empty()) name += compiler::withInitial(word, true);
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return name;
}

/// `TravelBooking` gives `travel_booking`.
std::string fileStemOf(const std::string& saga) {
  std::string stem;
  unsigned char before = 0;
  for (const unsigned char byte : saga) {
    if (std::isupper(byte) != 0 && (std::islower(before) != 0 || std::isdigit(before) != 0)) stem += '_';
    stem += static_cast<char>(std::tolower(byte));
    before = byte;
  }
  return compiler::withInitial(stem, false);
}

[[noreturn]] void refuseSagaName(std::string_view name, std::string_view cause) {
  throw Refused{{"invalid_name", fmt::format("`{}` cannot name the saga: {}; choose a name with --saga", name, cause)}};
}

bool isUpperName(const std::string& name) {
  const std::string text = fmt::format("saga {} {{}}", name);
  compiler::Diagnostics unused;
  const auto tree = compiler::concrete::parse(compiler::FileId{0}, text, unused);
  return tree && tree->words[1].text == name;
}

std::string chooseSagaName(const NewOptions& options, const std::filesystem::path& folder) {
  const std::string given = options.saga.empty() ? folder.filename().string() : options.saga;
  if (given.size() > maxProjectNameBytes) {
    refuseSagaName(given, fmt::format("it is longer than {} bytes", maxProjectNameBytes));
  }
  std::string name = compiler::printable(given) == given ? compiler::composed(sagaNameOf(given)) : "";
  if (!isUpperName(name))
    refuseSagaName(given, "it must start with a letter that has a capital form, and hold only letters and digits");
  return name;
}

ProjectFiles composeProject(const std::string& saga, const std::string& stem) {
  const Substitutions names{{"Scaffold", saga}, {"scaffold", stem}};
  const auto formatted = [&](std::string_view name) {
    compiler::Diagnostics unused;
    return compiler::formatSource(compiler::FileId{0}, fromScaffold(name, names), unused).value();
  };
  ProjectFiles files{{stem + ".saga", formatted("scaffold")},
                     {"tests/" + stem + ".saga", formatted("tests")},
                     {"README.md", fromScaffold("README", names)},
                     {".gitignore", "skald-data/\nworker.db*\n__pycache__/\n"},
                     {"worker/handlers.py", fromScaffold("handlers", names)},
                     {"worker/inbox.py", fromScaffold("inbox", {})},
                     {"worker/worker.py", fromScaffold("worker", {{"shop", "handlers"}})}};
  const compiler::Compilation compilation = compiler::compileText(files[stem + ".saga"]);
  require(compilation.ok(), "the scaffold compiles under any name");
  const std::vector tables{
      compiler::table::buildTable(compilation.model, compilation.sources, selectSagas(compilation, saga).front())};
  files["specs/processes/" + stem + ".md"] = compiler::table::renderTables(tables, compiler::table::Format::Markdown);
  return files;
}

/// Hidden entries such as `.git` may be there.
void requireEmptyFolder(const std::filesystem::path& folder, std::string_view shown) {
  if (!std::filesystem::exists(std::filesystem::symlink_status(folder))) return;
  if (!std::filesystem::is_directory(folder)) {
    throw Refused{{"already_exists", fmt::format("{} exists and is not a folder", shown)}};
  }
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (entry.path().filename().string().starts_with('.')) continue;
    throw Refused{{"already_exists", fmt::format("{} is not empty; choose a new or empty folder", shown)}};
  }
}

/// Leaves a file that is there alone. After a failure it takes back what it wrote, so the command can be repeated.
void writeProject(const std::filesystem::path& folder, const ProjectFiles& files) {
  std::vector<std::filesystem::path> made;
  try {
    for (const auto& [path, text] : files) {
      if (std::filesystem::exists(std::filesystem::symlink_status(folder / path))) continue;
      std::filesystem::create_directories((folder / path).parent_path());
      made.push_back(folder / *path.begin());
      writeFile(folder / path, text);
    }
  } catch (...) {
    std::error_code ignored;
    for (const auto& path : made) std::filesystem::remove_all(path, ignored);
    throw;
  }
}

}  // namespace

Exit newProject(const NewOptions& options) {
  try {
    const std::filesystem::path folder =
        (std::filesystem::weakly_canonical(std::filesystem::absolute(options.folder)) / "").parent_path();
    requireEmptyFolder(folder, options.folder);
    const std::string saga = chooseSagaName(options, folder);
    const std::string stem = fileStemOf(saga);
    writeProject(folder, composeProject(saga, stem));
    fmt::print("{} made the saga {} in `{}`. Run these there, the last three in terminals of their own:\n\n",
               paint("ok:", Tone::Good), saga, printable(options.folder));
    fmt::print(
        "  skald test .\n"
        "  skald run {}.saga --dev\n"
        "  python3 worker/worker.py worker.db inventory payments\n"
        "  skald send {}Requested '{{\"id\": \"1\", \"amount\": 25}}' --wait final\n",
        stem, saga);
    return Exit::Success;
  } catch (const std::filesystem::filesystem_error& error) {
    throw Refused{{"cannot_write", fmt::format("cannot make {}: {}", options.folder, error.code().message())}};
  }
}

}  // namespace skald::cli
