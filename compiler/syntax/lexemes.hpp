#pragma once

#include <cctype>
#include <cstdint>
#include <string_view>
#include <vector>

namespace skald::compiler {

enum class LexemeKind : std::uint8_t { Name, UpperName, Keyword, Number, Text, Comment, Symbol };

/// A token, for those who cannot rely on the text having a tree. A `Keyword` may be serving as a name.
struct Lexeme {
  LexemeKind kind = LexemeKind::Symbol;
  std::string_view text;
  std::uint32_t begin = 0;
  bool startsLine = false;

  [[nodiscard]] std::uint32_t end() const { return begin + static_cast<std::uint32_t>(text.size()); }
  [[nodiscard]] bool isWord() const { return kind <= LexemeKind::Keyword; }
};

/// `text` is valid UTF-8 and outlives the result, which is empty past the limit on tokens.
[[nodiscard]] std::vector<Lexeme> lex(std::string_view text);

/// Any byte of a character outside ASCII counts.
[[nodiscard]] inline bool isNameByte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 || std::isalnum(code) != 0 || byte == '_';
}

}  // namespace skald::compiler
