#include "runtime/amqp/client/content.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <ranges>
#include <span>

namespace skald::amqp {
namespace {

// All properties must fit in one frame, which is 128 KiB unless the broker is set to less.
constexpr std::size_t mostAmqpHeaderBytes = 120'000;
constexpr std::size_t bytesAroundHeader = 6;

struct TextProperty {
  amqp_flags_t flag;
  amqp_bytes_t amqp_basic_properties_t::* theirs;
  std::string AmqpMessage::* ours;
};
constexpr std::array<TextProperty, 6> textProperties{{
    {AMQP_BASIC_CONTENT_TYPE_FLAG, &amqp_basic_properties_t::content_type, &AmqpMessage::contentType},
    {AMQP_BASIC_MESSAGE_ID_FLAG, &amqp_basic_properties_t::message_id, &AmqpMessage::messageId},
    {AMQP_BASIC_CORRELATION_ID_FLAG, &amqp_basic_properties_t::correlation_id, &AmqpMessage::correlationId},
    {AMQP_BASIC_REPLY_TO_FLAG, &amqp_basic_properties_t::reply_to, &AmqpMessage::replyTo},
    {AMQP_BASIC_TYPE_FLAG, &amqp_basic_properties_t::type, &AmqpMessage::type},
    {AMQP_BASIC_APP_ID_FLAG, &amqp_basic_properties_t::app_id, &AmqpMessage::appId},
}};

std::span<const amqp_table_entry_t> entriesOf(const amqp_table_t& table) {
  return {table.entries, static_cast<std::size_t>(table.num_entries)};
}

std::optional<std::string> fieldText(const amqp_field_value_t& field) {
  const auto& value = field.value;
  switch (field.kind) {
    case AMQP_FIELD_KIND_UTF8:
    case AMQP_FIELD_KIND_BYTES: return std::string{textOf(value.bytes)};
    case AMQP_FIELD_KIND_BOOLEAN: return value.boolean != 0 ? "true" : "false";
    case AMQP_FIELD_KIND_I8: return fmt::to_string(value.i8);
    case AMQP_FIELD_KIND_U8: return fmt::to_string(value.u8);
    case AMQP_FIELD_KIND_I16: return fmt::to_string(value.i16);
    case AMQP_FIELD_KIND_U16: return fmt::to_string(value.u16);
    case AMQP_FIELD_KIND_I32: return fmt::to_string(value.i32);
    case AMQP_FIELD_KIND_U32: return fmt::to_string(value.u32);
    case AMQP_FIELD_KIND_I64: return fmt::to_string(value.i64);
    case AMQP_FIELD_KIND_U64:
    case AMQP_FIELD_KIND_TIMESTAMP: return fmt::to_string(value.u64);
    case AMQP_FIELD_KIND_F32: return fmt::to_string(value.f32);
    case AMQP_FIELD_KIND_F64: return fmt::to_string(value.f64);
    default: return std::nullopt;
  }
}

/// Empty if they take more than half of the room for headers.
std::string encodeEntries(std::vector<amqp_table_entry_t>& entries) {
  thread_local std::string room(mostAmqpHeaderBytes / 2, '\0');
  amqp_table_t table{static_cast<int>(entries.size()), entries.data()};
  std::size_t size = 0;
  return amqp_encode_table(bytesOf(room), &table, &size) == AMQP_STATUS_OK ? room.substr(0, size) : std::string{};
}

/// The broker sends a copy to each queue that these name, and closes the channel if they are not lists.
bool reroutes(std::string_view header) { return header == "CC" || header == "BCC"; }

}  // namespace

AmqpMessage messageOf(const amqp_message_t& content) {
  AmqpMessage message{.body = std::string{textOf(content.body)}};
  const amqp_basic_properties_t& properties = content.properties;
  for (const auto& [flag, theirs, ours] : textProperties) {
    if ((properties._flags & flag) != 0) message.*ours = textOf(properties.*theirs);
  }
  if ((properties._flags & AMQP_BASIC_HEADERS_FLAG) == 0) return message;
  std::vector<amqp_table_entry_t> typed;
  for (const amqp_table_entry_t& entry : entriesOf(properties.headers)) {
    if (auto text = fieldText(entry.value)) message.headers.emplace_back(textOf(entry.key), std::move(*text));
    if (entry.value.kind != AMQP_FIELD_KIND_UTF8) typed.push_back(entry);
  }
  if (!typed.empty()) message.typedHeaders = encodeEntries(typed);
  return message;
}

Properties::Properties(const AmqpMessage& message) {
  init_amqp_pool(&pool_, 4096);
  properties_._flags = AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_HEADERS_FLAG;
  properties_.delivery_mode = AMQP_DELIVERY_PERSISTENT;
  for (const auto& [flag, theirs, ours] : textProperties) {
    if ((message.*ours).empty() || (message.*ours).size() > longestAmqpName) continue;
    properties_._flags |= flag;
    properties_.*theirs = bytesOf(message.*ours);
  }

  amqp_table_t typed{};
  std::size_t bytes = 0;
  if (!message.typedHeaders.empty()) amqp_decode_table(bytesOf(message.typedHeaders), &pool_, &typed, &bytes);
  MessageHeaders covered;
  for (const amqp_table_entry_t& entry : entriesOf(typed)) {
    const std::string_view name = textOf(entry.key);
    auto text = fieldText(entry.value);
    if (reroutes(name) || (text && *text != message.header(name))) continue;
    headers_.push_back(entry);
    if (text) covered.emplace_back(name, std::move(*text));
  }
  // From the last, as what Skald adds to a forwarded message must fit.
  for (const auto& header : std::views::reverse(message.headers)) {
    const auto& [name, value] = header;
    const std::size_t size = name.size() + value.size() + bytesAroundHeader;
    if (name.size() > longestAmqpName || bytes + size > mostAmqpHeaderBytes || reroutes(name)) continue;
    if (std::ranges::count(covered, header) > 0) continue;
    bytes += size;
    headers_.push_back(textEntry(name, value));
  }
  properties_.headers = {static_cast<int>(headers_.size()), headers_.data()};
}

}  // namespace skald::amqp
