#include "compiler/format/format.hpp"

#include <algorithm>

#include "compiler/format/style.hpp"
#include "compiler/source/file_reader.hpp"

namespace skald::compiler {
namespace {

std::string_view lineEndingOf(std::string_view text) {
  const std::size_t end = text.find('\n');
  return end != std::string_view::npos && text.substr(0, end).ends_with('\r') ? "\r\n" : "\n";
}

bool readsAs(const concrete::Document& original, FileId file, const std::string& text) {
  if (text.size() > maxSourceBytes) return false;
  Diagnostics unused;
  const std::optional<concrete::Document> tree = concrete::parse(file, text, unused);
  const auto alike = [](const concrete::Word& one, const concrete::Word& other) {
    return one.text == other.text && one.comments.size() == other.comments.size();
  };
  return tree && tree->root == original.root && std::ranges::equal(tree->words, original.words, alike);
}

}  // namespace

std::optional<std::string> formatSource(FileId file, const std::string& text, Diagnostics& diagnostics) {
  const std::optional<concrete::Document> tree = concrete::parse(file, text, diagnostics);
  if (!tree) return std::nullopt;
  std::string formatted = format::typeset(format::applyStyle(*tree), lineEndingOf(text));
  if (formatted == text || readsAs(*tree, file, formatted)) return formatted;
  diagnostics.push_back({.code = Code::LimitExceeded,
                         .span = {file},
                         .message = "once formatted, this file would be past a size limit or be read differently",
                         .help = "split it into files that import each other"});
  return std::nullopt;
}

}  // namespace skald::compiler
