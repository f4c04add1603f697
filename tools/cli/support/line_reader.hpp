#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tools/cli/support/files.hpp"

namespace skald::cli {

/// Splits a file at LF, CRLF or CR, holding one line in memory at a time.
class LineReader {
 public:
  struct Line {
    std::size_t number = 0;
    std::string text;  ///< Without a byte order mark; cut short if `tooLong`.
    bool tooLong = false;
  };

  LineReader(InputFile& file, std::size_t maxLineBytes) : file_{file}, maxLineBytes_{maxLineBytes} {}

  [[nodiscard]] std::optional<Line> next();
  /// Whether the next line has yet to be written in full, as in a pipe.
  [[nodiscard]] bool wouldWait() const;
  [[nodiscard]] std::size_t bytesRead() const { return bytesRead_; }

 private:
  bool refill();

  InputFile& file_;
  std::size_t maxLineBytes_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t lines_ = 0;
  std::size_t bytesRead_ = 0;
  bool afterReturn_ = false;
  bool ended_ = false;
};

}  // namespace skald::cli
