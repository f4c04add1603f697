#include "runtime/transport/http/http_sender.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>

namespace skald {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Addresses = std::vector<tcp::endpoint>;
using AnswerCallback = std::function<void(Result<HttpAnswer>)>;

constexpr std::chrono::seconds longestIdle{30};
constexpr std::uint32_t mostHeaderBytes = 64 * 1024;

/// Looks a host up on a thread of its own: Asio has one for all, where a slow lookup would hold up other endpoints.
class HostLookup {
 public:
  using Found = std::function<void(error_code, const Addresses&)>;

  HostLookup(asio::io_context& context, const HttpEndpoint& endpoint) : context_{context}, endpoint_{endpoint} {}

  /// The waiter counts only while its owner lives.
  void find(const std::shared_ptr<Found>& waiter) {
    std::erase_if(*waiting_, [](const auto& other) { return other.expired(); });
    waiting_->push_back(waiter);
    if (waiting_.use_count() > 1) return;  // a lookup under way holds it
    if (!thread_) thread_.emplace(1);
    asio::post(*thread_, [this, waiting = waiting_]() mutable {
      error_code error;
      Addresses addresses;
      for (const auto& entry : tcp::resolver{*thread_}.resolve(endpoint_.host, std::to_string(endpoint_.port),
                                                               tcp::resolver::numeric_service, error)) {
        addresses.push_back(entry.endpoint());
      }
      asio::post(context_, [waiting = std::move(waiting), error, addresses]() mutable {
        for (const auto& other : std::exchange(*std::exchange(waiting, nullptr), {})) {
          if (const auto found = other.lock()) (*found)(error, addresses);
        }
      });
    });
  }

 private:
  asio::io_context& context_;
  const HttpEndpoint& endpoint_;
  std::shared_ptr<std::vector<std::weak_ptr<Found>>> waiting_ = std::make_shared<std::vector<std::weak_ptr<Found>>>();
  std::optional<asio::thread_pool> thread_;
};

class OutgoingConnection;
using ConnectionList = std::list<std::shared_ptr<OutgoingConnection>>;

/// What the connections to one endpoint share.
struct ConnectionPool {
  asio::io_context& context;
  HttpEndpoint endpoint;
  std::size_t maxBodyBytes = 0;
  std::optional<asio::ssl::context> tls;
  HostLookup lookup{context, endpoint};
  ConnectionList busy;
  ConnectionList idle;  // the last is used first, so that spare ones grow old and close
};

struct PendingPost {
  std::shared_ptr<const std::string> bytes;
  std::chrono::steady_clock::time_point deadline;
  AnswerCallback done;
};

class OutgoingConnection : public std::enable_shared_from_this<OutgoingConnection> {
 public:
  explicit OutgoingConnection(ConnectionPool& pool)
      : pool_{&pool}, socket_{pool.context}, timer_{std::in_place, pool.context} {}

  static void sendOnNew(ConnectionPool& pool, PendingPost post) {
    const auto fresh = std::make_shared<OutgoingConnection>(pool);
    fresh->place_ = pool.busy.insert(pool.busy.end(), fresh);
    fresh->begin(std::move(post));
    fresh->findHost();
  }

  void sendAgain(PendingPost post) {
    pool_->busy.splice(pool_->busy.end(), pool_->idle, place_);
    mayBeStale_ = true;
    begin(std::move(post));
    write();
  }

