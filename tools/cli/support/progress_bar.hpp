#pragma once

#include <cstddef>
#include <string_view>

namespace skald::cli {

/// One line on standard error that is redrawn in place. It draws nothing unless that is a terminal.
class ProgressBar {
 public:
  /// With a total of 0, only the label is shown.
  explicit ProgressBar(std::size_t total) : total_{total} {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void draw(std::size_t done, std::string_view label);
  /// Makes room for other output.
  void clear() noexcept;

 private:
  std::size_t total_;
  bool visible_ = false;
};

}  // namespace skald::cli
