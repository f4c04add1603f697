#include "compiler/format/page.hpp"

#include <algorithm>
#include <optional>

#include "compiler/source/unicode.hpp"

namespace skald::compiler::format {
namespace {

constexpr std::size_t indentStep = 2;

/// For each `Open`, the columns from there to the first break after its group, if the group is on one line.
std::vector<std::size_t> measureGroups(const std::vector<Piece>& pieces) {
  std::vector<std::size_t> widths(pieces.size());
  std::vector<std::size_t> open;
  std::vector<std::size_t> closed;
  std::size_t position = 0;
  const auto endStretch = [&](std::size_t end) {
    for (const std::size_t group : closed) widths[group] = end - widths[group];
    closed.clear();
  };
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    switch (pieces[index].mark) {
      case Mark::Text: position += displayWidth(pieces[index].text); break;
      case Mark::Space: ++position; break;
      case Mark::Open:
        widths[index] = position;
        open.push_back(index);
        break;
      case Mark::Close:
        closed.push_back(open.back());
        open.pop_back();
        break;
      case Mark::Break: endStretch(position++); break;
      case Mark::TightBreak: endStretch(position); break;
      case Mark::LastComma: endStretch(position + 1); break;
      case Mark::Split:
      case Mark::Note:
      case Mark::EndLine:
        endStretch(position);
        position += pageWidth + 1;
        break;
      default: break;
    }
  }
  endStretch(position);
  return widths;
}

std::string_view withoutMargins(std::string_view line, bool left) {
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  return left && !line.empty() ? line.substr(line.find_first_not_of(" \t")) : line;
}

std::vector<std::string_view> linesOfComment(std::string_view text) {
  std::vector<std::string_view> lines;
  for (;;) {
    const std::size_t end = text.find_first_of("\r\n");
    lines.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return lines;
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
}

/// Holds spaces and line ends back until text follows, so that no line ends in a space.
class Typesetter {
 public:
  explicit Typesetter(std::string_view lineEnding) : lineEnding_{lineEnding} {}

  void set(const Piece& piece, std::size_t width) {
    switch (piece.mark) {
      case Mark::Text: write(piece.text); break;
      case Mark::Space: space_ = true; break;
      case Mark::Open: oneLine_.push_back(oneLine_.back() || nextColumn() + width <= pageWidth); break;
      case Mark::Close: oneLine_.pop_back(); break;
      case Mark::Indent: indent_ += indentStep; break;
      case Mark::Outdent: indent_ -= indentStep; break;
      case Mark::Break:
      case Mark::TightBreak:
        space_ = space_ || piece.mark == Mark::Break;
        if (!oneLine_.back()) nextMargin_ = indent_;
        break;
      case Mark::BlankLine: blank_ = nextMargin_.has_value(); break;
      case Mark::Split: break;
      case Mark::LastComma:
        if (!oneLine_.back()) write(",");
        break;
      case Mark::Remark: writeComment(piece.text); break;
      case Mark::Note:
        endLine();
        writeComment(piece.text);
        onNoteLine_ = true;
        break;
      case Mark::EndLine: endLine(); break;
    }
  }

  std::string finish() {
    if (!text_.empty()) text_ += lineEnding_;
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::size_t nextColumn() const { return nextMargin_.value_or(column_ + (space_ ? 1 : 0)); }

  /// What a comment pushes to a new line is indented as a continuation, unless a break follows.
  void endLine() {
    if (!nextMargin_) nextMargin_ = onNoteLine_ ? margin_ : indent_ + indentStep;
  }

  void write(std::string_view text) {
    if (nextMargin_) {
      for (int count = blank_ ? 2 : 1; count > 0 && !text_.empty(); --count) text_ += lineEnding_;
      column_ = margin_ = *nextMargin_;
      text_.append(margin_, ' ');
      onNoteLine_ = false;
    } else if (space_) {
      text_ += ' ';
      ++column_;
    }
    nextMargin_.reset();
    space_ = blank_ = false;
    text_ += text;
    column_ += displayWidth(text);
  }

  /// Later lines stay where they are, unless they form a column of stars.
  void writeComment(std::string_view text) {
    const std::vector<std::string_view> lines = linesOfComment(text);
    write(withoutMargins(lines.front(), false));
    const bool starred = std::all_of(lines.begin() + 1, lines.end(),
                                     [](std::string_view line) { return withoutMargins(line, true).starts_with('*'); });
    for (std::size_t index = 1; index < lines.size(); ++index) {
      text_ += lineEnding_;
      text_.append(starred ? margin_ + 1 : 0, ' ');
      text_ += withoutMargins(lines[index], starred);
    }
  }

  std::string_view lineEnding_;
  std::string text_;
  std::vector<bool> oneLine_{false};
  std::size_t indent_ = 0;
  std::size_t margin_ = 0;
  std::size_t column_ = 0;
  std::optional<std::size_t> nextMargin_ = 0;  ///< Set once the line has ended.
  bool space_ = false;
  bool blank_ = false;
  bool onNoteLine_ = false;
};

}  // namespace

std::string typeset(const std::vector<Piece>& pieces, std::string_view lineEnding) {
  const std::vector<std::size_t> widths = measureGroups(pieces);
  Typesetter typesetter{lineEnding};
  for (std::size_t index = 0; index < pieces.size(); ++index) typesetter.set(pieces[index], widths[index]);
  return typesetter.finish();
}

}  // namespace skald::compiler::format
