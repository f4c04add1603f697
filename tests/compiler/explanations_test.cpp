#include "compiler/source/embedded.hpp"
#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {
namespace {

/// Only for the letters of Latin-1.
std::string toLatin1(std::string_view utf8) {
  std::string bytes;
  for (std::size_t index = 0; index < utf8.size(); ++index) {
    bytes += utf8[index] == '\xC3' ? static_cast<char>(utf8[++index] | 0x40) : utf8[index];
  }
  return bytes;
}

std::vector<std::string> examplesIn(std::string_view page) {
  std::vector<std::string> examples;
  for (std::size_t fence = page.find("```saga"); fence != std::string_view::npos;
       fence = page.find("```saga", fence + 1)) {
    const std::size_t begin = page.find('\n', fence) + 1;
    const std::string_view text = page.substr(begin, page.find("```", begin) - begin);
    examples.push_back(page.substr(fence).starts_with("```saga latin-1") ? toLatin1(text) : std::string{text});
  }
  return examples;
}

}  // namespace

TEST_CASE("each code has a page whose first example gives only that code and whose last is clean") {
  for (const CodeInfo& info : codeTable) {
    INFO(info.id);
    const std::vector<std::string> examples = examplesIn(explanationOf(info.code));
    CHECK(examples.size() >= 2);
    if (examples.size() < 2) continue;
    const Compilation failing = compileText(examples.front());
    CHECK_FALSE(failing.diagnostics.empty());
    for (const Diagnostic& one : failing.diagnostics) CHECK_MESSAGE(one.code == info.code, rendered(failing));
    CHECK(rendered(compileText(examples.back())) == "");
  }
}

TEST_CASE("codes are distinct, are found in any letter case, and no page lacks one") {
  for (const CodeInfo& info : codeTable) CHECK(findCode(info.id) == info.code);
  for (const EmbeddedFile& page : explanationFiles()) CHECK_MESSAGE(findCode(page.name), page.name);
  CHECK(findCode("e0201") == Code::UnknownName);
  CHECK_FALSE(findCode("E9999"));
}

}  // namespace skald::compiler::testing
