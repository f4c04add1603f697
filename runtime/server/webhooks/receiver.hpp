#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>

#include "runtime/config/config.hpp"
#include "runtime/core/message.hpp"
#include "runtime/server/json/json_writer.hpp"
#include "runtime/transport/http/http_sender.hpp"

namespace skald::server {

struct FailedDelivery {
  CallError error;
  std::string summary;  // for logs: without the answer's body, which may repeat the message's data
  Duration retryAfter{};
  bool unreachable = false;  // there was no response
};

/// A 2xx answer, or why there was none.
using Delivered = std::variant<HttpAnswer, FailedDelivery>;

/// The far end of a webhook: it is sent signed messages in its wire format, and its answers are judged here.
class Receiver {
 public:
  /// Throws `Refused`, which names `place`.
  Receiver(boost::asio::io_context& context, WebhookConfig config, std::string_view place);

  [[nodiscard]] const WebhookConfig& config() const { return config_; }

  /// More than one message needs a batch wire. `writeOwnForm` writes the body for Skald's own wire.
  void send(std::span<const Message* const> messages, const std::function<void(JsonWriter&)>& writeOwnForm,
            std::function<void(Delivered)> done);

 private:
  [[nodiscard]] Delivered judge(Result<HttpAnswer> answer) const;
  [[nodiscard]] std::string withoutSecrets(std::string text) const;

  WebhookConfig config_;
  std::unique_ptr<HttpSender> sender_;
};

}  // namespace skald::server
