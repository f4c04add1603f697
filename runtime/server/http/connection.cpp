#include "runtime/server/http/connection.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <utility>

namespace skald::server {
namespace {

constexpr std::uint64_t noDeadline = UINT64_MAX / 2;
constexpr std::uint64_t heartbeatSeconds = 15;
// A client that has only closed its sending side still wants its answer.
constexpr std::uint64_t halfClosedSeconds = 10;
constexpr std::size_t keptOutputBytes = 4096;

}  // namespace

Connection::Connection(Socket socket, Commons& commons)
    : socket_{std::move(socket)}, commons_{commons}, parser_{commons.limits} {}

void Connection::start() {
  boost::system::error_code error;
  if (socket_.non_blocking(true, error) || socket_.set_option(boost::asio::ip::tcp::no_delay{true}, error)) {
    return close();
  }
  if (commons_.tls) tls_.emplace(*commons_.tls);
  allow(tls_ ? commons_.limits.transferSeconds : commons_.limits.idleSeconds);
  read();
}

void Connection::read() {
  const bool hasReadAhead = phase_ != Phase::Receiving && unparsed_.size() > commons_.limits.headerBytes;
  if (reading_ || hungUp_ || hasReadAhead) return;
  reading_ = true;
  socket_.async_read_some(
      boost::asio::buffer(input_),
      [self = shared_from_this()](boost::system::error_code error, std::size_t size) { self->received(error, size); });
}

void Connection::received(boost::system::error_code error, std::size_t size) {
  reading_ = false;
  if (!socket_.is_open()) return;
  if (error) return inputEnded(error == boost::asio::error::eof);
  const std::string_view input = size < input_.size() ? std::string_view{input_.data(), size} : withRestOfInput();
  if (keepAlive_ && tls_) return decrypt(input);
  if (keepAlive_) parse(input);
  read();
}

/// The next read meets an error again, or else the end.
std::string_view Connection::withRestOfInput() {
  std::ranges::copy(input_, commons_.input.begin());
  boost::system::error_code ignored;
  const std::size_t more = socket_.read_some(boost::asio::buffer(commons_.input) + input_.size(), ignored);
  return {commons_.input.data(), input_.size() + more};
}

void Connection::inputEnded(bool cleanly) {
  const bool hasPipelined = phase_ == Phase::Idle && !unparsed_.empty();
  if (!cleanly || (phase_ != Phase::Handling && phase_ != Phase::Sending && !hasPipelined)) return close();
  if (phase_ != Phase::Sending) allow(halfClosedSeconds);
  hangUp();
}

void Connection::decrypt(std::string_view wire) {
  constexpr char handshakeRecord = 0x16;
  if (!std::exchange(hasSpoken_, true) && !wire.starts_with(handshakeRecord)) {
    tls_.reset();
    refuse({"tls_required", "this server speaks TLS, so its address starts with https://"});
    return read();
  }
  std::string plain;
  const TlsChannel::State state = tls_->receive(wire, plain);
  if (phase_ == Phase::Idle) flush();  // its part of the handshake
  if (state == TlsChannel::State::Failed) return close();
  if (!plain.empty()) parse(plain);
  state == TlsChannel::State::Closed ? inputEnded(true) : read();
}

void Connection::encryptOutput() {
  const std::string plain = output_.substr(encrypted_);
  output_.resize(encrypted_);
  tls_->send(plain, output_);
  encrypted_ = output_.size();
}

/// A client that has no room for the notice goes without.
void Connection::endTls() {
  if (!tls_ || !output_.empty()) return;
  std::string notice;
  tls_->close(notice);
  boost::system::error_code ignored;
  if (!notice.empty()) socket_.write_some(boost::asio::buffer(notice), ignored);
}

void Connection::parse(std::string_view input) {
  if (!awaitsInput()) {
    unparsed_ += input;
    return;
  }
  std::string joined;
  if (!unparsed_.empty()) {
    joined.swap(unparsed_);
    input = joined += input;
  }
  while (socket_.is_open() && parseStep(input)) {
  }
  if (keepAlive_) unparsed_ = input;
}

/// Whether there is more to do with this input.
bool Connection::parseStep(std::string_view& input) {
  using Progress = RequestParser::Progress;
  if (phase_ == Phase::Idle) {
    input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
    if (input.empty()) return false;
    phase_ = Phase::Receiving;
    allow(commons_.limits.transferSeconds);
  }
  if (phase_ != Phase::Receiving) return false;

  const Result<Progress> progress = parser_.feed(input);
  std::optional<Problem> problem = progress ? accountForBody() : progress.problem();
  if (!problem && *progress == Progress::HeadersDone) problem = commons_.application->screen(parser_.request());
  if (!problem && shedding_ && *progress == Progress::Done) {
    problem =
        Problem{"overloaded", "too many large requests are under way; nothing was recorded, so send it again shortly"};
  }
  if (problem) {
    refuse(*problem);
    return false;
  }
  if (*progress == Progress::HeadersDone && parser_.manner().expectsContinue) {
    output_ += "HTTP/1.1 100 Continue\r\n\r\n";
    flush();
  } else if (*progress == Progress::Done) {
    phase_ = Phase::Handling;
    allow(hungUp_ ? halfClosedSeconds : noDeadline);
    owesAnswer_ = true;
    keepAlive_ = parser_.manner().keepAlive;
    commons_.application->handle(parser_.request(), *this);
  }
  return *progress != Progress::NeedsMore;
}

std::optional<Problem> Connection::accountForBody() {
  const HttpLimits& limits = commons_.limits;
  const std::size_t size = parser_.request().body.size();
  if (size > 0 && !parser_.request().notes.mayHaveBody) return Problem{"invalid_http", "this request takes no body"};
  if (shedding_) {
    commons_.application->skim(parser_.request());
    dropBody();
    return std::nullopt;
  }
  // Progress earns time, but none can be saved up for a long stall.
  const std::uint64_t earned = size / limits.slowestBytesPerSecond - bodyBytes_ / limits.slowestBytesPerSecond;
  deadline_ = std::min(deadline_ + earned, commons_.second + limits.transferSeconds + 1);
  commons_.bodyBytes += size - std::exchange(bodyBytes_, size);
  if (size <= limits.smallBytes || commons_.bodyBytes <= limits.bytesInMemory) return std::nullopt;
  commons_.application->skim(parser_.request());
  shedding_ = !parser_.request().notes.relievesLoad || commons_.bodyBytes > limits.bytesInMemory + limits.reserveBytes;
  if (shedding_) dropBody();
  return std::nullopt;
}

void Connection::dropBody() {
  constexpr std::size_t overlap = 32;  // so that a word that is cut in two can still be seen
  std::string& body = parser_.request().body;
  body.erase(0, body.size() - std::min(body.size(), overlap));
  body.shrink_to_fit();
  commons_.bodyBytes -= std::exchange(bodyBytes_, 0);
}

void Connection::refuse(const Problem& problem) {
  keepAlive_ = false;
  unparsed_.clear();
  send(commons_.application->refusal(parser_.request(), problem));
}

void Connection::respond(const Response& response) {
  const auto self = shared_from_this();
  owesAnswer_ = false;
  hangUpListener_ = nullptr;
  if (!socket_.is_open()) return close();
  if (commons_.stopping) keepAlive_ = false;
  send(response);
}

void Connection::send(const Response& response) {
  commons_.application->answered(parser_.request(), response.status);
  const RequestParser::Manner& manner = parser_.manner();
  fmt::memory_buffer head;
  const auto out = fmt::appender(head);
  fmt::format_to(out, FMT_COMPILE("HTTP/1.1 {} {}\r\n"), response.status, reasonPhrase(response.status));
  if (response.status != 204) {
    fmt::format_to(out, FMT_COMPILE("Content-Type: {}\r\nContent-Length: {}\r\n"), response.contentType,
                   response.body.size());
  }
  const std::string_view connection = !keepAlive_       ? "Connection: close\r\n"
                                      : manner.isHttp10 ? "Connection: keep-alive\r\n"
                                                        : "";
  fmt::format_to(out, FMT_COMPILE("{}{}\r\n"), response.headers, connection);
  std::string_view body = manner.isHead ? std::string_view{} : response.body;
  if (head.size() + body.size() <= head.capacity()) head.append(std::exchange(body, {}));
  put({head.data(), head.size()}, body);

  commons_.bodyBytes -= std::exchange(bodyBytes_, 0);
  parser_.startNext();
  phase_ = Phase::Sending;
  flush();
}

/// What the socket takes at once is never copied. `flush` meets any error again.
void Connection::put(std::string_view head, std::string_view body) {
  boost::system::error_code ignored;
  std::size_t taken = 0;
  if (!tls_ && output_.empty()) {
    using boost::asio::buffer;
    taken = body.empty() ? socket_.write_some(buffer(head), ignored)
                         : socket_.write_some(std::array{buffer(head), buffer(body)}, ignored);
  }
  const std::size_t ofHead = std::min(taken, head.size());
  if (taken < head.size() + body.size()) output_.append(head.substr(ofHead)).append(body.substr(taken - ofHead));
}

void Connection::flush() {
  if (awaitingRoom_ || !socket_.is_open()) return;
  if (tls_) encryptOutput();
  boost::system::error_code error;
  while (!error && written_ < output_.size()) {
    written_ += socket_.write_some(boost::asio::buffer(output_) + written_, error);
  }
  if (!error) return flushed();
  if (error != boost::asio::error::would_block) return close();

  const HttpLimits& limits = commons_.limits;
  if (unsentBytes_ == 0) {
    const bool isFull = commons_.unsentBytes > limits.bytesInMemory && output_.size() > limits.smallBytes;
    if (isFull) return close();
    commons_.unsentBytes += unsentBytes_ = output_.size();
    allow(limits.transferSeconds + output_.size() / limits.slowestBytesPerSecond);
  }
  awaitingRoom_ = true;
  socket_.async_wait(Socket::wait_write, [self = shared_from_this()](boost::system::error_code) {
    self->awaitingRoom_ = false;
    self->flush();
  });
}

void Connection::flushed() {
  commons_.unsentBytes -= std::exchange(unsentBytes_, 0);
  written_ = encrypted_ = 0;
  output_.clear();
  if (output_.capacity() > keptOutputBytes) output_.shrink_to_fit();
  if (phase_ == Phase::Streaming) {
    allow(heartbeatSeconds);
    if (streamSent_) boost::asio::post(socket_.get_executor(), std::exchange(streamSent_, nullptr));
  } else if (phase_ == Phase::Sending) {
    awaitRequest();
  }
}

void Connection::awaitRequest() {
  if (commons_.stopping || (hungUp_ && (unparsed_.empty() || !keepAlive_))) return close();
  if (!keepAlive_) {
    endTls();
    boost::system::error_code error;
    if (socket_.shutdown(Socket::shutdown_send, error)) return close();
    phase_ = Phase::Lingering;
    return allow(commons_.limits.transferSeconds);
  }
  phase_ = Phase::Idle;
  allow(commons_.limits.idleSeconds);
  if (unparsed_.empty()) return;
  // Not from here, as the application is in the middle of answering.
  boost::asio::post(socket_.get_executor(), [self = shared_from_this()] {
    self->parse({});
    if (self->hungUp_ && self->awaitsInput()) return self->close();
    self->read();
  });
}

void Connection::beginStream() {
  commons_.application->answered(parser_.request(), 200);
  phase_ = Phase::Streaming;
  keepAlive_ = false;
  output_ += "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\n";
  output_ += "Connection: close\r\n\r\n";
  const auto self = shared_from_this();
  flush();
  if (parser_.manner().isHead || commons_.stopping) close();
}

void Connection::stream(std::string_view text, std::function<void()> sent) {
  const auto self = shared_from_this();
  streamSent_ = std::move(sent);
  output_ += text;
  flush();
}

void Connection::endStream() {
  owesAnswer_ = false;
  hangUpListener_ = nullptr;
  close();
}

void Connection::checkDeadline() {
  if (commons_.second < deadline_) return;
  if (phase_ == Phase::Receiving) return refuse({"request_timeout", "the request arrived too slowly"});
  if (phase_ != Phase::Streaming || awaitingRoom_) return close();
  output_ += ":\n\n";
  flush();
}

void Connection::stop() {
  if (phase_ == Phase::Receiving) return refuse({"shutting_down", "the server is shutting down; nothing was recorded"});
  if (phase_ != Phase::Handling && phase_ != Phase::Sending) close();
}

void Connection::hangUp() {
  hungUp_ = true;
  if (hangUpListener_) std::exchange(hangUpListener_, nullptr)();
}

void Connection::close() {
  const auto self = shared_from_this();
  endTls();
  boost::system::error_code error;
  std::ignore = socket_.close(error);
  deadline_ = noDeadline;
  streamSent_ = nullptr;
  commons_.unsentBytes -= std::exchange(unsentBytes_, 0);
  hangUp();
  if (owesAnswer_) return;
  commons_.bodyBytes -= std::exchange(bodyBytes_, 0);
  commons_.release(*this);
}

}  // namespace skald::server
