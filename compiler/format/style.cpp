#include "compiler/format/style.hpp"

#include <algorithm>
#include <span>

#include "compiler/format/composer.hpp"

namespace skald::compiler::format {
namespace {

using concrete::Kind;
using concrete::Node;
using Nodes = std::span<const Node>;

bool hasPart(const Node& node, Kind kind) { return std::ranges::count(node.parts, kind, &Node::kind) > 0; }

bool hasBody(const Node& node) {
  return hasPart(node, Kind::Block) || hasPart(node, Kind::Members) || node.kind == Kind::Listing;
}

/// Without the brackets around them.
Nodes itemsOf(Nodes list) { return list.subspan(1, list.size() - 2); }

bool isMethodCall(const Node& node) { return node.kind == Kind::Suffix && node.parts.back().kind == Kind::Arguments; }

bool isAtom(const Node& node) {
  return node.parts.empty() || node.kind == Kind::String ||
         (node.kind == Kind::Operand && node.parts.size() == 2 && node.parts.back().kind == Kind::Symbol);
}

/// Whether an expression is one list or call, which can start on the line before it and break inside.
bool isBracketed(const Node& node) {
  if (node.kind == Kind::Collection) return true;
  return node.kind == Kind::Phrase && (hasPart(node, Kind::Fields) || hasPart(node, Kind::Arguments));
}

class Stylist {
 public:
  explicit Stylist(const concrete::Document& tree) : words_{tree.words}, out_{tree.words} {}

  void write(const Node& node) {
    const Nodes parts = node.parts;
    switch (node.kind) {
      case Kind::Symbol:
      case Kind::Name: return out_.word();
      case Kind::File: return writeFile(parts);
      case Kind::Compact:
      case Kind::Annotation:
      case Kind::Suffix: return writeCompact(parts);
      case Kind::String: return out_.unbroken([&] { writeCompact(parts); });
      case Kind::State: return writeState(node);
      case Kind::Members: return writeBlock(parts, false);
      case Kind::Block: return writeBlock(parts, true);
      case Kind::Fields: return writeList(parts, Mark::Break);
      case Kind::Arguments: return writeList(parts, Mark::TightBreak);
      case Kind::Collection: return writeCollection(parts);
      case Kind::Listing: return writeListing(parts);
      case Kind::Series:
      case Kind::Answers: return writeSeries(parts);
      case Kind::Message: return writeMessage(parts);
      case Kind::Call: return writeCall(parts);
      case Kind::If: return writeIf(parts);
      case Kind::Clause: return writeHanging([&] { writeSeries(parts); });
      case Kind::Definition: return writeDefinition(parts);
      case Kind::Choice: return writeChoice(node);
      case Kind::Operation: return writeOperation(parts);
      case Kind::Operand: return writeOperand(parts);
      default: return writePhrase(parts);
    }
  }

  [[nodiscard]] const std::vector<Piece>& pieces() const { return out_.pieces(); }

 private:
  [[nodiscard]] std::string_view firstWord(const Node& node) const { return words_[node.word].text; }
  [[nodiscard]] bool is(const Node& node, std::initializer_list<std::string_view> symbols) const {
    return node.kind == Kind::Symbol && std::ranges::count(symbols, firstWord(node)) > 0;
  }
  [[nodiscard]] bool isFinalState(const Node& node) const { return is(node.parts.front(), {"success", "failure"}); }
  [[nodiscard]] bool standsApart(const Node& node) const {
    return node.kind == Kind::Section || (node.kind == Kind::State && hasBody(node) && !isFinalState(node));
  }

  [[nodiscard]] bool takesSpace(const Node& left, const Node& right) const {
    return !is(left, {".", "("}) && !is(right, {".", ",", ":", "(", ")"}) && right.kind != Kind::Arguments &&
           right.kind != Kind::Suffix && right.kind != Kind::Clause;  // a clause brings its own
  }

  void writePhrase(Nodes parts) {
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (index > 0 && takesSpace(parts[index - 1], parts[index])) out_.space();
      write(parts[index]);
    }
  }

