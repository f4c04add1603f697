#pragma once

#include <string>
#include <string_view>

#include "runtime/engine/span.hpp"

// The JSON encoding of OTLP/HTTP.

namespace skald::server {

void appendOtlpSpan(std::string& out, const Span& span, Instant end);
/// The body of a request, from spans with commas between them.
[[nodiscard]] std::string otlpRequest(std::string_view serviceName, std::string_view spans);

}  // namespace skald::server
