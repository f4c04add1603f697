#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/archive.hpp"

// W3C trace context, and what else a message passes on to all that it causes.

namespace skald {

struct TraceId {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  bool operator==(const TraceId&) const = default;
  /// From 32 hexadecimal digits in lower case.
  [[nodiscard]] static std::optional<TraceId> parse(std::string_view text);
  /// Empty for zero, which stands for no trace.
  [[nodiscard]] std::string text() const;
};

void members(auto& archive, Is<TraceId> auto& trace) { archive(trace.high, trace.low); }

/// The trace that an instance begins for a run. It looks random, but leads back to the serial, so it needs no index.
[[nodiscard]] TraceId traceOfRun(std::uint64_t serial, std::uint64_t seed, std::uint32_t run);
/// The only instance that can have begun it; `isTraceOf` tells whether it has.
[[nodiscard]] std::uint64_t serialBehind(TraceId trace);
[[nodiscard]] bool isTraceOf(std::uint64_t serial, std::uint64_t seed, TraceId trace);

/// Zero stands for no span.
using SpanId = std::uint64_t;
[[nodiscard]] std::string spanText(SpanId span);

struct TraceParent {
  TraceId trace;
  SpanId span = 0;
  bool sampled = true;

  /// Nothing for a malformed one, which the standard says to ignore.
  [[nodiscard]] static std::optional<TraceParent> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// The entries that fit in 512 bytes, or nothing if it has a byte that does not belong in a header.
[[nodiscard]] std::string_view usableTraceState(std::string_view text);

using MessageHeaders = std::vector<std::pair<std::string, std::string>>;

/// All of `own`, and those of `inherited` that have another name and fit within the limits.
[[nodiscard]] MessageHeaders mergeHeaders(MessageHeaders own, const MessageHeaders& inherited);
[[nodiscard]] std::size_t bytesOfHeaders(const MessageHeaders& headers);

struct Origin {
  TraceId trace;
  bool sampled = true;
  std::string tracestate;
  MessageHeaders headers;
};

using OriginPointer = std::shared_ptr<const Origin>;

/// The step that began a run, made a call or set a timer. What comes of these later continues from it.
struct Lineage {
  OriginPointer origin;  // null for that of the run
  std::uint64_t revision = 0;
};

void members(Saver& archive, const Lineage& lineage);
void members(Loader& archive, Lineage& lineage);

/// A span and its trace.
struct Ancestor {
  OriginPointer origin;
  SpanId span = 0;
};

}  // namespace skald
