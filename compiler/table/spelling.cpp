#include "compiler/table/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "compiler/source/unicode.hpp"

namespace skald::compiler::table {
namespace {

/// The plain spelling of what word processors and spreadsheets put in as one types.
std::string_view plainFormOf(char32_t letter) {
  constexpr std::array<std::pair<std::u32string_view, std::string_view>, 8> forms{{{U"“”„‟«»", "\""},
                                                                                   {U"‘’‚‛", "'"},
                                                                                   {U"‐‑‒–—―−", "-"},
                                                                                   {U"→⟶➔➜➝➞➡⇨\uF0E0", "->"},
                                                                                   {U"⇒⟹\uF0E8", "=>"},
                                                                                   {U"≤", "<="},
                                                                                   {U"≥", ">="},
                                                                                   {U"≠", "!="}}};
  for (const auto& [letters, plain] : forms) {
    if (letters.find(letter) != std::u32string_view::npos) return plain;
  }
  return {};
}

/// With plain punctuation and single plain spaces, its accents apart from their letters, and nothing invisible.
std::string plainSpelling(std::string_view utf8, bool foldCase) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                                                      (foldCase ? UTF8PROC_CASEFOLD : 0));
  std::string plain;
  while (!utf8.empty()) {
    const std::int32_t letter = takeCodePoint(utf8);
    if (const std::string_view form = letter < 0x80 ? "" : plainFormOf(static_cast<char32_t>(letter)); !form.empty()) {
      plain += form;
      continue;
    }
    std::array<utf8proc_int32_t, 20> parts{};
    const utf8proc_ssize_t count = utf8proc_decompose_char(letter, parts.data(), parts.size(), options, nullptr);
    for (utf8proc_ssize_t index = 0; index < count; ++index) {
      const utf8proc_int32_t part = parts.at(static_cast<std::size_t>(index));
      if (part > ' ') plain += encodeUtf8(part).value_or("");
      if (part <= ' ' && !plain.empty() && !plain.ends_with(' ')) plain += ' ';
    }
  }
  if (plain.ends_with(' ')) plain.pop_back();
  return plain;
}

/// One cell, with its quoted strings apart from the rest.
struct Wording {
  std::string words;
  std::vector<std::string> strings;
};

Wording wordingOf(std::string_view text) {
  Wording wording;
  bool quoted = false;
  char previous = ' ';
  for (const char byte : plainSpelling(text, false)) {
    if (byte == '"' && previous != '\\') {
      quoted = !quoted;
      if (quoted) wording.strings.emplace_back();
      wording.words += byte;
    } else {
      (quoted ? wording.strings.back() : wording.words) += byte;
    }
    previous = previous == '\\' ? ' ' : byte;
  }
  return wording;
}

/// An arrow before a state stands for `goto` or `to`, and both words may be left out.
std::string essenceOf(std::string_view words) {
  const std::string folded = plainSpelling(words, true) + ' ';
  constexpr std::array<std::string_view, 7> fillers{"-->", "->", "=>", "goto ", "go to ", "to ", " "};
  std::string essence;
  for (std::string_view rest = folded; !rest.empty();) {
    const std::size_t place = folded.size() - rest.size();
    const bool startsWord = place == 0 || std::string_view{" :;(>"}.find(folded[place - 1]) != std::string_view::npos;
    const auto* filler = std::ranges::find_if(fillers, [&](std::string_view one) {
      return rest.starts_with(one) && (startsWord || std::isalpha(one.front()) == 0);
    });
    const std::size_t close = rest.starts_with("(from ") ? rest.find_first_of(" ()", 6) : std::string_view::npos;
    if (filler != fillers.end()) {
      rest.remove_prefix(filler->size());
    } else if (close != std::string_view::npos && rest[close] == ')') {
      rest.remove_prefix(close + 1);
    } else {
      essence += rest.front();
      rest.remove_prefix(1);
    }
  }
  if (essence.ends_with('.')) essence.pop_back();
  if (essence == "-" || essence == "n/a") return {};
  // `goto Stay` is not `stay`.
  constexpr std::array<std::string_view, 9> verdicts{"stay",      "defer", "ignore",  "reject", "illegal",
                                                     "duplicate", "late",  "counted", "manual"};
  const bool isTarget = std::ranges::find(verdicts, essence) != verdicts.end() && !folded.starts_with(essence);
  return isTarget ? "goto" + essence : essence;
}

bool isInOneCase(std::string_view text) {
  const auto has = [&](int (*isOfCase)(int)) {
    return std::ranges::any_of(text, [&](char byte) { return isOfCase(static_cast<unsigned char>(byte)) != 0; });
  };
  return !has(std::isupper) || !has(std::islower);
}

}  // namespace

std::string foldedName(std::string_view utf8) {
  std::string name = plainSpelling(utf8, true);
  std::erase_if(name, [](char byte) { return std::string_view{" _-()"}.find(byte) != std::string_view::npos; });
  return name;
}

bool saysTheSame(std::string_view saved, std::string_view generated) {
  if (saved == generated) return true;
  const Wording left = wordingOf(saved);
  const Wording right = wordingOf(generated);
  // Letter case matters inside a string, unless the whole cell has lost it.
  const bool foldCase = isInOneCase(saved);
  return essenceOf(left.words) == essenceOf(right.words) &&
         std::ranges::equal(left.strings, right.strings, [&](const std::string& one, const std::string& other) {
           return plainSpelling(one, foldCase) == plainSpelling(other, foldCase);
         });
}

std::string trimmedCell(std::string_view utf8) {
  std::size_t begin = utf8.size();
  std::size_t end = 0;
  for (std::string_view rest = utf8; !rest.empty();) {
    const std::size_t offset = utf8.size() - rest.size();
    const std::int32_t letter = takeCodePoint(rest);
    const utf8proc_category_t category = utf8proc_category(std::max(letter, 0));
    if (letter <= ' ' || category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_CF) continue;
    begin = std::min(begin, offset);
    end = utf8.size() - rest.size();
  }
  if (begin < end && utf8[begin] == '\'') ++begin;
  return begin < end ? std::string{utf8.substr(begin, end - begin)} : std::string{};
}

}  // namespace skald::compiler::table
