#pragma once

#include <string>
#include <string_view>

namespace skald::testing {

/// A bare connection to a port on 127.0.0.1, for what a well-behaved client would not send.
class RawClient {
 public:
  /// `address` ends with the port.
  explicit RawClient(const std::string& address);
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient();

  /// False if the connection was reset.
  bool send(std::string_view bytes) const;
  void finishSending() const;
  /// Up to and including `marker`, or all that came before the connection ended or a minute passed.
  std::string readThrough(std::string_view marker);
  std::string readToEnd() { return readThrough(std::string_view{"\0", 1}); }

 private:
  int socket_;
  std::string received_;
};

/// A whole POST request.
[[nodiscard]] std::string rawPost(std::string_view target, std::string_view body, std::string_view headers = "");

[[nodiscard]] inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace skald::testing

#define CHECK_HAS(text, part)                                              \
  do {                                                                     \
    const std::string& whole = (text);                                     \
    CHECK_MESSAGE(skald::testing::has(whole, part), whole.substr(0, 600)); \
  } while (false)
