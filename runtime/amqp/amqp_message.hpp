#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "runtime/core/trace.hpp"

namespace skald {

/// The longest name of a queue, an exchange or a header, and the longest property.
inline constexpr std::size_t longestAmqpName = 255;

/// A message as the broker has it. What is empty is absent. Skald publishes every message as persistent.
struct AmqpMessage {
  std::string exchange;  // empty for the default one, where the routing key names a queue
  std::string routingKey;
  std::string contentType;
  std::string messageId;
  std::string correlationId;
  std::string replyTo;
  std::string type;
  std::string appId;
  MessageHeaders headers;    // as text; tables and arrays are left out
  std::string typedHeaders;  // those that are not strings, encoded, so that a forwarded message keeps them as they were
  std::string body;

  [[nodiscard]] std::string_view header(std::string_view name) const {
    const auto found = std::ranges::find(headers, name, &MessageHeaders::value_type::first);
    return found == headers.end() ? std::string_view{} : found->second;
  }
  /// Empty text only removes it.
  void setHeader(std::string_view name, std::string_view value) {
    std::erase_if(headers, [&](const auto& entry) { return entry.first == name; });
    if (!value.empty()) headers.emplace_back(name, value);
  }
};

}  // namespace skald
