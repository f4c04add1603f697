#pragma once

#include <string>
#include <utility>

namespace skald {

/// Text that must not reach a log, an error or the API. It cannot be formatted or streamed by accident.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string text) : text_{std::move(text)} {}

  [[nodiscard]] const std::string& reveal() const { return text_; }

 private:
  std::string text_;
};

}  // namespace skald
