#pragma once

#include <vector>

#include "compiler/format/page.hpp"
#include "compiler/syntax/concrete.hpp"

namespace skald::compiler::format {

/// Turns the words of a file into pieces, in order, and puts each comment between the words that it stood between.
/// A comment goes after the groups that close there and before those that open, so it splits only those around it.
class Composer {
 public:
  explicit Composer(const std::vector<concrete::Word>& words) : words_{words} {}

  /// Adds the next word.
  void word();
  /// Follows an item of a list. The last has its comma only if the list takes several lines.
  void comma(bool last);
  void space();
  /// Adds a `Break` or `TightBreak`.
  void allowBreak(Mark mark = Mark::Break);
  /// Adds the comments that are left before the word that closes a list.
  void finishList();
  void add(Mark mark) { pieces_.push_back({mark}); }

  void group(const auto& compose) {
    addComments(true);
    add(Mark::Open);
    compose();
    add(Mark::Close);
  }
  void indented(const auto& compose) {
    add(Mark::Indent);
    compose();
    add(Mark::Outdent);
  }
  /// Only a comment can end a line in there.
  void unbroken(const auto& compose) {
    ++unbroken_;
    compose();
    --unbroken_;
  }

  [[nodiscard]] bool hasComments() const { return !words_[word_].comments.empty(); }
  /// Whether an empty line comes before the next word or comment that starts a line.
  [[nodiscard]] bool atBlankLine() const;
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

 private:
  void addRemarks();
  void addComment();
  void addComments(bool keepBlankLine);

  const std::vector<concrete::Word>& words_;
  std::vector<Piece> pieces_;
  std::size_t word_ = 0;
  std::size_t comment_ = 0;  ///< The next of those before `word_`.
  bool afterNote_ = false;
  std::size_t unbroken_ = 0;
};

}  // namespace skald::compiler::format
