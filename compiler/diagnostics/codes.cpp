#include "compiler/diagnostics/codes.hpp"

#include <algorithm>
#include <cctype>

#include "compiler/source/embedded.hpp"

namespace skald::compiler {

static_assert(std::ranges::all_of(codeTable,
                                  [](const CodeInfo& row) {
                                    return &row == &codeTable[static_cast<std::size_t>(row.code)];
                                  }),
              "the table follows the order of the enum");

const CodeInfo& infoOf(Code code) { return codeTable.at(static_cast<std::size_t>(code)); }

std::optional<Code> findCode(std::string_view id) {
  const auto sameLetter = [](unsigned char written, char wanted) { return std::toupper(written) == wanted; };
  for (const CodeInfo& row : codeTable) {
    if (std::ranges::equal(id, row.id, sameLetter)) return row.code;
  }
  return std::nullopt;
}

std::string_view explanationOf(Code code) {
  const auto pages = explanationFiles();
  const auto page = std::ranges::find(pages, infoOf(code).id, &EmbeddedFile::name);
  return page != pages.end() ? page->text : std::string_view{};
}

}  // namespace skald::compiler
