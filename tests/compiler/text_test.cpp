#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {
namespace {

std::string utf16Bytes(std::u16string_view text, bool bigEndian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(bigEndian ? unit >> 8 : unit);
    bytes += static_cast<char>(bigEndian ? unit : unit >> 8);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a file gives the same result however it is saved") {
  const std::string expected = rendered(compileText("// é\nconst a = \"📦\" + b\n"));
  CHECK(expected.find("input.saga:2:17") != std::string::npos);
  CHECK(rendered(compileText("\xEF\xBB\xBF// é\r\nconst a = \"📦\" + b\r\n")) == expected);
  CHECK(rendered(compileText("// é\rconst a = \"📦\" + b")) == expected);
  for (const bool bigEndian : {false, true}) {
    CHECK(rendered(compileText(utf16Bytes(u"\uFEFF// é\r\nconst a = \"📦\" + b", bigEndian))) == expected);
    CHECK(rendered(compileText(utf16Bytes(u"// é\nconst a = \"📦\" + b", bigEndian))) == expected);
  }
}

TEST_CASE("bytes that are not text are refused at their place") {
  CHECK(rendered(compileText("\nconst caf\xE9 = 1"))
            .starts_with("error[E0102]: the byte 0xE9 here is not UTF-8\n --> input.saga:2:10"));
  CHECK(codesOf(compileText(std::string{"const\0a", 7})) == "E0102");
  CHECK(codesOf(compileText("\xFF\xFE\x3D\xD8")) == "E0102");
  CHECK(codesOf(compileText("")) == "");
}

TEST_CASE("a name is the same with composed and decomposed accents") {
  CHECK(codesOf(compileText("const caf\u00E9 = 1\u00A0const b = cafe\u0301")) == "");
}

TEST_CASE("carets line up under tabs and wide characters") {
  CHECK(rendered(compileText("const total = 1\n\tconst 幅 = totl")) ==
        "error[E0201]: there is no value `totl`\n"
        " --> input.saga:2:12\n"
        "2 |     const 幅 = totl\n"
        "  |                ^^^^\n"
        "  = help: did you mean `total`?\n\n");
}

TEST_CASE("no control character of the source reaches the terminal") {
  const Compilation compilation = compileText("const a = \x1B // \u202E\u009B\a", "a\x1B.saga");
  CHECK(rendered(compilation).find_first_of("\x1B\a") == std::string::npos);
  CHECK(rendered(compilation).find("\u202E") == std::string::npos);
  CHECK(rendered(compilation).find("\u009B") == std::string::npos);
  CHECK(renderText(compilation.diagnostics, compilation.sources, Colour::On).starts_with("\x1B["));
}

TEST_CASE("a very long line is shown only around the error") {
  CHECK(rendered(compileText("const a = [" + repeated("1, ", 500) + "b" + repeated(", 1", 500) + "]")).size() < 800);
}

TEST_CASE("diagnostics as JSON carry their places and fix") {
  const Compilation compilation = compileText("const total = 1 const é = totl", "a\".saga");
  const std::string place = R"("file":"a\".saga","line":1,"column":27,"endLine":1,"endColumn":31)";
  CHECK(renderJson(compilation.diagnostics, compilation.sources) ==
        R"([{"code":"E0201","severity":"error","message":"there is no value `totl`",)" + place +
            R"(,"labels":[],"path":[],"help":"did you mean `total`?","fix":{"replacement":"total",)" + place + "}}]");
}

}  // namespace skald::compiler::testing
