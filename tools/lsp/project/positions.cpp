#include "tools/lsp/project/positions.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace skald::lsp {
namespace {

constexpr std::string_view fileScheme = "file://";

/// The UTF-16 length of the character that a byte of UTF-8 starts; 0 if it starts none.
std::uint32_t unitsStartedBy(char byte) {
  if ((byte & 0xC0) == 0x80) return 0;
  return (byte & 0xF8) == 0xF0 ? 2 : 1;
}

}  // namespace

std::uint32_t offsetAt(const SourceFile& file, Position position) {
  if (position.line >= file.lineCount()) return static_cast<std::uint32_t>(file.text().size());
  std::uint32_t offset = file.lineStart(position.line + 1);
  std::uint32_t units = 0;
  for (const char byte : file.line(position.line + 1)) {
    units += unitsStartedBy(byte);
    if (units > position.character) break;
    ++offset;
  }
  return offset;
}

Position positionAt(const SourceFile& file, std::uint32_t offset) {
  const std::uint32_t line = file.lineOf(offset);
  Position position{line - 1};
  for (const char byte : file.text({.begin = file.lineStart(line), .end = offset})) {
    position.character += unitsStartedBy(byte);
  }
  return position;
}

std::string uriOfPath(const std::string& path) {
  return std::string{fileScheme} + boost::urls::encode(path, boost::urls::unreserved_chars + '/');
}

std::string pathOfUri(const std::string& uri) {
  const std::size_t root = uri.find('/', uri.starts_with(fileScheme) ? fileScheme.size() : 0);
  if (!uri.starts_with("file:") || root == std::string::npos) return uri;
  const auto encoded = boost::urls::make_pct_string_view(std::string_view{uri}.substr(root));
  return encoded ? encoded->decode() : uri.substr(root);
}

}  // namespace skald::lsp