  /// From now on its handlers do nothing.
  void close() {
    const auto self = *place_;
    (post_.done ? pool_->busy : pool_->idle).erase(place_);
    pool_ = nullptr;
    found_ = nullptr;
    timer_.reset();
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

 private:
  using Step = void (OutgoingConnection::*)(error_code, std::size_t);
  /// One type for all handlers keeps Asio's templates few.
  struct Then {
    std::shared_ptr<OutgoingConnection> self;
    Step step;

    void operator()(error_code error, std::size_t bytes = 0) const {
      if (self->pool_ != nullptr) ((*self).*step)(error, bytes);
    }
    void operator()(error_code error, const tcp::endpoint& /*reached*/) const { (*this)(error); }
  };

  Then then(Step step) { return {shared_from_this(), step}; }

  void begin(PendingPost post) {
    post_ = std::move(post);
    expireAt(post_.deadline);
  }

  void expireAt(std::chrono::steady_clock::time_point time) {
    timer_->expires_at(time);
    timer_->async_wait(then(&OutgoingConnection::expired));
  }

  void expired(error_code cancelled, std::size_t /*bytes*/) {
    if (cancelled || timer_->expiry() > std::chrono::steady_clock::now()) return;
    if (!post_.done) return close();
    fail(fmt::format("no answer within {}", formatDuration(pool_->endpoint.timeout)));
  }

  void findHost() {
    error_code notAnAddress;
    const auto address = asio::ip::make_address(pool_->endpoint.host, notAnAddress);
    hasHostName_ = notAnAddress.failed();
    if (!hasHostName_) return connect({{address, pool_->endpoint.port}});
    found_ = std::make_shared<HostLookup::Found>([this](error_code error, const Addresses& addresses) {
      if (error) return fail("cannot find the host: " + error.message());
      connect(addresses);
    });
    pool_->lookup.find(found_);
  }

  void connect(const Addresses& addresses) {
    asio::async_connect(socket_, addresses, then(&OutgoingConnection::connected));
  }

  void connected(error_code error, std::size_t /*bytes*/) {
    if (!error) std::ignore = socket_.set_option(tcp::no_delay{true}, error);
    if (error) return fail("cannot connect: " + error.message());
    if (!pool_->tls) return write();
    SSL* session = secured_.emplace(socket_, *pool_->tls).native_handle();
    const char* host = pool_->endpoint.host.c_str();
    const bool named = hasHostName_ ? SSL_set_tlsext_host_name(session, host) == 1 && SSL_set1_host(session, host) == 1
                                    : X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) == 1;
    if (!named) return fail("TLS cannot use the host's name");
    secured_->async_handshake(asio::ssl::stream_base::client, then(&OutgoingConnection::shookHands));
  }

  void shookHands(error_code error, std::size_t /*bytes*/) {
    if (!error) return write();
    const long verdict = SSL_get_verify_result(secured_->native_handle());
    if (verdict == X509_V_OK) return fail("TLS failed: " + error.message());
    fail(fmt::format("the certificate is not trusted: {}", X509_verify_cert_error_string(verdict)));
  }

  void write() {
    sending_ = post_.bytes;
    if (secured_) return asio::async_write(*secured_, asio::buffer(*sending_), then(&OutgoingConnection::written));
    asio::async_write(socket_, asio::buffer(*sending_), then(&OutgoingConnection::written));
  }

  /// A server may refuse a body without reading it all, so the answer is read even when the write has failed.
  void written(error_code error, std::size_t /*bytes*/) {
    reusable_ = !error;
    sending_ = nullptr;
    expectAnswer();
    read();
  }

  void expectAnswer() {
    parser_.emplace();
    parser_->header_limit(mostHeaderBytes);
    parser_->body_limit(pool_->maxBodyBytes);
  }

  void read() {
    if (secured_) return secured_->async_read_some(asio::buffer(chunk_), then(&OutgoingConnection::received));
    socket_.async_read_some(asio::buffer(chunk_), then(&OutgoingConnection::received));
  }

  void received(error_code error, std::size_t bytes) {
    if (error) return ended(error);
    mayBeStale_ = false;
    unparsed_.append(chunk_.data(), bytes);
    error = parse();
    if (error == http::error::body_limit) return answer(true);
    if (error) return fail("the answer is not HTTP: " + error.message());
    if (parser_->is_done()) return answer(false);
    read();
  }

  error_code parse() {
    error_code error;
    std::size_t used = 0;
    while (!error && used < unparsed_.size() && !parser_->is_done()) {
      used += parser_->put(asio::buffer(unparsed_) + used, error);
      if (parser_->is_done() && parser_->get().result_int() < 200) expectAnswer();
    }
    unparsed_.erase(0, used);
    return error == http::error::need_more && unparsed_.size() <= mostHeaderBytes ? error_code{} : error;
  }

  void ended(error_code error) {
    if (mayBeStale_) {
      ConnectionPool& pool = *pool_;
      close();
      return sendOnNew(pool, std::move(post_));
    }
    reusable_ = false;
    const bool closed = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
    if (closed && parser_->is_header_done()) parser_->put_eof(error);
    if (!error) return answer(false);
    fail(closed ? "the connection was closed before the whole answer" : "the connection broke: " + error.message());
  }

