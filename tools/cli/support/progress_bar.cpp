#include "tools/cli/support/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tools/cli/support/terminal.hpp"

namespace skald::cli {

void ProgressBar::draw(std::size_t done, std::string_view label) {
  if (!isTerminal(stderr)) return;
  constexpr std::size_t width = 30;
  clear();
  if (total_ != 0) {
    const std::size_t percent = std::min(done, total_) * 100 / total_;
    fmt::print(stderr, "[{:<{}}] {:3}%  ", std::string(percent * width / 100, '#'), width, percent);
  }
  fmt::print(stderr, "{}", label);
  visible_ = true;
}

void ProgressBar::clear() noexcept {
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace skald::cli
