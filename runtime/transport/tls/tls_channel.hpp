#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/result.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace skald {

/// What the connections of one server or client share. TLS 1.2 is the oldest that it speaks.
class TlsContext {
 public:
  /// Both files are PEM, and the certificate may be followed by its chain. The problem is `invalid_tls`.
  [[nodiscard]] static Result<TlsContext> forServer(const std::filesystem::path& certificate,
                                                    const std::filesystem::path& key);
  /// Trusts the authorities in the file, or with none the system's. The problem is `invalid_ca_file`.
  [[nodiscard]] static Result<TlsContext> forClient(const std::filesystem::path& caFile);

 private:
  friend class TlsChannel;
  TlsContext();

  std::shared_ptr<ssl_ctx_st> handle_;
};

/// TLS as a filter between two strings of bytes. It does no I/O, so one body of code serves a connection with and
/// without it.
class TlsChannel {
 public:
  enum class State : std::uint8_t { Open, Closed, Failed };

  /// The server's end.
  explicit TlsChannel(const TlsContext& context);
  /// The client's end, which verifies that the server is `host`.
  TlsChannel(const TlsContext& context, const std::string& host);

  /// Appends what the bytes decrypt to. It also advances the handshake, so `send` may have something to say after it.
  [[nodiscard]] State receive(std::string_view wire, std::string& plain);
  /// Appends all that is due to the peer. `plain` is dropped unless the channel is established.
  void send(std::string_view plain, std::string& wire);
  /// Appends the notice that nothing more will be sent.
  void close(std::string& wire);

  [[nodiscard]] bool isEstablished() const;
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void drainInto(std::string& wire);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> handle_;
  std::string failure_;
};

}  // namespace skald
