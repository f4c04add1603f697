#pragma once

#include <functional>
#include <list>
#include <map>
#include <tuple>

#include "runtime/engine/leases.hpp"
#include "runtime/engine/store_link.hpp"

namespace skald {

class Claims;

/// Delivers stored outbox rows: to hosted sagas, or under a lease to workers that poll. The head of each queue is kept
/// in memory, so that a command goes out straight from its commit; the rest is claimed from the store as room frees up.
class Outbox {
 public:
  struct Couriers {
    std::function<void(OutboxRow)> toSaga;  // which must call `deliveredToSaga` when it is done
    std::function<void(const Message&)> leaseRanOut;
  };

  Outbox(StoreLink& link, Couriers couriers) : link_{link}, couriers_{std::move(couriers)} {}

  void useCatalog(const Catalog& catalog);

  /// Before a commit, decides which new rows stay in memory; after it, releases them.
  void prepare(std::vector<Unit>& units);
  void stored(const Unit& unit);
  /// After a commit of unknown outcome, memory and store may disagree: start again from the store.
  void resynchronise(Instant notBefore);
  /// From now on these decide what is claimed, and when a lease is over.
  void share(Claims& claims) { claims_ = &claims; }

  Engine::Poll poll(const WorkRequest& request, Callback<std::vector<Work>> done);
  void cancel(Engine::Poll poll);
  bool extend(std::string_view callId, Duration lease, const Authority* authority);
  void giveBack(const OutboxKey& key, MessagePointer message);
  /// The attempt that a worker holds, or 0.
  [[nodiscard]] std::uint32_t leasedAttempt(Sender call);
  void noteUnreachable(Sender call);
  /// A worker's answer to the call is stored.
  void answered(Sender call, bool failedTransiently);
  /// Null if no hosted saga has called the service.
  [[nodiscard]] Gate* gateOf(std::string_view service);
  void deliveredToSaga(const OutboxKey& key, std::size_t weight);

  void run(Instant now);
  void drain() { draining_ = true; }
  [[nodiscard]] Instant wakeAt() const;

 private:
  friend class Claims;

  // For each queue.
  static constexpr std::size_t mostRowsInMemory = 4096;
  static constexpr std::size_t mostBytesInMemory = std::size_t{16} << 20U;

  using Order = std::tuple<Instant, std::uint64_t, Number>;
  struct Queue {
    std::string name;
    std::map<Order, MessagePointer> ready;
    std::size_t rows = 0;  // ready, or on their way to a hosted saga
    std::size_t bytes = 0;
    std::size_t promisedRows = 0;  // in the commit under way
    std::size_t promisedBytes = 0;
    bool backlog = true;  // the store may have unclaimed rows
    bool claiming = false;
    Gate gate;
    bool reportedBroken = false;
  };
  struct WaitingPoll {
    Engine::Poll id = 0;
    std::vector<Queue*> queues;
    std::size_t max = 0;
    Instant deadline;
    Duration lease{};
    Callback<std::vector<Work>> done;
  };

  Queue& queueOf(const std::string& name);
  [[nodiscard]] bool goesToSaga(const Queue& queue, const Message& message) const {
    return queue.name.empty() || (message.returnAddress.empty() && catalog_->hears(message.type));
  }
  void admit(Queue& queue, const OutboxRow& row);
  void withdraw(Queue& queue, const OutboxRow& row);
  void releaseUndos(const Lease& lease);
  void reopen();
  void claim(Queue& queue);
  void claimBacklogs();
  [[nodiscard]] bool awaitsStore(const WaitingPoll& poll) const;
  std::vector<Work> take(const WaitingPoll& poll, Instant now);
  void tendGates(Instant now);
  void servePolls(Instant now);

  StoreLink& link_;
  Couriers couriers_;
  const Catalog* catalog_ = nullptr;
  Claims* claims_ = nullptr;
  std::map<std::string, Queue, std::less<>> queues_;
  std::map<OutboxKey, MessagePointer> heldUndos_;
  Leases leases_;
  std::list<WaitingPoll> polls_;
  Engine::Poll lastPoll_ = 0;
  std::uint64_t epoch_ = 0;  // claims from an earlier one are void
  Instant reopenAt_ = never;
  bool synchronised_ = true;
  bool draining_ = false;
};

}  // namespace skald
