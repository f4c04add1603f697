#include "runtime/server/telemetry/span_exporter.hpp"

#include <boost/asio/io_context.hpp>

#include "runtime/core/limits.hpp"
#include "runtime/server/telemetry/otlp_json.hpp"

namespace skald::server {
namespace {

constexpr std::size_t spanBatchBytes = limits::mebibyte;
constexpr std::size_t spanQueueBytes = 16 * limits::mebibyte;
constexpr std::size_t collectorAnswerBytes = 65'536;
constexpr Duration shortestBackoff = std::chrono::milliseconds{500};
constexpr Duration longestBackoff = std::chrono::seconds{30};
constexpr Duration longestFlush = std::chrono::seconds{2};

bool isWorthRepeating(const Result<HttpAnswer>& answer) {
  return !answer || answer->status == 429 || (answer->status >= 502 && answer->status <= 504);
}

}  // namespace

SpanExporter::SpanExporter(boost::asio::io_context& context, Monitor& monitor, const OtlpConfig& config)
    : monitor_{monitor},
      config_{config},
      sender_{HttpSender::open(context, config.endpoint, collectorAnswerBytes).value()},
      timer_{context} {
  monitor.watchSpans([this](const Span& span) { add(span); });
}

void SpanExporter::add(const Span& span) {
  if (queuedBytes_ >= spanQueueBytes) {
    ++monitor_.counters().spansDropped;
    return;
  }
  Batch& batch = queue_.empty() || queue_.back().sealed ? queue_.emplace_back() : queue_.back();
  const std::size_t before = batch.spans.size();
  if (batch.count++ > 0) batch.spans += ',';
  appendOtlpSpan(batch.spans, span, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  queuedBytes_ += batch.spans.size() - before;
  batch.sealed = batch.spans.size() >= spanBatchBytes;
  if (backoff_ == Duration{}) sendWhenDue();
}

void SpanExporter::sendWhenDue() {
  if (posting_) return;
  if (queue_.empty()) return finishFlush();
  if (queue_.front().sealed || flushed_) return send();
  if (!waiting_) sendAfter(config_.interval);
}

void SpanExporter::sendAfter(Duration delay) {
  waiting_ = true;
  timer_.expires_after(delay);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (cancelled) return;
    waiting_ = false;
    if (!posting_ && !queue_.empty()) send();
  });
}

void SpanExporter::send() {
  posting_ = queue_.front().sealed = true;
  sender_->post({.body = otlpRequest(config_.serviceName, queue_.front().spans)},
                [this](const Result<HttpAnswer>& answer) { answered(answer); });
}

void SpanExporter::answered(const Result<HttpAnswer>& answer) {
  posting_ = false;
  const bool isTaken = answer && answer->status / 100 == 2;
  if (!isTaken) {
    monitor_.log().writeSome(
        LogLevel::Warning, "span export failed",
        {{"collector", config_.endpoint.authority},
         {"detail", answer ? "HTTP " + std::to_string(answer->status) : answer.problem().message}});
  }
  if (isWorthRepeating(answer)) {
    backoff_ = std::clamp(2 * backoff_, shortestBackoff, longestBackoff);
    return flushed_ ? finishFlush() : sendAfter(backoff_);
  }
  Counters& counters = monitor_.counters();
  (isTaken ? counters.spansExported : counters.spansDropped) += queue_.front().count;
  queuedBytes_ -= queue_.front().spans.size();
  queue_.pop_front();
  backoff_ = {};
  sendWhenDue();
}

void SpanExporter::flush(std::function<void()> done) {
  flushed_ = std::move(done);
  timer_.expires_after(longestFlush);
  timer_.async_wait([this](boost::system::error_code) { finishFlush(); });
  sendWhenDue();
}

void SpanExporter::finishFlush() {
  if (flushed_) std::exchange(flushed_, nullptr)();
}

}  // namespace skald::server
