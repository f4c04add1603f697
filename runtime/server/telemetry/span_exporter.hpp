#pragma once

#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "runtime/config/config.hpp"
#include "runtime/host/monitor.hpp"
#include "runtime/transport/http/http_sender.hpp"

namespace skald::server {

/// Posts the monitor's spans to a collector, a batch at a time. Nothing waits for it: when its queue is full, new
/// spans are dropped and counted. Its context must not run again once it is destroyed.
class SpanExporter {
 public:
  /// Throws `Refused` for a CA file that cannot be used.
  SpanExporter(boost::asio::io_context& context, Monitor& monitor, const OtlpConfig& config);
  SpanExporter(const SpanExporter&) = delete;
  SpanExporter& operator=(const SpanExporter&) = delete;
  ~SpanExporter() { monitor_.watchSpans(nullptr); }

  /// For shutting down: calls back once all is sent, or something has failed, or after two seconds.
  void flush(std::function<void()> done);

 private:
  struct Batch {
    std::string spans;
    std::size_t count = 0;
    bool sealed = false;  // it is full, or has been posted
  };

  void add(const Span& span);
  void sendWhenDue();
  void sendAfter(Duration delay);
  void send();
  void answered(const Result<HttpAnswer>& answer);
  void finishFlush();

  Monitor& monitor_;
  OtlpConfig config_;
  std::unique_ptr<HttpSender> sender_;
  boost::asio::steady_timer timer_;
  std::deque<Batch> queue_;
  std::size_t queuedBytes_ = 0;
  bool posting_ = false;
  bool waiting_ = false;
  Duration backoff_{};  // zero unless the last post failed
  std::function<void()> flushed_;
};

}  // namespace skald::server
