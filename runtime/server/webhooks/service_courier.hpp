#pragma once

#include "runtime/engine/engine.hpp"
#include "runtime/server/webhooks/receiver.hpp"

namespace skald::server {

/// A worker inside the server: it takes one service's commands, posts them, and hands in what the service answers.
class ServiceCourier {
 public:
  ServiceCourier(Engine& engine, std::string service, Receiver receiver)
      : engine_{engine}, service_{std::move(service)}, receiver_{std::move(receiver)} {}

  void start() { poll(); }
  void stop() { stopped_ = true; }
  [[nodiscard]] bool isIdle() const { return posted_ == 0; }

 private:
  void poll();
  void deliver(const Work& work);
  void conclude(const MessagePointer& command, Delivered delivered);
  void handIn(const MessagePointer& command, Message answer);

  Engine& engine_;
  std::string service_;
  Receiver receiver_;
  std::size_t posted_ = 0;  // a lease may end before its request does, when the answer comes another way
  bool polling_ = false;
  bool stopped_ = false;
};

}  // namespace skald::server
