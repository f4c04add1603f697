#pragma once

#include <amqp.h>

#include <string_view>
#include <vector>

#include "runtime/amqp/amqp_message.hpp"

namespace skald::amqp {

/// The library does not write through the pointer.
[[nodiscard]] inline amqp_bytes_t bytesOf(std::string_view text) {
  return {text.size(), const_cast<char*>(text.data())};
}
[[nodiscard]] inline std::string_view textOf(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}
[[nodiscard]] inline amqp_table_entry_t textEntry(std::string_view name, std::string_view value) {
  return {bytesOf(name), {.kind = AMQP_FIELD_KIND_UTF8, .value = {.bytes = bytesOf(value)}}};
}

/// With no exchange or routing key.
[[nodiscard]] AmqpMessage messageOf(const amqp_message_t& content);

/// A message's properties for the library. They point into the message. What AMQP has no room for is left out.
class Properties {
 public:
  explicit Properties(const AmqpMessage& message);
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;
  ~Properties() { empty_amqp_pool(&pool_); }

  [[nodiscard]] const amqp_basic_properties_t* get() const { return &properties_; }

 private:
  amqp_pool_t pool_{};
  std::vector<amqp_table_entry_t> headers_;
  amqp_basic_properties_t properties_{};
};

}  // namespace skald::amqp
