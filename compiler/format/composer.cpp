#include "compiler/format/composer.hpp"

#include <algorithm>

namespace skald::compiler::format {

void Composer::word() {
  addComments(true);
  const std::string_view text = words_[word_].text;
  if (hasComments() && text != ")" && text != "]" && text != ",") add(Mark::Space);
  pieces_.push_back({Mark::Text, text});
  ++word_;
  comment_ = 0;
}

void Composer::comma(bool last) {
  const auto& comments = words_[word_].comments;
  while (comment_ < comments.size() && comments[comment_].precedesComma && !comments[comment_].startsLine &&
         !comments[comment_].endsLine()) {
    addComment();
  }
  if (!last) pieces_.push_back({Mark::Text, ","});
  if (last && unbroken_ == 0) add(Mark::LastComma);
}

void Composer::space() {
  addRemarks();
  add(Mark::Space);
}

void Composer::allowBreak(Mark mark) {
  addRemarks();
  if (unbroken_ == 0) {
    add(mark);
  } else if (mark == Mark::Break) {
    add(Mark::Space);
  }
}

void Composer::finishList() {
  addRemarks();
  if (comment_ == words_[word_].comments.size()) return;
  allowBreak();
  if (atBlankLine() && word_ > 0 && words_[word_ - 1].text.find_first_of("{[(") != 0) add(Mark::BlankLine);
  addComments(false);
}

bool Composer::atBlankLine() const {
  const concrete::Word& next = words_[word_];
  const auto note = std::ranges::find_if(next.comments, &concrete::Comment::startsLine);
  return note != next.comments.end() ? note->followsBlankLine : next.followsBlankLine;
}

void Composer::addRemarks() {
  const auto& comments = words_[word_].comments;
  while (comment_ < comments.size() && !comments[comment_].startsLine) addComment();
}

void Composer::addComment() {
  const auto& comments = words_[word_].comments;
  const concrete::Comment& comment = comments[comment_++];
  if (comment.startsLine) {
    if (afterNote_) add(Mark::EndLine);
    if (afterNote_ && comment.followsBlankLine) add(Mark::BlankLine);
    afterNote_ = true;
  } else {
    const bool inBracket = comment_ == 1 && (words_[word_ - 1].text == "(" || words_[word_ - 1].text == "[");
    if (!inBracket || comment.endsLine()) add(Mark::Space);
  }
  pieces_.push_back({comment.startsLine ? Mark::Note : Mark::Remark, comment.text});
  // After a comment of several lines another may follow, which would start a line if this one ended it.
  const bool endsRun = comment_ == comments.size() || comments[comment_].startsLine;
  if (comment.endsLine()) add(endsRun ? Mark::EndLine : Mark::Split);
}

void Composer::addComments(bool keepBlankLine) {
  while (comment_ < words_[word_].comments.size()) addComment();
  if (!afterNote_) return;
  afterNote_ = false;
  add(Mark::EndLine);
  if (keepBlankLine && words_[word_].followsBlankLine) add(Mark::BlankLine);
}

}  // namespace skald::compiler::format
