#pragma once

#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "runtime/engine/engine.hpp"
#include "runtime/sim/memory_store.hpp"
#include "tests/chaos/bank.hpp"

namespace skald::chaos {

/// A fault that the checks must notice.
enum class PlantedBug : std::uint8_t {
  None,
  BankHasNoInbox,
  BankIgnoresUndoes,
  StoreAcknowledgesLostUnits,
  StoreDropsAuditRecords,
  StoreDropsOutboxRows,
  StoreDropsWakeUps,
  StoreIgnoresStamps,
};

struct Plan {
  int engines = 1;
  int transfers = 8;
  PlantedBug bug = PlantedBug::None;
};

/// Real engines on one memory store, among senders and a bank, with everything between them going wrong: crashes at any
/// point, lost, repeated, delayed and reordered messages, clock jumps, and commits that conflict or go unanswered.
class World {
 public:
  World(std::vector<ProgramPointer> programs, Plan plan, std::mt19937_64& random);
  ~World();

  /// Runs through the faults, then without them until nothing is left to do.
  void run();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const MemoryStore::Content& stored() const;
  [[nodiscard]] const Bank& bank() const { return bank_; }
  /// The ids of the messages that senders were told had been applied.
  [[nodiscard]] const std::set<std::string>& acknowledged() const { return acknowledged_; }
  /// Every id under which each call, such as `Debit t-3`, went out.
  [[nodiscard]] const std::map<std::string, std::set<std::string>>& callIds() const { return callIds_; }

 private:
  struct Node;
  struct Packet {
    Message message;
    bool forBank = false;
    bool late = false;
  };

  bool chance(int perMille) { return faulty_ && static_cast<int>(random_() % 1000) < perMille; }
  Node& anyNode() { return *nodes_[random_() % nodes_.size()]; }
  void restart(Node& node);
  void sendTransfer(int number);
  void transmit(Packet packet);
  void deliver(Packet packet);
  void poll(Node& node);
  bool work(Node& node);
  void act();
  [[nodiscard]] bool isQuiet() const;

  std::vector<ProgramPointer> programs_;
  Plan plan_;
  std::mt19937_64& random_;
  bool faulty_ = true;
  Instant now_ = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};
  std::vector<std::unique_ptr<Node>> nodes_;
  Bank bank_;
  std::multimap<Instant, Packet> network_;
  std::map<std::string, Message> unanswered_;  // senders repeat these
  std::set<std::string> acknowledged_;
  std::map<std::string, std::set<std::string>> callIds_;
};

/// What is wrong with how a world ended, or nothing.
[[nodiscard]] std::vector<std::string> violationsIn(const World& world);

}  // namespace skald::chaos
