#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/server/api/bodies.hpp"
#include "runtime/server/json/json_writer.hpp"
#include "runtime/transport/http/http_sender.hpp"

// CloudEvents 1.0 over HTTP.

namespace skald::server {

inline constexpr std::string_view cloudEventType = "application/cloudevents+json";
inline constexpr std::string_view cloudEventBatchType = "application/cloudevents-batch+json";

/// Nothing if neither the content type nor a `ce-` header says that the body is CloudEvents. The names of the headers
/// are in lower case. Throws `Refused` when the body as a whole is at fault.
[[nodiscard]] std::optional<MessagesBody> readCloudEvents(std::string_view contentType, const HttpHeaders& headers,
                                                          std::string& body);
/// An event's id is unique only within its source, so the two together become the message's id.
void scopeIdToSource(Incoming& incoming, std::string_view source);

/// In structured mode.
void writeCloudEvent(JsonWriter& json, const Message& message);
/// For binary mode, where the body is the message's data.
[[nodiscard]] HttpHeaders cloudEventHeaders(const Message& message);

}  // namespace skald::server