  void writeCompact(Nodes parts) {
    for (std::size_t index = 0; index < parts.size(); ++index) {
      write(parts[index]);
      if (index > 0 && is(parts[index], {","}) && !is(parts.front(), {"\""})) out_.space();
    }
  }

  /// After a space, or indented on the next line if it does not fit.
  void writeHanging(const auto& compose) {
    out_.group([&] {
      out_.indented([&] {
        out_.allowBreak();
        compose();
      });
    });
  }

  /// Fills lines, and breaks after a separator.
  void writeSeries(Nodes parts) {
    const auto isSeparator = [&](const Node& part) { return is(part, {",", "|", "&"}); };
    for (auto begin = parts.begin(); begin != parts.end();) {
      const auto separator = std::find_if(begin, parts.end(), isSeparator);
      const Nodes item{begin, separator == parts.end() ? separator : separator + 1};
      if (begin == parts.begin()) {
        writePhrase(item);
      } else {
        writeHanging([&] { writePhrase(item); });
      }
      begin += std::ssize(item);
    }
  }

  void writeLines(Nodes items) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      const Node& item = items[index];
      // Without the comma, a service's `retry` would belong to the command before it.
      if (index > 0 && item.kind == Kind::Retry && isCommand(items[index - 1])) out_.comma(false);
      out_.allowBreak();
      if (index > 0 && (out_.atBlankLine() || standsApart(item) || standsApart(items[index - 1]))) {
        out_.add(Mark::BlankLine);
      }
      write(item);
    }
    out_.finishList();
  }

  [[nodiscard]] bool isCommand(const Node& node) const {
    return std::ranges::any_of(node.parts, [&](const Node& part) { return is(part, {"command"}); });
  }

  void writeFile(Nodes parts) { writeLines(parts.first(parts.size() - 1)); }

  /// Writes both brackets, and between them what `compose` writes, unless there is nothing at all.
  void writeEnclosed(Nodes list, Mark padding, const auto& compose) {
    out_.word();
    if (list.size() > 2 || out_.hasComments()) {
      out_.indented(compose);
      out_.allowBreak(padding);
    }
    out_.word();
  }

  /// Into the group that is open.
  void writeBraces(Nodes block, bool mayShareLine) {
    const Nodes items = itemsOf(block);
    writeEnclosed(block, Mark::Break, [&] {
      if (items.size() > 1 || (items.size() == 1 && (!mayShareLine || hasBody(items[0])))) out_.add(Mark::Split);
      writeLines(items);
    });
  }

  void writeBlock(Nodes block, bool mayShareLine) {
    out_.group([&] { writeBraces(block, mayShareLine); });
  }

  void writeState(const Node& state) {
    const Nodes parts = state.parts;
    if (!isFinalState(state) || !hasBody(state)) return writePhrase(parts);
    writePhrase(parts.first(parts.size() - 1));
    out_.space();
    writeBlock(parts.back().parts, true);
  }

  /// The branches share one line, or none does.
  void writeIf(Nodes parts) {
    const bool isShort = std::ranges::count(parts, Kind::Block, &Node::kind) <= 2;
    out_.group([&] {
      for (const Node& part : parts) {
        if (&part != parts.data()) out_.space();
        if (part.kind == Kind::Block) {
          writeBraces(part.parts, isShort);
        } else {
          write(part);
        }
      }
    });
  }

  void writeList(Nodes list, Mark padding, bool fillsLines = false) {
    const Nodes items = itemsOf(list);
    const auto writeItem = [&](const Node& item) {
      const bool first = &item == items.data();
      out_.allowBreak(first ? padding : Mark::Break);
      if (!first && !fillsLines && out_.atBlankLine()) out_.add(Mark::BlankLine);
      write(item);
    };
    out_.group([&] {
      writeEnclosed(list, padding, [&] {
        for (const Node& item : items) {
          if (fillsLines && &item != items.data() && !out_.hasComments()) {
            out_.group([&] { writeItem(item); });
          } else {
            writeItem(item);
          }
          out_.comma(&item == &items.back());
        }
        out_.finishList();
      });
    });
  }

  void writeCollection(Nodes list) {
    if (is(list[1], {":"})) return writeCompact(list);
    writeList(list, Mark::TightBreak, std::ranges::all_of(itemsOf(list), isAtom));
  }

  void writeListing(Nodes parts) {
    writePhrase(parts.first(2));
    out_.space();
    writeList(parts.subspan(2), Mark::Break);
  }

  /// The head, then each clause on an indented line of its own. With `mayShareLine`, a lone clause need not be.
  void writeClauses(Nodes parts, bool mayShareLine, const auto& startsClause) {
    auto begin = std::ranges::find_if(parts, startsClause);
    out_.group([&] {
      writePhrase({parts.begin(), begin});
      if (std::ranges::count_if(parts, startsClause) > (mayShareLine ? 1 : 0)) out_.add(Mark::Split);
      out_.indented([&] {
        while (begin != parts.end()) {
          const auto end = std::find_if(begin + 1, parts.end(), startsClause);
          out_.allowBreak();
          writePhrase({begin, end});
          begin = end;
        }
      });
    });
  }

  void writeMessage(Nodes parts) {
    if (parts.front().kind == Kind::Annotation) {
      write(parts.front());
      out_.allowBreak();
      parts = parts.subspan(1);
    }
    writeClauses(parts, false, [](const Node& part) { return part.kind == Kind::Answers || part.kind == Kind::Retry; });
  }

  void writeCall(Nodes parts) {
    writeClauses(parts, true,
                 [&](const Node& part) { return part.kind == Kind::Retry || is(part, {"undo", "limit"}); });
  }

  void writeDefinition(Nodes parts) {
    const bool inBraces = is(parts.back(), {"}"});
    writePhrase(parts.first(parts.size() - (inBraces ? 3 : 1)));
    if (inBraces) {
      out_.space();
      writeBlock(parts.last(3), true);
    } else if (isBracketed(parts.back()) && !is(parts.front(), {"fn"})) {
      out_.space();
      write(parts.back());
    } else {
      writeHanging([&] { write(parts.back()); });
    }
  }

  /// A chain of choices takes a line for each case.
  void writeChoice(const Node& choice) {
    const bool isChain = choice.parts.back().kind == Kind::Choice;
    out_.group([&] {
      write(choice.parts.front());
      out_.indented([&] {
        for (const Node* link = &choice; link->kind == Kind::Choice;) {
          if (isChain) {
            out_.space();
          } else {
            out_.allowBreak();
          }
          writeOperator(link->parts[1], link->parts[2]);
          out_.allowBreak();
          const Node& rest = link->parts[4];
          writeOperator(link->parts[3], rest.kind == Kind::Choice ? rest.parts.front() : rest);
          link = &rest;
        }
      });
    });
  }

  void writeOperator(const Node& symbol, const Node& operand) {
    write(symbol);
    out_.space();
    write(operand);
  }

  void writeOperation(Nodes parts) {
    out_.group([&] {
      write(parts.front());
      out_.indented([&] {
        for (std::size_t index = 1; index < parts.size(); index += 2) {
          out_.allowBreak();
          writeOperator(parts[index], parts[index + 1]);
        }
      });
    });
  }

  /// A chain breaks before each call but its first.
  void writeOperand(Nodes parts) {
    const auto isCall = [](const Node& part) { return isMethodCall(part) || isBracketed(part); };
    const auto first = std::ranges::find_if(parts, isCall);
    const auto second = first == parts.end() ? first : std::find_if(first + 1, parts.end(), isMethodCall);
    if (second == parts.end()) return writeCompact(parts);
    out_.group([&] {
      writeCompact({parts.begin(), second});
      out_.indented([&] {
        for (const Node& part : Nodes{second, parts.end()}) {
          if (isMethodCall(part)) out_.allowBreak(Mark::TightBreak);
          write(part);
        }
      });
    });
  }

  const std::vector<concrete::Word>& words_;
  Composer out_;
};

}  // namespace

std::vector<Piece> applyStyle(const concrete::Document& tree) {
  Stylist stylist{tree};
  stylist.write(tree.root);
  return stylist.pieces();
}

}  // namespace skald::compiler::format
