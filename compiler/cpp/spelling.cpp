#include "compiler/cpp/spelling.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace skald::compiler::cpp {
namespace {

// Each word has a space on both sides.
constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if"
    " inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct"
    " switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual"
    " void volatile wchar_t while xor xor_eq std skald ";

// Of the C library, POSIX and the compilers.
constexpr std::string_view macros =
    " alloca assert assert_perror errno h_addr h_errno i386 linux math_errhandling offsetof sched_priority setjmp"
    " sigmask stderr stdin stdout strdupa strndupa unix AF_DECnet PF_DECnet L_ctermid L_cuserid L_tmpnam P_tmpdir ";
constexpr std::array<std::string_view, 20> macroPrefixes{"M_",   "PRI", "SCN",      "SYS_",   "d_",     "ifa_", "ifc_",
                                                         "ifr_", "s6_", "sa_",      "si_",    "sigev_", "st_",  "va_",
                                                         "ss_",  "rm_", "pthread_", "BOOST_", "FMT_",   "LC_"};

// A namespace cannot share its name with one of these.
constexpr std::string_view globalNames =
    " abort abs accept access acct alarm bind boost clock clone close connect crypt daemon div dup exit exp floor fmt"
    " fork free gamma index kill link listen log main nice open pause pipe poll posix raise rand random read recv"
    " remainder remove rename revoke rewind round select send shutdown signal sleep socket splice stat sync system tee"
    " time times timezone truncate unlink wait write ";

bool isAmong(std::string_view words, std::string_view word) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

constexpr bool isWithin(std::int32_t point, std::int32_t first, std::int32_t last) {
  return point >= first && point <= last;
}

/// Letters that both compilers take in an identifier with no warning: Latin, Greek, Cyrillic, kana, Han and Hangul.
bool isSafeLetter(std::int32_t point) {
  constexpr std::array<std::pair<std::int32_t, std::int32_t>, 12> ranges{{{'a', 'z'},
                                                                          {'A', 'Z'},
                                                                          {0xC0, 0xD6},
                                                                          {0xD8, 0xF6},
                                                                          {0xF8, 0x17F},
                                                                          {0x3A3, 0x3CE},
                                                                          {0x391, 0x3A1},
                                                                          {0x400, 0x45F},
                                                                          {0x3041, 0x3096},
                                                                          {0x30A1, 0x30FA},
                                                                          {0x4E00, 0x9FA5},
                                                                          {0xAC00, 0xD7A3}}};
  return std::ranges::any_of(ranges, [&](const auto& range) { return isWithin(point, range.first, range.second); });
}

/// A byte that is not UTF-8 comes as U+FFFD.
template <class Visit>
void forEachCharacter(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    std::int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &point);
    const std::size_t taken = size > 0 ? static_cast<std::size_t>(size) : 1;
    visit(size > 0 ? point : 0xFFFD, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

}  // namespace

bool looksLikeMacro(std::string_view name) {
  return name.size() > 1 && isWithin(name[0], 'A', 'Z') && std::ranges::all_of(name, [](char byte) {
           return isWithin(byte, 'A', 'Z') || isWithin(byte, '0', '9') || byte == '_';
         });
}

std::string identifier(std::string_view name) {
  std::string safe;
  forEachCharacter(name, [&](std::int32_t point, std::string_view bytes) {
    if (isSafeLetter(point) || isWithin(point, '0', '9')) {
      safe += bytes;
    } else if (point >= 0x80) {
      safe += fmt::format("u{:04x}", point);
    } else if (!safe.ends_with('_')) {
      safe += '_';
    }
  });
  // C++ reserves names that start with `_` or hold `__`.
  if (safe.empty() || safe[0] == '_' || isWithin(safe[0], '0', '9')) safe.insert(0, "x");
  const bool clashes = isAmong(keywords, safe) || isAmong(macros, safe) || looksLikeMacro(safe) ||
                       std::ranges::any_of(macroPrefixes, [&](auto prefix) { return safe.starts_with(prefix); });
  return clashes && !safe.ends_with('_') ? safe + '_' : safe;
}

std::string namespaceFor(std::string_view name) {
  const std::string safe = identifier(name);
  return isAmong(globalNames, safe) ? safe + '_' : safe;
}

std::string stringLiteral(std::string_view bytes) {
  std::string literal = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\' || (byte == '?' && literal.ends_with('?'))) {  // two make a trigraph
      literal += {'\\', byte};
    } else if (isWithin(byte, ' ', '~')) {
      literal += byte;
    } else {
      literal += byte == '\n' ? "\\n" : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return literal + '"';
}

std::string intLiteral(std::int64_t value) { return value == INT64_MIN ? "INT64_MIN" : std::to_string(value); }

std::string decimalLiteral(const Decimal& value) { return value.text() + "_dec"; }

std::string commentText(std::string_view text) {
  std::string line;
  forEachCharacter(text, [&](std::int32_t point, std::string_view bytes) {
    if (point == '?' && line.ends_with('?')) line += ' ';
    const utf8proc_category_t category = utf8proc_category(point);
    line += category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS && point != 0xFFFD ? bytes : " ";
  });
  // A last backslash would join the next line to the comment.
  line.erase(line.find_last_not_of(" \\") + 1);
  return line;
}

std::string Names::claim(std::string_view name) {
  const std::string wanted = identifier(name);
  std::string free = wanted;
  while (has(free)) free = fmt::format("{}{}{}", wanted, wanted.ends_with('_') ? "" : "_", ++repeats_[wanted] + 1);
  repeats_.try_emplace(free);
  return free;
}

bool Names::has(const std::string& name) const {
  return repeats_.contains(name) || (outer_ != nullptr && outer_->has(name));
}

}  // namespace skald::compiler::cpp
