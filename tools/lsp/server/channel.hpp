#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace skald::lsp {

/// Messages with a `Content-Length` header, on standard input and output.
class Channel {
 public:
  /// Nothing at the end of the input. Throws `Refused` if the framing is broken, as the next message cannot be found.
  [[nodiscard]] std::optional<std::string> receive();
  /// Whether input, or its end, is there within this time.
  [[nodiscard]] bool hasInput(std::chrono::milliseconds patience) const;
  static void send(const std::string& body);

 private:
  bool readMore();

  std::string buffer_;
};

/// An editor's text may hold half a surrogate pair, which no JSON parser takes. U+FFFD has the same length.
void replaceLoneSurrogates(std::string& json);

}  // namespace skald::lsp
