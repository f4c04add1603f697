#include <fmt/format.h>

#include "compiler/lower/lower.hpp"
#include "tests/compiler/support.hpp"
#include "tests/support/seeds.hpp"

namespace skald::compiler::testing {
namespace {

std::string inState(const std::string& members) {
  return "event Go { id: int }  saga S { key id: int  start on Go { goto A }  success Z  state A { " + members + " } }";
}

/// `pattern` for each number below `count`, with `{0}` as that number and `{1}` as the next.
std::string numbered(std::string_view pattern, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += fmt::format(fmt::runtime(pattern), number, number + 1) + "\n";
  return text;
}

std::vector<std::string> piecesOf(std::string_view text) {
  const auto inWord = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte >= 0x80; };
  std::vector<std::string> pieces;
  for (const char byte : text) {
    const bool continues = !pieces.empty() && (byte == ' ' || (inWord(byte) && inWord(pieces.back().back())));
    if (!continues) pieces.emplace_back();
    pieces.back() += byte;
  }
  return pieces;
}

/// Swapping a word for one of the same letter case mostly keeps the syntax, so that the checker is reached too.
std::string mutated(std::vector<std::string> pieces, std::mt19937_64& random) {
  const auto any = [&]() -> std::string& { return pieces[random() % pieces.size()]; };
  for (std::uint64_t edits = 1 + random() % 2; edits > 0; --edits) {
    std::string& piece = any();
    switch (random() % 10) {
      case 0: piece.clear(); break;
      case 1: piece += any(); break;
      case 2: std::swap(piece, any()); break;
      case 3: piece += static_cast<char>(random()); break;
      default:
        for (int tries = 0; tries < 100; ++tries) {
          std::string& word = any();
          const std::string& other = any();
          if (word[0] < '0' || word[0] / 32 != other[0] / 32 || std::isalnum(word[0]) == 0) continue;
          word = other + " ";
          break;
        }
    }
  }
  return fmt::format("{}", fmt::join(pieces, ""));
}

}  // namespace

TEST_CASE("absurd nesting and chains are refused") {
  constexpr int many = 3000;
  const std::vector<std::string> sources{
      "const a = " + repeated("(", many),
      "const a = " + repeated("[", many) + repeated("]", many),
      "const a = " + repeated("\"${", many),
      "const a = 1" + repeated(" + 1", many),
      "const a = " + repeated("!", many) + "true",
      "const a = b" + repeated(".c", many),
      "const a = " + repeated("true ? 1 : ", many) + "1",
      "const a = " + repeated("f(x => ", many),
      "const a: " + repeated("map<int, ", many),
      "saga S { " + repeated("state A { ", many),
      inState("if true { }" + repeated(" else if true { }", many)),
      inState("defer Go if " + repeated("true ? ", many)),
      inState("let x0 = 1 " + numbered("let x{1} = [x{0}]", 100)),
      numbered("const c{0} = c{1}", many) + fmt::format("const c{} = 1", many),
      "type T0 { } " + numbered("type T{1} {{ a: T{0}, b: T{0} }}", 100),
      "fn f0() = 1 " + numbered("fn f{1}() = f{0}()", 100),
      "saga S { action a0() { } " + numbered("action a{1}() {{ a{0}() a{0}() }}", 25) + "}",
      std::string(maxSourceBytes + 1, ' '),
  };
  for (const std::string& source : sources) {
    CHECK_MESSAGE(codesOf(compileText(source)).find("E0103") != std::string::npos, source.substr(0, 160));
  }
}

TEST_CASE("deep but sane nesting compiles") {
  CHECK(codesOf(compileText("const a = " + repeated("(", 40) + "1" + repeated(" + 1)", 40) + repeated(" + 1", 150))) ==
        "");
  CHECK(compileText(inState(repeated("if id == 1 { goto Z } else ", 150) + "{ goto Z }")).ok());
}

TEST_CASE("a constant that takes too long is refused once") {
  CHECK(codesOf(compileText(numbered("const c{0} = range(9000000000).sum()", 50))) == "E0213");
}

TEST_CASE("the errors of one run are capped") {
  CHECK(compileText(repeated("const = 1\n", 1000)).diagnostics.size() <= 50);
  CHECK(compileText(numbered("const c{0} = unknown{0}", 1000)).diagnostics.size() <= 201);
}

TEST_CASE("mutated sources give diagnostics inside their files, or a valid program") {
  std::vector<std::vector<std::string>> originals;
  for (const char* folder : {"tests/compiler/cases/accepted", "tests/compiler/cases/sagas"}) {
    for (const std::string& path : sagaFilesIn(folder)) originals.push_back(piecesOf(DiskReader{}.read(path).value()));
  }
  skald::testing::forSeeds(300, [&](std::mt19937_64& random) {
    const Compilation compilation = compileText(mutated(originals[random() % originals.size()], random));
    for (const Diagnostic& one : compilation.diagnostics) {
      REQUIRE(one.span.begin <= one.span.end);
      REQUIRE(one.span.end <= compilation.sources[one.span.file].text().size());
    }
    CHECK(rendered(compilation).empty() == compilation.diagnostics.empty());
    if (compilation.ok()) CHECK_NOTHROW(lower(compilation).value());
  });
}

}  // namespace skald::compiler::testing
