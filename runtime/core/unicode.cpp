#include "runtime/core/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace skald {
namespace {

using CodePoint = utf8proc_int32_t;

constexpr CodePoint replacementCharacter = 0xfffd;

bool startsCodePoint(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }

std::size_t decodeFirst(std::string_view text, CodePoint& point) {
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
  return size > 0 ? static_cast<std::size_t>(size) : 0;
}

/// A byte that is not UTF-8 gives U+FFFD.
CodePoint takeCodePoint(std::string_view& text) {
  CodePoint point = 0;
  const std::size_t size = decodeFirst(text, point);
  text.remove_prefix(std::max<std::size_t>(size, 1));
  return size > 0 ? point : replacementCharacter;
}

void appendCodePoint(std::string& out, CodePoint point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(point, bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(size));
}

bool isWhiteSpace(CodePoint point) {
  const utf8proc_category_t category = utf8proc_category(point);
  return (point >= '\t' && point <= '\r') || point == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

}  // namespace

std::size_t firstCharacterSize(std::string_view text) {
  CodePoint point = 0;
  return decodeFirst(text, point);
}

bool isUtf8(std::string_view text) {
  while (const std::size_t size = firstCharacterSize(text)) text.remove_prefix(size);
  return text.empty();
}

std::size_t countCodePoints(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, startsCodePoint));
}

std::string_view firstCodePoints(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    ++end;
    while (end < text.size() && !startsCodePoint(text[end])) ++end;
  }
  return text.substr(0, end);
}

std::string upperCase(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const CodePoint point = takeCodePoint(text);
    // utf8proc would give the rare capital ẞ, where Unicode and German spelling give two letters.
    if (point == U'ß') {
      out += "SS";
    } else {
      appendCodePoint(out, utf8proc_toupper(point));
    }
  }
  return out;
}

std::string lowerCase(std::string_view text) {
  std::string out;
  while (!text.empty()) appendCodePoint(out, utf8proc_tolower(takeCodePoint(text)));
  return out;
}

std::string_view trimSpace(std::string_view text) {
  const char* start = nullptr;
  const char* end = nullptr;
  while (!text.empty()) {
    const char* here = text.data();
    if (isWhiteSpace(takeCodePoint(text))) continue;
    if (start == nullptr) start = here;
    end = text.data();
  }
  return {start, end};
}

std::string excerptOf(std::string_view text) {
  constexpr int longest = 40;
  std::string out;
  for (int count = 0; count < longest && !text.empty(); ++count) {
    const CodePoint point = takeCodePoint(text);
    const utf8proc_category_t category = utf8proc_category(point);
    const bool unprintable = category >= UTF8PROC_CATEGORY_ZL && category <= UTF8PROC_CATEGORY_CF;
    appendCodePoint(out, unprintable ? replacementCharacter : point);
  }
  return text.empty() ? out : out + "...";
}

}  // namespace skald
