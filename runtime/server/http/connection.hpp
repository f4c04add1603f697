#pragma once

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/server/http/request_parser.hpp"
#include "runtime/transport/tls/tls_channel.hpp"

namespace skald::server {

using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;
class Connection;

/// What the connections of one server have in common.
struct Commons {
  HttpLimits limits;
  std::optional<TlsContext> tls;
  Application* application = nullptr;
  std::function<void(Connection&)> release;  // it is closed, and owes no answer
  std::uint64_t second = 0;                  // a coarse clock, so that no request touches a timer
  std::size_t bodyBytes = 0;
  std::size_t unsentBytes = 0;
  bool stopping = false;
  std::vector<char> input = std::vector<char>(65'536);  // for what a connection's own buffer has no room for
};

/// One client: a request at a time, in order. It reads while it waits for an answer, and so sees a hang-up at once.
class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Commons& commons);

  void start();
  /// Answers with this and closes, reading and dropping whatever the client still sends so that it sees no reset.
  void refuse(const Problem& problem);
  /// Called once a second.
  void checkDeadline();
  /// Closes once the answer that it owes, if any, is sent.
  void stop();

  void respond(const Response& response) override;
  [[nodiscard]] bool hasHungUp() const override { return hungUp_; }
  void onHangUp(std::function<void()> listener) override { hangUpListener_ = std::move(listener); }
  void beginStream() override;
  void stream(std::string_view text, std::function<void()> sent) override;
  void endStream() override;

 private:
  enum class Phase : std::uint8_t { Idle, Receiving, Handling, Sending, Streaming, Lingering };

  [[nodiscard]] bool awaitsInput() const { return phase_ == Phase::Idle || phase_ == Phase::Receiving; }
  void read();
  void received(boost::system::error_code error, std::size_t size);
  [[nodiscard]] std::string_view withRestOfInput();
  void inputEnded(bool cleanly);
  void decrypt(std::string_view wire);
  void encryptOutput();
  void endTls();
  void parse(std::string_view input);
  [[nodiscard]] bool parseStep(std::string_view& input);
  [[nodiscard]] std::optional<Problem> accountForBody();
  void dropBody();
  void send(const Response& response);
  void put(std::string_view head, std::string_view body);
  void flush();
  void flushed();
  void awaitRequest();
  void allow(std::uint64_t seconds) { deadline_ = commons_.second + seconds + 1; }
  void hangUp();
  void close();

  Socket socket_;
  Commons& commons_;
  RequestParser parser_;
  std::optional<TlsChannel> tls_;
  Phase phase_ = Phase::Idle;
  std::uint64_t deadline_ = 0;
  std::size_t bodyBytes_ = 0;
  std::size_t unsentBytes_ = 0;
  bool reading_ = false;
  bool shedding_ = false;  // the body has no room, and is read only for the application to skim
  bool hasSpoken_ = false;
  bool awaitingRoom_ = false;
  bool owesAnswer_ = false;
  bool keepAlive_ = true;  // once false, further input is dropped
  bool hungUp_ = false;
  std::function<void()> hangUpListener_;
  std::function<void()> streamSent_;
  std::string unparsed_;
  std::string output_;
  std::size_t encrypted_ = 0;  // with TLS, the output from here on is still plain
  std::size_t written_ = 0;
  std::array<char, 1024> input_;  // most requests fit, and thousands of connections may be waiting
};

}  // namespace skald::server
