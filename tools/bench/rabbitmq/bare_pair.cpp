// A confirmed publisher and a consumer with nothing between them and rabbitmq-c.
// Usage: bare_pair PORT USER PASSWORD QUEUE_TYPE PUBLISH_TO CONSUME_FROM COUNT BODY
// Each run of twelve `#` in the body becomes a number that differs for each message. It prints the seconds that it took
// to consume COUNT messages, and their mean size.

#include <amqp.h>
#include <amqp_tcp_socket.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr amqp_channel_t channel = 1;
constexpr std::uint16_t window = 1000;  // of unconfirmed messages, and of unacknowledged ones
constexpr std::size_t acknowledgedTogether = 100;
constexpr std::string_view blank = "############";

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "bare_pair: cannot %s\n", what);
  std::_Exit(1);
}

amqp_table_entry_t entry(const char* name, const char* value) {
  return {amqp_cstring_bytes(name), {.kind = AMQP_FIELD_KIND_UTF8, .value = {.bytes = amqp_cstring_bytes(value)}}};
}

amqp_connection_state_t connect(const std::vector<std::string>& arguments, const std::string& queue) {
  amqp_connection_state_t state = amqp_new_connection();
  expect(amqp_socket_open(amqp_tcp_socket_new(state), "127.0.0.1", std::stoi(arguments[1])) == 0, "connect");
  amqp_login(state, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, arguments[2].c_str(),
             arguments[3].c_str());
  expect(amqp_channel_open(state, channel) != nullptr, "log in");
  amqp_table_entry_t type = entry("x-queue-type", arguments[4].c_str());
  const amqp_table_t options{arguments[4] == "classic" ? 0 : 1, &type};
  expect(amqp_queue_declare(state, channel, amqp_cstring_bytes(queue.c_str()), 0, 1, 0, 0, options) != nullptr,
         "declare a queue");
  return state;
}

void awaitConfirm(amqp_connection_state_t state, std::set<std::uint64_t>& unconfirmed) {
  amqp_frame_t frame{};
  amqp_maybe_release_buffers(state);
  expect(amqp_simple_wait_frame(state, &frame) == 0 && frame.payload.method.id == AMQP_BASIC_ACK_METHOD, "confirm");
  const auto& ack = *static_cast<amqp_basic_ack_t*>(frame.payload.method.decoded);
  if (ack.multiple != 0) unconfirmed.erase(unconfirmed.begin(), unconfirmed.upper_bound(ack.delivery_tag));
  unconfirmed.erase(ack.delivery_tag);
}

void publish(amqp_connection_state_t state, const std::string& queue, std::size_t count, const std::string& pattern) {
  const char* trace = "00-2c2bd0f2670df0689243f1d3b5206107-99d09305e7580d87-01";
  std::array headers{entry("traceparent", trace), entry("MT-Activity-Id", trace)};
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_HEADERS_FLAG;
  properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
  properties.content_type = amqp_cstring_bytes("application/vnd.masstransit+json");
  properties.headers = {headers.size(), headers.data()};
  amqp_confirm_select(state, channel);
  std::mt19937_64 random{std::random_device{}()};
  std::set<std::uint64_t> unconfirmed;
  for (std::uint64_t tag = 1; tag <= count; ++tag) {
    while (unconfirmed.size() == window) awaitConfirm(state, unconfirmed);
    std::string body = pattern;
    const std::string number = std::to_string(random() | std::uint64_t{1} << 63U);
    for (std::size_t at = 0; (at = body.find(blank, at)) != std::string::npos;) {
      body.replace(at, blank.size(), number, number.size() - blank.size());
    }
    expect(amqp_basic_publish(state, channel, amqp_empty_bytes, amqp_cstring_bytes(queue.c_str()), 1, 0, &properties,
                              {body.size(), body.data()}) == 0,
           "publish");
    unconfirmed.insert(unconfirmed.end(), tag);
  }
  while (!unconfirmed.empty()) awaitConfirm(state, unconfirmed);
}

/// Gives the bytes of all bodies.
std::size_t consume(amqp_connection_state_t state, const std::string& queue, std::size_t count) {
  amqp_basic_qos(state, channel, 0, window, 0);
  amqp_basic_consume(state, channel, amqp_cstring_bytes(queue.c_str()), amqp_empty_bytes, 0, 0, 0, amqp_empty_table);
  std::size_t bytes = 0;
  for (std::size_t taken = 1; taken <= count; ++taken) {
    constexpr timeval patience{30, 0};
    amqp_envelope_t envelope{};
    amqp_maybe_release_buffers(state);
    expect(amqp_consume_message(state, &envelope, &patience, 0).reply_type == AMQP_RESPONSE_NORMAL, "consume");
    bytes += envelope.message.body.len;
    if (taken % acknowledgedTogether == 0 || taken == count) amqp_basic_ack(state, channel, envelope.delivery_tag, 1);
    amqp_destroy_envelope(&envelope);
  }
  return bytes;
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> arguments{words, words + count};
  expect(arguments.size() == 9, "run without eight arguments");
  const std::size_t messages = std::stoul(arguments[7]);
  amqp_connection_state_t publishing = connect(arguments, arguments[5]);
  amqp_connection_state_t consuming = connect(arguments, arguments[6]);
  const auto began = std::chrono::steady_clock::now();
  std::thread publisher{[&] { publish(publishing, arguments[5], messages, arguments[8]); }};
  const std::size_t bytes = consume(consuming, arguments[6], messages);
  publisher.join();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  std::printf("%f %zu\n", took.count(), bytes / messages);
  for (amqp_connection_state_t state : {publishing, consuming}) amqp_connection_close(state, AMQP_REPLY_SUCCESS);
}