  void answer(bool cutShort) {
    HttpAnswer answer{.status = parser_->get().result_int(), .cutShort = cutShort};
    if (!cutShort) answer.body = std::move(parser_->get().body());
    for (const auto& field : parser_->get()) {
      answer.headers.emplace_back(boost::algorithm::to_lower_copy(std::string{field.name_string()}), field.value());
    }
    // Some servers say 408 to a connection that has been idle, just before they close it.
    mayBeStale_ = std::exchange(hasAnswered_, true) && answer.status == 408 && !parser_->keep_alive();
    if (mayBeStale_) return ended({});
    if (reusable_ && !cutShort && parser_->keep_alive() && unparsed_.empty()) {
      pool_->idle.splice(pool_->idle.end(), pool_->busy, place_);
      expireAt(std::chrono::steady_clock::now() + longestIdle);
    } else {
      close();
    }
    parser_.reset();
    std::exchange(post_, {}).done(std::move(answer));
  }

  void fail(const std::string& cause) {
    const auto self = shared_from_this();
    Problem problem{"no_answer", fmt::format("{}: {}", pool_->endpoint.authority, cause)};
    close();
    std::exchange(post_, {}).done(std::move(problem));
  }

  ConnectionPool* pool_;
  ConnectionList::iterator place_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> secured_;
  std::optional<asio::steady_timer> timer_;  // until it is closed
  std::shared_ptr<HostLookup::Found> found_;
  PendingPost post_;
  std::shared_ptr<const std::string> sending_;  // a write may outlast its request
  std::optional<http::response_parser<http::string_body>> parser_;
  std::array<char, 8192> chunk_{};
  std::string unparsed_;
  bool hasHostName_ = false;
  bool hasAnswered_ = false;
  bool mayBeStale_ = false;  // it has been idle, and nothing has come since
  bool reusable_ = false;
};

class PooledSender final : public HttpSender {
 public:
  PooledSender(asio::io_context& context, HttpEndpoint endpoint, std::size_t maxBodyBytes)
      : pool_{context, std::move(endpoint), maxBodyBytes} {
    head_ = fmt::format("POST {} HTTP/1.1\r\nHost: {}\r\n", pool_.endpoint.target.reveal(), pool_.endpoint.authority);
    bool hasAgent = false;
    for (const auto& [name, value] : pool_.endpoint.headers) {
      appendHeader(head_, name, value.reveal());
      hasAgent = hasAgent || boost::beast::iequals(name, "user-agent");
    }
    if (!hasAgent) head_ += "User-Agent: skald\r\n";
  }

  ~PooledSender() override {
    for (ConnectionList* list : {&pool_.busy, &pool_.idle}) {
      while (!list->empty()) list->front()->close();
    }
  }

  error_code secure() {
    asio::ssl::context& tls = pool_.tls.emplace(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
    tls.set_verify_mode(asio::ssl::verify_peer);
    error_code error;
    const std::string file = pool_.endpoint.caFile.string();
    return file.empty() ? tls.set_default_verify_paths(error) : tls.load_verify_file(file, error);
  }

  void post(const HttpPost& request, AnswerCallback done) override {
    auto bytes = std::make_shared<std::string>(head_);
    for (const auto& [name, value] : request.headers) appendHeader(*bytes, name, value);
    fmt::format_to(std::back_inserter(*bytes), "Content-Type: {}\r\nContent-Length: {}\r\n\r\n", request.contentType,
                   request.body.size());
    *bytes += request.body;
    PendingPost post{std::move(bytes), std::chrono::steady_clock::now() + pool_.endpoint.timeout, std::move(done)};
    if (pool_.idle.empty()) return OutgoingConnection::sendOnNew(pool_, std::move(post));
    pool_.idle.back()->sendAgain(std::move(post));
  }

 private:
  static void appendHeader(std::string& out, std::string_view name, std::string_view value) {
    if (!flawInHeader(name, value)) out.append(name).append(": ").append(value).append("\r\n");
  }

  ConnectionPool pool_;
  std::string head_;
};

}  // namespace

std::string_view HttpAnswer::header(std::string_view lowerCaseName) const {
  const auto found = std::ranges::find(headers, lowerCaseName, &HttpHeaders::value_type::first);
  return found == headers.end() ? std::string_view{} : found->second;
}

Result<std::unique_ptr<HttpSender>> HttpSender::open(asio::io_context& context, HttpEndpoint endpoint,
                                                     std::size_t maxBodyBytes) {
  const bool secure = endpoint.secure;
  auto sender = std::make_unique<PooledSender>(context, std::move(endpoint), maxBodyBytes);
  if (const error_code error = secure ? sender->secure() : error_code{}) {
    return Problem{"invalid_ca_file", "`ca_file` must hold certificates in PEM form: " + error.message()};
  }
  return std::unique_ptr<HttpSender>{std::move(sender)};
}

}  // namespace skald
