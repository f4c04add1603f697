#pragma once

#include <boost/asio/steady_timer.hpp>
#include <memory>
#include <vector>

#include "runtime/amqp/consumer.hpp"
#include "runtime/server/choreographies/observatory.hpp"

namespace skald::server {

/// Reads audit queues and the tap into the observatory. A delivery is acknowledged once what it shows is stored.
/// It publishes nothing. All of it runs on the context's thread, but for decoding.
class BusWatch {
 public:
  BusWatch(boost::asio::io_context& context, Log& log, const Config& config, Observatory& observatory)
      : context_{context}, log_{log}, config_{config}, observatory_{observatory} {}

  /// Does nothing if the configuration has neither.
  [[nodiscard]] Result<> start();

 private:
  struct Taken {
    std::size_t consumer = 0;
    AmqpDelivery delivery;
  };
  using Batch = std::vector<Taken>;

  void open(const std::string& queue);
  void tick();
  void followDeclarations();
  void storeWaiting();

  boost::asio::io_context& context_;
  Log& log_;
  const Config& config_;
  Observatory& observatory_;
  boost::asio::steady_timer timer_{context_};
  std::vector<std::unique_ptr<AmqpConsumer>> consumers_;  // the tap is last
  choreography::DeclarationsPointer tapped_;
  Batch waiting_;
  bool storing_ = false;
};

}  // namespace skald::server
