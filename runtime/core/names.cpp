#include "runtime/core/names.hpp"

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/scanner.hpp"
#include "runtime/core/unicode.hpp"

namespace skald {
namespace {

bool isAsciiByte(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool isWordSeparator(char byte) { return byte == '_' || byte == '-'; }

/// Like `foldName(name) == folded`, but most names are told apart by their first letter.
bool foldsTo(std::string_view name, std::string_view folded) {
  std::size_t matched = 0;
  for (const char byte : name) {
    if (!isAsciiByte(byte)) return foldName(name) == folded;
    if (isWordSeparator(byte)) continue;
    if (matched == folded.size() || folded[matched] != asciiLower(byte)) return false;
    ++matched;
  }
  return matched == folded.size();
}

}  // namespace

std::string foldName(std::string_view name) {
  std::string folded{name};
  bool isAscii = true;
  auto end = folded.begin();
  for (const char byte : name) {
    isAscii = isAscii && isAsciiByte(byte);
    if (!isWordSeparator(byte)) *end++ = asciiLower(byte);
  }
  folded.erase(end, folded.end());
  if (!isAscii) folded = lowerCase(folded);
  return folded;
}

std::optional<std::uint32_t> findByWireName(std::span<const Field> fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::wireName);
  if (found == fields.end()) {
    const std::string folded = foldName(name);
    found = std::ranges::find_if(fields, [&](const Field& field) { return foldsTo(field.wireName, folded); });
  }
  if (found == fields.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - fields.begin());
}

}  // namespace skald
