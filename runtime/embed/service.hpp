#pragma once

#include <map>
#include <unordered_set>

#include "runtime/embed/lane.hpp"

namespace skald::embed {

using CommandHandlers = std::map<std::string, detail::CommandHandler, std::less<>>;

/// What an exception means for a call or an event.
[[nodiscard]] CallError errorOf(const std::exception_ptr& cause);

/// A worker inside the process: it takes one service's commands from the engine in batches, keeps their leases alive
/// while handlers have them, and hands the answers in. It lives on the engine's thread.
class Service {
 public:
  Service(GroundPointer ground, std::string name, CommandHandlers handlers, std::size_t concurrency);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// For the commands of a version that has just been deployed.
  void addHandlers(CommandHandlers more);
  void poll();
  /// Begins no more handlers. Those that are running may still answer.
  void close();
  /// From outside the engine's thread.
  void awaitHandlers() { lane_->awaitRunning(); }

 private:
  class Delivery;

  void take(std::vector<Work> work);
  void deliver(const MessagePointer& command);
  void handIn(const MessagePointer& command, JsonMessage reply, std::optional<CallError> error);
  void keepLeasesAlive();

  GroundPointer ground_;
  std::string name_;
  CommandHandlers handlers_;
  std::size_t concurrency_;
  bool answersLater_ = false;
  std::shared_ptr<Lane> lane_;
  std::unordered_multiset<const Message*> held_;  // until their answers are stored
  std::size_t unanswered_ = 0;
  bool polling_ = false;
  bool renewing_ = false;
  bool closed_ = false;
};

}  // namespace skald::embed
