#pragma once

#include <map>
#include <memory>

#include "runtime/amqp/consumer.hpp"
#include "runtime/config/config.hpp"
#include "runtime/core/message.hpp"
#include "runtime/engine/catalog.hpp"

namespace skald::server {

/// The configuration, with the names that the catalog has for its services and events.
struct BusSettings {
  RabbitMqConfig rabbitMq;
  std::map<std::string, QueueConfig> queues;
  std::map<std::string, EventConfig> events;
};

/// What the messages of one catalog are called on the bus.
class Directory {
 public:
  struct Entry {
    const Catalog::Topic* topic = nullptr;  // null for `Fault`
    std::string fullName;
    BusWire wire = BusWire::MassTransit;  // in which it is published
    std::string exchange;
    bool publishes = true;
    bool subscribes = true;
    std::vector<std::string> replies;                // of a command, by their full names
    std::vector<Catalog::Declaration> declarations;  // with no routes; each saga's current version comes first
    bool isPlainJson = true;                         // it has no enum and no duration

    [[nodiscard]] bool isCommand() const { return topic->kind == MessageKind::Command; }
    [[nodiscard]] bool isHeard() const { return !topic->listeners.empty(); }
    [[nodiscard]] bool isAnswer() const { return !topic->answersFor.empty(); }
  };

  Directory(std::shared_ptr<const Catalog> catalog, const BusSettings& settings);

  [[nodiscard]] const std::shared_ptr<const Catalog>& catalog() const { return catalog_; }
  /// Null if the catalog is older than the message.
  [[nodiscard]] const Entry* named(std::string_view wireName) const;
  /// The first of these types that a saga can take.
  [[nodiscard]] const Entry* wanted(const std::vector<std::string>& types) const;
  [[nodiscard]] const std::vector<Subscription>& subscriptions() const { return subscriptions_; }

  /// A saga's message with its full name, and with its data as the format's readers expect it.
  [[nodiscard]] static Message translate(const Entry& entry, Message message, BusWire wire);

 private:
  void declare(const Program& program, const BusSettings& settings);
  void addFault(const BusSettings& settings);
  void chooseSubscriptions(const BusSettings& settings);

  std::shared_ptr<const Catalog> catalog_;
  std::map<std::string, Entry, std::less<>> entries_;  // by wire name
  std::map<std::string, const Entry*> byFoldedName_;
  std::vector<Subscription> subscriptions_;
};

}  // namespace skald::server
