#pragma once

#include <boost/asio/steady_timer.hpp>

#include "runtime/host/engine_host.hpp"
#include "runtime/host/retention.hpp"

namespace skald {

/// Erases the finished instances whose retention is over, and scrubs the store some time after any erasure.
/// It must live as long as the context runs.
class Housekeeper {
 public:
  Housekeeper(boost::asio::io_context& context, EngineHost& host, Retention retention);

  /// Once the engine has started. The problem is `invalid_config`, for a saga that is not hosted.
  [[nodiscard]] Result<> start();
  void stop();

 private:
  void rest(Duration duration);
  void sweep(const std::string& after);
  void erase(const Page<InstanceRow>& page);
  void scrub();

  EngineHost& host_;
  Retention retention_;
  Duration period_;
  boost::asio::steady_timer timer_;
  bool stopped_ = false;
};

}  // namespace skald
