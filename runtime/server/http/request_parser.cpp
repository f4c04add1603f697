#include "runtime/server/http/request_parser.hpp"

#include <fmt/core.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "runtime/core/unicode.hpp"

namespace skald::server {

namespace http = boost::beast::http;

class RequestParser::Grammar final : public http::basic_parser<true> {
 public:
  explicit Grammar(RequestParser& owner) noexcept : owner_{owner} {
    header_limit(static_cast<std::uint32_t>(owner.limits_.headerBytes));
    body_limit(owner.limits_.bodyBytes);
  }

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;

  void on_request_impl(http::verb verb, Text method, Text target, int version, Error&) override {
    owner_.manner_.isHead = verb == http::verb::head;
    owner_.manner_.isHttp10 = version == 10;
    owner_.request_.method.assign(owner_.manner_.isHead ? "GET" : method);
    owner_.request_.target.assign(target);
  }

  void on_field_impl(http::field field, Text name, Text value, Error& error) override {
    if (is_header_done()) return;  // a trailer
    if (field == http::field::expect) owner_.manner_.expectsContinue = boost::beast::iequals(value, "100-continue");
    if (field == http::field::transfer_encoding && !boost::beast::iequals(value, "chunked")) {
      error = http::error::bad_transfer_encoding;
    }
    if (field == http::field::unknown && boost::beast::iequals(name, "tracestate")) {
      std::string& entries = owner_.request_.tracestate;  // they may come on several lines
      entries.append(entries.empty() ? "" : ",").append(value);
    }
    if (std::string* header = headerFor(field, name)) header->assign(value);
  }

  std::string* headerFor(http::field field, Text name) {
    Request& request = owner_.request_;
    switch (field) {
      case http::field::host: return &request.host;
      case http::field::authorization: return &request.authorization;
      case http::field::origin: return &request.origin;
      case http::field::accept: return &request.accept;
      case http::field::content_type: return &request.contentType;
      case http::field::content_encoding: return &request.contentEncoding;
      case http::field::if_match: return &request.ifMatch;
      default: break;
    }
    if (boost::beast::iequals(name.substr(0, 3), "ce-")) {
      return &request.cloudEvent.emplace_back(lowerCase({name.data(), name.size()}), "").second;
    }
    if (boost::beast::iequals(name, "idempotency-key")) return &request.idempotencyKey;
    if (boost::beast::iequals(name, "last-event-id")) return &request.lastEventId;
    return boost::beast::iequals(name, "traceparent") ? &request.traceparent : nullptr;
  }

  void on_header_impl(Error&) override { owner_.manner_.keepAlive = keep_alive(); }

  std::size_t on_body_impl(Text piece, Error&) override {
    owner_.request_.body.append(piece);
    return piece.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text piece, Error& error) override {
    return on_body_impl(piece, error);
  }

  void on_response_impl(int, Text, int, Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}
  // Later releases of Beast give trailers to this, not to `on_field_impl`.
  void on_trailer_field_impl(http::field, Text, Text, Error&) {}

  RequestParser& owner_;
};

RequestParser::RequestParser(const HttpLimits& limits) : limits_{limits}, grammar_{std::make_unique<Grammar>(*this)} {}
RequestParser::~RequestParser() = default;

void RequestParser::startNext() {
  constexpr std::size_t keptBytes = 4096;
  if (request_.body.capacity() > keptBytes) std::string{}.swap(request_.body);
  Request& r = request_;
  for (std::string* text :
       {&r.method, &r.target, &r.body, &r.host, &r.origin, &r.accept, &r.contentType, &r.contentEncoding,
        &r.idempotencyKey, &r.ifMatch, &r.lastEventId, &r.traceparent, &r.tracestate, &r.authorization}) {
    text->clear();
  }
  r.notes = {};
  r.cloudEvent.clear();
  manner_ = {};
  headerBytes_ = 0;
  // Beast's parsers serve one message each.
  std::destroy_at(grammar_.get());
  std::construct_at(grammar_.get(), *this);
}

Result<RequestParser::Progress> RequestParser::feed(std::string_view& input) {
  while (!grammar_->is_done()) {
    if (input.empty()) return Progress::NeedsMore;
    const bool inHeaders = !grammar_->is_header_done();
    boost::beast::error_code error;
    const std::size_t used = grammar_->put(boost::asio::buffer(input.data(), input.size()), error);
    input.remove_prefix(used);
    if (inHeaders) headerBytes_ += used;

    const bool needsMore = error == http::error::need_more;
    if (error == http::error::header_limit || headerBytes_ + (needsMore ? input.size() : 0) > limits_.headerBytes) {
      return Problem{"headers_too_large", fmt::format("the headers are over {} bytes", limits_.headerBytes)};
    }
    if (needsMore) return Progress::NeedsMore;
    if (error == http::error::body_limit) return tooLarge();
    if (error) return Problem{"invalid_http", fmt::format("this is not a plain HTTP/1.1 request: {}", error.message())};
    if (inHeaders && grammar_->is_header_done()) return Progress::HeadersDone;
  }
  return Progress::Done;
}

Problem RequestParser::tooLarge() const {
  return {"body_too_large", fmt::format("the body is over the limit of {} MiB; send it in several requests",
                                        limits_.bodyBytes / limits::mebibyte)};
}

std::string_view reasonPhrase(unsigned status) { return http::obsolete_reason(static_cast<http::status>(status)); }

}  // namespace skald::server
