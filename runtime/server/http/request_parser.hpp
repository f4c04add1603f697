#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "runtime/server/http/exchange.hpp"
#include "runtime/server/http/http_limits.hpp"

namespace skald::server {

/// Reads the requests of one connection, reusing its strings.
class RequestParser {
 public:
  enum class Progress : std::uint8_t { NeedsMore, HeadersDone, Done };

  struct Manner {
    bool keepAlive = false;
    bool isHttp10 = false;
    bool isHead = false;
    bool expectsContinue = false;
  };

  explicit RequestParser(const HttpLimits& limits);
  ~RequestParser();

  /// Removes what it uses from `input`; the rest must be offered again with what follows. Each request gives
  /// `HeadersDone` once, then `Done`. The problems are `invalid_http`, `headers_too_large` and `body_too_large`.
  [[nodiscard]] Result<Progress> feed(std::string_view& input);
  void startNext();

  [[nodiscard]] Request& request() { return request_; }
  [[nodiscard]] const Manner& manner() const { return manner_; }

 private:
  class Grammar;

  [[nodiscard]] Problem tooLarge() const;

  const HttpLimits& limits_;
  Request request_;
  Manner manner_;
  std::size_t headerBytes_ = 0;
  std::unique_ptr<Grammar> grammar_;
};

[[nodiscard]] std::string_view reasonPhrase(unsigned status);

}  // namespace skald::server
