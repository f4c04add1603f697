#include "compiler/source/unicode.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace skald::compiler {
namespace {

const utf8proc_uint8_t* bytesOf(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

DecodedText decodeUtf8(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::size_t offset = bytes.size() - rest.size();
    const std::int32_t codePoint = takeCodePoint(rest);
    if (codePoint > 0) continue;
    return {std::string{bytes.substr(0, offset)},
            codePoint == 0 ? "a NUL byte follows here, so this is not a text file"
                           : fmt::format("the byte 0x{:02X} here is not UTF-8", bytesOf(bytes)[offset])};
  }
  return {std::string{bytes}};
}

DecodedText decodeUtf16(std::string_view bytes, bool bigEndian) {
  const auto takeUnit = [&]() -> std::int32_t {
    if (bytes.size() < 2) return 0;
    const std::int32_t unit = bytesOf(bytes)[bigEndian ? 0 : 1] * 0x100 + bytesOf(bytes)[bigEndian ? 1 : 0];
    bytes.remove_prefix(2);
    return unit;
  };
  DecodedText decoded;
  while (!bytes.empty()) {
    std::int32_t codePoint = takeUnit();
    if (codePoint >= 0xD800 && codePoint < 0xDC00) {
      const std::int32_t low = takeUnit() - 0xDC00;
      if (low >= 0 && low < 0x400) codePoint = 0x10000 + (codePoint - 0xD800) * 0x400 + low;
    }
    const std::optional<std::string> encoded = encodeUtf8(codePoint);
    if (!encoded || codePoint == 0)
      return {std::move(decoded.text), "the file starts like UTF-16, but is not from here"};
    decoded.text += *encoded;
  }
  return decoded;
}

}  // namespace

std::int32_t takeCodePoint(std::string_view& text) {
  utf8proc_int32_t codePoint = -1;
  const utf8proc_ssize_t size = utf8proc_iterate(bytesOf(text), static_cast<utf8proc_ssize_t>(text.size()), &codePoint);
  text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  return size > 0 ? codePoint : -1;
}

DecodedText decodeText(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return decodeUtf16(bytes.substr(2), bytes[0] == '\xFE');
  }
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return decodeUtf16(bytes, bytes[0] == 0);
  return decodeUtf8(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

std::optional<std::string> encodeUtf8(std::int32_t codePoint) {
  if (!utf8proc_codepoint_valid(codePoint)) return std::nullopt;
  std::array<utf8proc_uint8_t, 4> bytes{};
  return std::string(bytes.begin(), bytes.begin() + utf8proc_encode_char(codePoint, bytes.data()));
}

std::string composed(std::string_view utf8) {
  // Reordering marks takes quadratic time, and no real name is this long.
  constexpr std::size_t longestName = 1024;
  const bool ascii = std::ranges::none_of(utf8, [](char byte) { return (byte & 0x80) != 0; });
  if (ascii || utf8.size() > longestName) return std::string{utf8};
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> normal{utf8proc_NFC(bytesOf(std::string{utf8})),
                                                                       &std::free};
  return reinterpret_cast<const char*>(normal.get());
}

std::string withInitial(std::string_view name, bool upperCase) {
  const std::int32_t initial = takeCodePoint(name);
  return encodeUtf8(upperCase ? utf8proc_toupper(initial) : utf8proc_tolower(initial)).value_or("") + std::string{name};
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::int32_t codePoint = takeCodePoint(text);
    const utf8proc_category_t category = utf8proc_category(std::max(codePoint, 0));
    const bool hidden = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
                        category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP || codePoint == 0xFFFE ||
                        codePoint == 0xFFFF;  // XML cannot hold the last two
    shown += codePoint == '\t' ? "    " : hidden ? "\uFFFD" : *encodeUtf8(codePoint);
  }
  return shown;
}

std::size_t displayWidth(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += static_cast<std::size_t>(utf8proc_charwidth(takeCodePoint(text)));
  return width;
}

}  // namespace skald::compiler
