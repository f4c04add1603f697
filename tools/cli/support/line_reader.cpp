#include "tools/cli/support/line_reader.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace skald::cli {

std::optional<LineReader::Line> LineReader::next() {
  Line line{.number = ++lines_};
  while (true) {
    if (position_ == buffer_.size() && !refill()) {
      if (line.text.empty()) return std::nullopt;
      break;
    }
    if (std::exchange(afterReturn_, false) && buffer_[position_] == '\n') ++position_;
    const std::size_t end = std::min(buffer_.find_first_of("\r\n", position_), buffer_.size());
    if (!line.tooLong) line.text.append(buffer_, position_, end - position_);
    line.tooLong = line.text.size() > maxLineBytes_;
    position_ = end;
    if (end < buffer_.size()) {
      afterReturn_ = buffer_[position_++] == '\r';
      break;
    }
  }
  // Files that were joined with `cat` have a mark in the middle too.
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  if (line.text.starts_with(byteOrderMark)) line.text.erase(0, byteOrderMark.size());
  return line;
}

bool LineReader::wouldWait() const {
  return buffer_.find_first_of("\r\n", position_ + (afterReturn_ ? 1 : 0)) == std::string::npos && !file_.isReady();
}

bool LineReader::refill() {
  buffer_.clear();
  position_ = 0;
  ended_ = ended_ || !file_.readMore(buffer_);
  bytesRead_ += buffer_.size();
  return !ended_;
}

}  // namespace skald::cli
