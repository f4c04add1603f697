#include "runtime/core/trace.hpp"

#include <algorithm>
#include <charconv>

#include "runtime/core/hex.hpp"
#include "runtime/core/limits.hpp"
#include "runtime/core/mix.hpp"

namespace skald {
namespace {

constexpr std::size_t digitsInWord = 16;

// Where the parts of a `traceparent` begin.
constexpr std::size_t traceAt = 3;
constexpr std::size_t spanAt = 36;
constexpr std::size_t flagsAt = 53;
constexpr std::size_t traceParentBytes = 55;

std::optional<std::uint64_t> wordIn(std::string_view digits) {
  const auto isDigit = [](char byte) { return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'f'); };
  if (!std::ranges::all_of(digits, isDigit)) return std::nullopt;
  std::uint64_t word = 0;
  std::from_chars(digits.begin(), digits.end(), word, 16);
  return word;
}

std::size_t bytesOfHeader(const MessageHeaders::value_type& header) {
  constexpr std::size_t separators = 4;
  return header.first.size() + header.second.size() + separators;
}

// Samplers read the low word, which stays random. It masks the high one: 24 check bits, then the serial.
constexpr std::uint64_t tracedSerialMask = (std::uint64_t{1} << 40U) - 1;

std::uint64_t highWordOf(std::uint64_t serial, std::uint64_t seed, std::uint64_t low) {
  return ((mix(seed, low) & ~tracedSerialMask) | (serial & tracedSerialMask)) ^ mix(low, 0);
}

}  // namespace

TraceId traceOfRun(std::uint64_t serial, std::uint64_t seed, std::uint32_t run) {
  const std::uint64_t low = mix(mix(seed, UINT64_MAX - 1), run) | 1U;
  return {highWordOf(serial, seed, low), low};
}

std::uint64_t serialBehind(TraceId trace) { return (trace.high ^ mix(trace.low, 0)) & tracedSerialMask; }

bool isTraceOf(std::uint64_t serial, std::uint64_t seed, TraceId trace) {
  return serialBehind(trace) == serial && trace.high == highWordOf(serial, seed, trace.low);
}

std::optional<TraceId> TraceId::parse(std::string_view text) {
  if (text.size() != 2 * digitsInWord) return std::nullopt;
  const auto high = wordIn(text.substr(0, digitsInWord));
  const auto low = wordIn(text.substr(digitsInWord));
  return high && low ? std::optional{TraceId{*high, *low}} : std::nullopt;
}

std::string TraceId::text() const {
  if (*this == TraceId{}) return {};
  std::string digits(2 * digitsInWord, '0');
  hex::write(&digits[0], high);
  hex::write(&digits[digitsInWord], low);
  return digits;
}

std::string spanText(SpanId span) {
  std::string digits(digitsInWord, '0');
  hex::write(&digits[0], span);
  return digits;
}

std::optional<TraceParent> TraceParent::parse(std::string_view text) {
  if (text.size() < traceParentBytes) return std::nullopt;
  if (text[traceAt - 1] != '-' || text[spanAt - 1] != '-' || text[flagsAt - 1] != '-') return std::nullopt;
  const auto version = wordIn(text.substr(0, 2));
  const auto trace = TraceId::parse(text.substr(traceAt, 2 * digitsInWord));
  const auto span = wordIn(text.substr(spanAt, digitsInWord));
  const auto flags = wordIn(text.substr(flagsAt, 2));
  if (!version || !trace || !span || !flags) return std::nullopt;
  // A later version may add parts.
  const bool endsWell = text.size() == traceParentBytes || (*version != 0 && text[traceParentBytes] == '-');
  if (!endsWell || *version == 0xff || *trace == TraceId{} || *span == 0) return std::nullopt;
  return TraceParent{*trace, *span, (*flags & 1U) != 0};
}

std::string TraceParent::text() const {
  std::string whole(traceParentBytes, '0');
  whole[traceAt - 1] = whole[spanAt - 1] = whole[flagsAt - 1] = '-';
  hex::write(&whole[traceAt], trace.high);
  hex::write(&whole[traceAt + digitsInWord], trace.low);
  hex::write(&whole[spanAt], span);
  if (sampled) whole.back() = '1';
  return whole;
}

std::string_view usableTraceState(std::string_view text) {
  constexpr std::size_t mostBytes = 512;
  if (!std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return {};
  if (text.size() <= mostBytes) return text;
  const std::size_t end = text.rfind(',', mostBytes);
  return text.substr(0, end == std::string_view::npos ? 0 : end);
}

std::size_t bytesOfHeaders(const MessageHeaders& headers) {
  std::size_t bytes = 0;
  for (const auto& header : headers) bytes += bytesOfHeader(header);
  return bytes;
}

MessageHeaders mergeHeaders(MessageHeaders own, const MessageHeaders& inherited) {
  std::size_t bytes = bytesOfHeaders(own);
  for (const auto& header : inherited) {
    if (own.size() >= limits::headers || bytes + bytesOfHeader(header) > limits::headerBytes) continue;
    if (std::ranges::find(own, header.first, &MessageHeaders::value_type::first) != own.end()) continue;
    bytes += bytesOfHeader(header);
    own.push_back(header);
  }
  return own;
}

void members(Saver& archive, const Lineage& lineage) {
  const Origin* origin = lineage.origin.get();
  archive(lineage.revision, origin != nullptr);
  if (origin == nullptr) return;
  archive(origin->trace, origin->sampled, origin->tracestate, origin->headers);
}

void members(Loader& archive, Lineage& lineage) {
  bool hasOrigin = false;
  archive(lineage.revision, hasOrigin);
  if (!hasOrigin) return;
  auto origin = std::make_shared<Origin>();
  archive(origin->trace, origin->sampled, origin->tracestate, origin->headers);
  lineage.origin = std::move(origin);
}

}  // namespace skald
