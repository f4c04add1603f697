#pragma once

#include "runtime/config/config.hpp"
#include "runtime/config/section.hpp"

namespace skald {

/// `[tokens.NAME]` and `[tls]`.
void readAccess(const Section& root, Config& config);
/// `[log]` and `[otlp]`.
void readTelemetry(const Section& root, Config& config);

}  // namespace skald
