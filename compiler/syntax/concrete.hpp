#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/diagnostics/diagnostic.hpp"

// The source as it was written, for tools that write it again. All text points into the parsed text.
namespace skald::compiler::concrete {

struct Comment {
  std::string_view text;
  bool startsLine = false;
  bool followsBlankLine = false;
  bool precedesComma = false;

  [[nodiscard]] bool endsLine() const {
    return text.starts_with("//") || text.find_first_of("\r\n") != std::string_view::npos;
  }
};

/// A token. The commas between the items of a list are left out, as the tree already tells the items apart.
struct Word {
  std::string_view text;
  std::vector<Comment> comments;  ///< Between the word before and this one.
  bool followsBlankLine = false;
};

/// Rules that are laid out alike share a kind.
enum class Kind : std::uint8_t {
  Symbol,  ///< A keyword, literal or punctuation mark.
  Name,    ///< A lower-case name, even if it is spelled like a keyword.
  File,
  Phrase,      ///< Parts with spaces between them.
  Compact,     ///< Parts that touch, such as `list<int>?`.
  Section,     ///< A saga, service, test or choreography.
  State,       ///< Also a final one.
  Members,     ///< The braces of a section or state.
  Block,       ///< Statements in braces.
  Fields,      ///< A list in braces.
  Arguments,   ///< A list in parentheses.
  Collection,  ///< A list in brackets.
  Listing,     ///< An enum or policy: two words and a list in braces.
  Series,      ///< Names with commas between them.
  Annotation,
  Message,  ///< The declaration of an event or command.
  Answers,
  Retry,
  Call,
  If,
  Clause,      ///< A part that may move to the next line, such as `because ...`.
  Definition,  ///< It ends in an expression that may move to the next line.
  Choice,      ///< `c ? a : b`
  Operation,   ///< Operands with binary operators of one precedence between them.
  Operand,     ///< A value with its prefixes and suffixes.
  Suffix,
  String,
};

/// A rule that has a single part is replaced by that part.
struct Node {
  Kind kind = Kind::Symbol;
  std::uint32_t word = 0;  ///< The first.
  std::vector<Node> parts;

  bool operator==(const Node&) const = default;
};

struct Document {
  std::vector<Word> words;  ///< The last is empty, and stands for the end of the file.
  Node root;
};

/// Gives nothing if it reports an error.
[[nodiscard]] std::optional<Document> parse(FileId file, const std::string& text, Diagnostics& diagnostics);

}  // namespace skald::compiler::concrete
