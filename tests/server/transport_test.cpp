#include <doctest/doctest.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <future>
#include <thread>

#include "runtime/server/http/http_server.hpp"
#include "tests/server/raw_client.hpp"

namespace skald::testing {
namespace {

/// Answers with a request's body in brackets, under limits that a test can reach. `/hold` is never answered.
class EchoServer final : server::Application {
 public:
  explicit EchoServer(const server::HttpLimits& limits = {})
      : http_{server::HttpServer::listen(context_, "127.0.0.1:0", limits).value()}, address_{http_->address()} {
    http_->start(*this);
    thread_ = std::thread{[this] { context_.run(); }};
  }
  ~EchoServer() override {
    context_.stop();
    thread_.join();
  }

  [[nodiscard]] const std::string& address() const { return address_; }
  void awaitHeldRequest() { held_.get_future().wait(); }

  [[nodiscard]] std::string answerTo(std::string_view bytes) const {
    RawClient client{address_};
    CHECK(client.send(bytes));
    client.finishSending();
    return client.readToEnd();
  }

 private:
  std::optional<Problem> screen(server::Request&) override { return std::nullopt; }
  void handle(server::Request& request, server::Exchange& exchange) override {
    if (request.target == "/hold") return held_.set_value();
    const server::Response response{.body = "<" + request.body + ">"};
    if (request.target != "/later") return exchange.respond(response);
    boost::asio::post(context_, [&exchange, response] { exchange.respond(response); });
  }
  server::Response refusal(const server::Request&, const Problem& problem) override {
    return {.status = 400, .body = problem.code};
  }

  boost::asio::io_context context_;
  std::unique_ptr<server::HttpServer> http_;
  std::string address_;
  std::promise<void> held_;
  std::thread thread_;
};

}  // namespace

TEST_CASE("requests are answered in order, however they are cut or joined") {
  const EchoServer server;
  const std::string requests =
      rawPost("/later", "a") + rawPost("/", "b") + "\r\n" +
      "POST /later HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nc\r\n2\r\nde\r\n0\r\n\r\n" +
      "HEAD / HTTP/1.1\r\n\r\n" + rawPost("/", "f", "Connection: close\r\n") + rawPost("/", "g");
  for (const std::size_t piece : {requests.size(), std::size_t{1}, std::size_t{7}}) {
    RawClient client{server.address()};
    for (std::size_t start = 0; start < requests.size(); start += piece) {
      client.send(std::string_view{requests}.substr(start, piece));
      std::this_thread::sleep_for(std::chrono::microseconds{200});
    }
    for (const char* end : {"<a>", "<b>", "<cde>", "Content-Length: 2\r\n\r\nHTTP/1.1 200", "<f>"}) {
      CHECK(client.readThrough(end).ends_with(end));
    }
    CHECK(client.readToEnd().empty());
  }
}

TEST_CASE("a client that has finished sending still gets all its answers") {
  const EchoServer server;
  const std::string large(server::HttpLimits{}.bodyBytes, 'x');
  CHECK(server.answerTo(rawPost("/later", large)).ends_with("<" + large + ">"));
  CHECK(server.answerTo(rawPost("/later", "a") + rawPost("/later", "b")).ends_with("<b>"));
}

TEST_CASE("a client that asks is told whether to send its body") {
  const EchoServer server;
  RawClient client{server.address()};
  client.send("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  CHECK(client.readThrough("\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n");
  client.send("ok");
  CHECK_HAS(client.readThrough(">"), "<ok>");
  client.send("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 99999999999\r\n\r\n");
  CHECK(client.readToEnd().starts_with("HTTP/1.1 400"));
}

TEST_CASE("what is too large or not HTTP gets its answer, not a reset") {
  const EchoServer server{{.bodyBytes = 1000}};
  const std::string large(8'000'000, 'x');
  const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  std::string manyHeaders;
  for (int i = 0; i < 10'000; ++i) manyHeaders += "A: b\r\n";
  CHECK_HAS(server.answerTo(rawPost("/", large)), "body_too_large");
  CHECK_HAS(server.answerTo(chunked + "7a1200\r\n" + large), "body_too_large");
  CHECK_HAS(server.answerTo(chunked + "1;" + large), "headers_too_large");
  CHECK_HAS(server.answerTo(rawPost("/", "", manyHeaders)), "headers_too_large");
  CHECK_HAS(server.answerTo("GET /" + large), "headers_too_large");
  CHECK_HAS(server.answerTo("\x16\x03\x01 hello\r\n\r\n"), "invalid_http");
  CHECK_HAS(server.answerTo(rawPost("/", "a", "Transfer-Encoding: chunked\r\n")), "invalid_http");
}

TEST_CASE("large bodies share a budget that small ones pass") {
  EchoServer server{{.bytesInMemory = 1000, .smallBytes = 100}};
  for (int i = 0; i < 3; ++i) CHECK_HAS(server.answerTo(rawPost("/", std::string(900, 'x'))), "200 OK");
  const RawClient holder{server.address()};
  holder.send(rawPost("/hold", std::string(990, 'x')));
  server.awaitHeldRequest();
  CHECK_HAS(server.answerTo(rawPost("/", std::string(200, 'x'))), "overloaded");
  CHECK_HAS(server.answerTo(rawPost("/", std::string(100, 'x'))), "200 OK");
}

TEST_CASE("idle and slow clients lose their places, and one too many is told so") {
  const EchoServer server{{.connections = 2, .idleSeconds = 2, .transferSeconds = 2}};
  RawClient idle{server.address()}, slow{server.address()};
  slow.send("POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\nab");
  CHECK_HAS(server.answerTo(rawPost("/", "a")), "too_many_connections");
  CHECK_HAS(slow.readToEnd(), "request_timeout");
  CHECK(idle.readToEnd().empty());
  CHECK_HAS(server.answerTo(rawPost("/", "a")), "<a>");
}

}  // namespace skald::testing
