#include "compiler/format/format.hpp"

#include <filesystem>
#include <fstream>

#include "compiler/lower/lower.hpp"
#include "compiler/source/unicode.hpp"
#include "runtime/core/program_file.hpp"
#include "tests/format/scrambler.hpp"
#include "tests/support/seeds.hpp"

namespace skald::compiler::testing {
namespace {

const std::string root = SKALD_SOURCE_DIR "/";

std::string formatted(const std::string& text) {
  Diagnostics diagnostics;
  const std::optional<std::string> result = formatSource(FileId{0}, text, diagnostics);
  REQUIRE_MESSAGE(result.has_value(), diagnostics.front().message, " in:\n", text);
  return *result;
}

std::string textIn(const std::string& path) { return decodeText(DiskReader{}.read(path).value()).text; }

/// Every token and comment, in order.
std::string squeezed(std::string text) {
  std::erase_if(text, [](char byte) { return std::string_view{" \t\r\n,"}.find(byte) != std::string_view::npos; });
  return text;
}

/// What a file compiles to when it holds `text`.
struct Meaning {
  Meaning(const std::string& path, const std::string& text) {
    const DiskReader disk;
    MemoryReader reader{&disk};
    reader.put(path, text);
    const Compilation compilation = compile({path}, reader);
    for (const Diagnostic& one : compilation.diagnostics) codes.insert(one.code);
    if (compilation.ok()) programs = lower(compilation).value();
  }

  bool operator==(const Meaning& other) const {
    return codes == other.codes && std::ranges::equal(programs, other.programs, [](const auto& one, const auto& two) {
             return one.fingerprint == two.fingerprint && sameCode(one, two);
           });
  }

  std::multiset<Code> codes;
  std::vector<Program> programs;
};

/// Calls `check` with the path, text and tree of each file in the project that parses.
void forEachSource(const auto& check) {
  std::size_t count = 0;
  for (const char* folder : {"samples", "stdlib", "tests", "tools"}) {
    for (const std::string& path : DiskReader{}.expand(root + folder).value()) {
      const std::string text = textIn(path);
      Diagnostics diagnostics;
      const std::optional<concrete::Document> tree = concrete::parse(FileId{0}, text, diagnostics);
      if (!tree) continue;
      INFO(path);
      check(path, text, *tree);
      ++count;
    }
  }
  CHECK(count > 100);
}

std::string checkedFormat(const std::string& text) {
  std::string once = formatted(text);
  CHECK_MESSAGE((formatted(once) == once), "formatted:\n", once, "\nagain:\n", formatted(once));
  CHECK((squeezed(once) == squeezed(text)));
  CHECK(once.find(" \n") == std::string::npos);
  return once;
}

}  // namespace

TEST_CASE("each case gives the layout that is saved beside it") {
  for (const std::string& path : DiskReader{}.expand(root + "tests/format/cases").value()) {
    const std::string result = formatted(textIn(path));
    const std::string saved = std::filesystem::path{path}.replace_extension(".formatted");
    if (std::getenv("SKALD_REFRESH") != nullptr) std::ofstream{saved} << result;
    CHECK_MESSAGE(result == textIn(saved), path);
  }
}

TEST_CASE("every file keeps its tokens, comments and programs, and formatting it twice changes nothing") {
  forEachSource([](const std::string& path, const std::string& text, const concrete::Document&) {
    const std::string once = checkedFormat(text);
    if (once != text) CHECK((Meaning{path, once} == Meaning{path, text}));
  });
}

TEST_CASE("random layouts of the same tokens give one output") {
  forEachSource([](const std::string&, const std::string&, const concrete::Document& tree) {
    const Scrambler scrambler{tree};
    skald::testing::forSeeds(1, [&](std::mt19937_64& random) {
      const std::string first = formatted(scrambler.layout(random, false));
      CHECK((formatted(scrambler.layout(random, false)) == first));
    });
  });
}

TEST_CASE("comments and empty lines at random places are kept, and change no program") {
  forEachSource([](const std::string& path, const std::string&, const concrete::Document& tree) {
    const Scrambler scrambler{tree};
    skald::testing::forSeeds(2, [&](std::mt19937_64& random) {
      random.discard(tree.words.size());  // so that files differ in how many comments they get
      const std::string text = scrambler.layout(random, true);
      CHECK((Meaning{path, checkedFormat(text)} == Meaning{path, text}));
    });
  });
}

TEST_CASE("the first line's ending is used throughout") {
  CHECK(formatted("const a=1\r\n/* x\ny */\rconst b=2 // z\n") ==
        "const a = 1\r\n/* x\r\ny */\r\nconst b = 2 // z\r\n");
  CHECK(formatted("const a=1\n\r\nconst b=2\r\n") == "const a = 1\n\nconst b = 2\n");
  CHECK(formatted("// a\r\rconst a=1\r") == "// a\n\nconst a = 1\n");
}

TEST_CASE("a file with no declarations") {
  CHECK(formatted("").empty());
  CHECK(formatted(" \n\n").empty());
  CHECK(formatted("\n\n  // a\n\n\n// b") == "// a\n\n// b\n");
}

TEST_CASE("a syntax error gives diagnostics and no text") {
  for (const char* text : {"saga A {", "const a = 30sec", "const a = \"x", "/* a", "const a = [1 2]", "}"}) {
    Diagnostics diagnostics;
    CHECK_MESSAGE(!formatSource(FileId{0}, text, diagnostics), text);
    CHECK(hasErrors(diagnostics));
  }
}

}  // namespace skald::compiler::testing
