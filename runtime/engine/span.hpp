#pragma once

#include <optional>
#include <string>
#include <variant>

#include "runtime/engine/records.hpp"

namespace skald {

/// A step, or the sending of one message. It holds no payload.
struct Span {
  struct Step {
    AuditRecord record;
    bool failed = false;
    std::optional<TraceParent> run;  // the run's first step, if that is in another trace
  };
  struct Sending {
    std::string type;
    std::string id;
    std::string service;  // empty for an event or a reply
    std::uint32_t attempt = 0;
  };

  Ancestor parent;
  SpanId id = 0;
  Address address;
  Instant start;
  std::variant<Step, Sending> what;
};

}  // namespace skald
