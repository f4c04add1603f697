#include "tools/client/http_client.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace skald::client {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::chrono::seconds connectTimeout{10};
constexpr std::uint64_t maxResponseBytes = std::uint64_t{1} << 30U;
constexpr std::size_t readBufferBytes = 65536;

struct Address {
  std::string host;
  std::string port;
  std::string authority;
  std::string prefix;
};

Result<Address> parseAddress(const std::string& url) {
  const std::string whole = url.find("://") == std::string::npos ? "http://" + url : url;
  const auto parsed = boost::urls::parse_uri(whole);
  if (!parsed || parsed->scheme_id() != boost::urls::scheme::http || parsed->host().empty() || parsed->has_userinfo() ||
      parsed->has_query() || (parsed->has_port() && parsed->port_number() == 0)) {
    return Problem{"bad_url", fmt::format("`{}` is not a server address such as http://127.0.0.1:7420", url)};
  }
  std::string prefix{parsed->encoded_path()};
  if (prefix.ends_with('/')) prefix.pop_back();
  return Address{.host = parsed->host_address(),
                 .port = parsed->has_port() ? std::string{parsed->port()} : "80",
                 .authority = std::string{parsed->encoded_host_and_port()},
                 .prefix = std::move(prefix)};
}

}  // namespace

// Beast times out only asynchronous operations, so each is started and then run to its end.
class HttpClient::Connection {
 public:
  explicit Connection(Address address) : address_{std::move(address)} { buffer_.reserve(readBufferBytes); }

  error_code connect() {
    error_code error;
    const auto endpoints = boost::asio::ip::tcp::resolver{context_}.resolve(address_.host, address_.port, error);
    if (error) return error;
    stream_.expires_after(connectTimeout);
    stream_.async_connect(endpoints, Completion{&error});
    finishOperation();
    if (!error) stream_.socket().set_option(boost::asio::ip::tcp::no_delay{true});
    return error;
  }

  /// An idle connection becomes readable only when the server closes it.
  bool usable() {
    pollfd watched{.fd = stream_.socket().native_handle(), .events = POLLIN};
    return keepAlive_ && ::poll(&watched, 1, 0) == 0;
  }

  error_code exchange(const Request& request, Response& response) {
    keepAlive_ = false;
    stream_.expires_after(request.timeout);
    // A server may refuse a body without reading it all, so the answer is read even when the write fails.
    error_code writeError;
    const auto message = toMessage(request);
    http::async_write(stream_, message, Completion{&writeError});
    finishOperation();

    error_code readError;
    http::response_parser<http::string_body> parser;
    parser.body_limit(maxResponseBytes);
    parser.skip(request.method == "HEAD");
    http::async_read(stream_, buffer_, parser, Completion{&readError});
    finishOperation();
    if (readError) return writeError ? writeError : readError;

    keepAlive_ = !writeError && parser.keep_alive();
    response.status = parser.get().result_int();
    response.body = std::move(parser.get().body());
    for (const auto& field : parser.get()) {
      response.headers[boost::algorithm::to_lower_copy(std::string{field.name_string()})] = std::string{field.value()};
    }
    return {};
  }

 private:
  struct Completion {
    error_code* result;
    void operator()(error_code error, const auto& /*detail*/) const { *result = error; }
  };

  void finishOperation() {
    context_.restart();
    context_.run();
  }

  http::request<http::string_body> toMessage(const Request& request) const {
    http::request<http::string_body> message;
    message.method_string(request.method);
    message.target(address_.prefix + request.target);
    message.set(http::field::host, address_.authority);
    if (!request.body.empty()) message.set(http::field::content_type, "application/json");
    for (const auto& [name, value] : request.headers) message.set(name, value);
    message.body() = request.body;
    message.prepare_payload();
    return message;
  }

  Address address_;
  boost::asio::io_context context_{1};
  boost::beast::tcp_stream stream_{context_};
  boost::beast::flat_buffer buffer_;
  bool keepAlive_ = false;
};

HttpClient::HttpClient(std::string url) : url_{std::move(url)} {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

Result<Response> HttpClient::send(const Request& request) {
  if (!connection_ || !connection_->usable()) {
    auto address = parseAddress(url_);
    if (!address) return address.problem();
    connection_ = std::make_unique<Connection>(std::move(*address));
    if (const auto error = connection_->connect()) {
      return Problem{"no_server", fmt::format("no server answers at {}: {}", url_, error.message())};
    }
  }
  Response response;
  if (const auto error = connection_->exchange(request, response)) {
    return Problem{"no_answer", fmt::format("the server at {} gave no answer: {}", url_, error.message())};
  }
  return response;
}

std::string escape(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

}  // namespace skald::client
