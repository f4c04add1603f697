#pragma once

#include "runtime/engine/store.hpp"

// How engines that share a store, the nodes, keep out of each other's way. The store is the only arbiter, and its
// clock decides when a claim or a lease is over.

namespace skald {

/// A node that has not conferred for so long loses its claims and its turns. Its workers' recorded leases stay.
inline constexpr Duration nodeLifetime = std::chrono::seconds{5};

/// The outbox row of one attempt at a call.
struct DeliveryId {
  std::uint64_t serial = 0;
  Number number = 0;
  std::uint32_t attempt = 0;

  auto operator<=>(const DeliveryId&) const = default;
};

/// A place in the line for an instance or, with no saga, for the duty that the key names. Lines are in the order in
/// which the store first saw each ticket. While an instance's line is headed by one node, the others' writes conflict.
struct Ticket {
  Address subject;
  std::uint64_t number = 0;

  auto operator<=>(const Ticket&) const = default;
};

struct NodeReport {
  struct Lease {
    DeliveryId delivery;
    std::optional<Duration> atLeast;  // from now on; with nothing, it only asks
    bool endsWithNode = false;        // as the node is its own worker
  };

  std::uint64_t generation = 0;
  std::vector<DeliveryId> returned;  // their leases are over, and it keeps their claims
  std::vector<Lease> leases;
  std::vector<DeliveryId> released;  // of its claims; one with a recorded lease stays
  std::vector<Sender> answered;      // the withdrawn deliveries of these calls are over
  std::vector<Ticket> tickets;       // all that it still wants
};

struct NodeNews {
  bool lapsed = false;  // its claims may be void, so it must open the store again
  std::size_t others = 0;
  std::uint64_t generation = 0;
  std::uint64_t oldestGeneration = 0;   // that a responsive node has reported
  std::vector<Duration> remaining;      // of each lease in the report; zero if it is over
  std::vector<DeliveryId> withdrawn;    // its claims with no recorded lease, to be released or leased
  std::vector<MessagePointer> expired;  // commands whose lease has run out; it now has their claims
  std::vector<std::string> backlogs;    // queues with unclaimed rows
  std::vector<Ticket> granted;
  std::vector<FeedCursor> cursors;
  std::uint64_t events = 0;  // in the feed
};

/// Spares other nodes the wait for their next look at the store. It may be lost.
struct Hint {
  std::vector<std::uint64_t> written;  // serials
  std::vector<Sender> answered;        // calls that another node may have leased
  std::vector<std::string> backlogs;
  bool hasEvents = false;
  bool isWorthConferring = false;

  [[nodiscard]] bool empty() const {
    return written.empty() && answered.empty() && backlogs.empty() && !hasEvents && !isWorthConferring;
  }
  void add(const Hint& more) {
    written.insert(written.end(), more.written.begin(), more.written.end());
    answered.insert(answered.end(), more.answered.begin(), more.answered.end());
    backlogs.insert(backlogs.end(), more.backlogs.begin(), more.backlogs.end());
    hasEvents = hasEvents || more.hasEvents;
    isWorthConferring = isWorthConferring || more.isWorthConferring;
  }
};

struct LeaseInquiry {
  std::vector<std::string> callIds;
  std::optional<Duration> atLeast;  // from now on
  std::vector<std::string> queues;  // leases in any other do not count
};

struct LiveLease {
  std::uint32_t attempt = 0;
  bool withdrawn = false;
};

/// The part of a shared store that only several nodes need. It calls back as the store does, and `confer` and `leases`
/// are in order with commits.
///
/// In such a store, removing a claimed outbox row that is not `answered` only marks it as withdrawn, since its
/// claimant may have given it to a worker. An undo cannot be claimed while a row of its call is, withdrawn or not.
class Coordinator {
 public:
  virtual ~Coordinator() = default;

  /// Shows that the node is alive, and frees the claims of those that are not.
  virtual void confer(NodeReport report, Callback<NodeNews> done) = 0;
  /// What `open` gives, with no effect on claims.
  virtual void reread(Callback<Opening> done) = 0;
  /// For each call, its recorded lease, or a claim of another node, whose lease may be too young to be recorded.
  virtual void leases(LeaseInquiry inquiry, Callback<std::vector<std::optional<LiveLease>>> done) = 0;
  /// For each instance, the records that were stored with a higher revision than the one given.
  virtual void recordsSince(std::vector<std::pair<std::uint64_t /*serial*/, std::uint64_t /*revision*/>> seen,
                            Callback<std::vector<std::vector<AuditRecord>>> done) = 0;

  virtual void tell(Hint hint) = 0;
  /// Replaces the listener for other nodes' hints.
  virtual void listen(std::function<void(const Hint&)> listener) = 0;
};

}  // namespace skald
