#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "runtime/engine/cluster/coordinator.hpp"

namespace skald {

/// A store in memory. Requests take effect, in order, only in `runPending`; those still pending can be lost in a crash.
class MemoryStore final : public Store, private Coordinator {
 public:
  /// Everything that is "on disk". A copy is an independent database.
  struct Content {
    struct Row {
      InstanceRow row;
      std::map<std::string, std::string> parts;
      std::vector<AuditRecord> audit;
    };
    std::map<std::uint64_t, Row> instances;
    std::map<Address, std::uint64_t> serials;
    std::set<std::pair<Instant, std::uint64_t>> wakes;
    std::set<std::tuple<IndexKey, bool, std::uint64_t>> index;  // value, live, serial
    std::map<OutboxKey, MessagePointer> outbox;
    std::vector<MessagePointer> events;
    std::vector<std::optional<DeadLetter>> deadLetters;
    std::vector<Definition> definitions;
    std::map<std::string, std::string> cursors;
    std::vector<StoredSettings> settings;
    std::uint64_t lastSerial = 0;
    std::vector<std::pair<std::uint64_t, std::size_t>> trail;  // serial and position, or 0 and a position in `notes`
    std::vector<AuditRecord> notes;
    std::uint64_t salt = 0;
    std::uint64_t generation = 1;
  };

  /// What can go wrong with a unit. `Lost` and `Unacknowledged` both answer `Unknown`; only the second is stored.
  enum class Mishap : std::uint8_t { None, Conflict, Lost, Unacknowledged };

  MemoryStore() = default;
  explicit MemoryStore(Content content) { database_->content = std::move(content); }
  /// Another engine's way to the same database. It makes both shared, so it comes before either is opened. Hints are
  /// always lost.
  [[nodiscard]] MemoryStore connect(std::function<Instant()> databaseClock);

  [[nodiscard]] const Content& content() const { return database_->content; }
  /// False if nothing was pending.
  bool runPending();
  void dropPending() { pending_.clear(); }
  /// `next` is asked about each unit, and may even alter it.
  void injectMishaps(std::function<Mishap(Unit&)> next) { nextMishap_ = std::move(next); }
  /// While set, every commit fails with it.
  void failCommits(std::optional<Problem> problem) { outage_ = std::move(problem); }

  [[nodiscard]] Coordinator* coordinator() override { return database_->clock ? this : nullptr; }
  void open(Callback<Opening> done) override;
  void load(LoadRequest request, Callback<Loaded> done) override;
  void commit(Batch batch, Callback<std::vector<CommitStatus>> done) override;
  void due(Instant until, std::size_t max, Callback<DueInstances> done) override;
  void claim(std::string queue, std::size_t max, std::size_t maxBytes, Callback<std::vector<OutboxRow>> done) override;
  void totals(Callback<Totals> done) override;
  void instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) override;
  void census(InstanceFilter filter, Callback<Census> done) override;
  void history(Address address, PageRequest page, Callback<Page<AuditRecord>> done) override;
  void events(PageRequest page, Callback<Page<std::pair<std::string, Message>>> done) override;
  void deadLetters(DeadLetterFilter filter, PageRequest page, Callback<Page<DeadLetter>> done) override;
  void deadLetter(std::string id, Callback<std::optional<DeadLetter>> done) override;
  void deadLetterGroups(DeadLetterFilter filter, std::size_t max, Callback<std::vector<DeadLetterGroup>> done) override;
  void auditTrail(PageRequest page, Callback<Page<AuditEntry>> done) override;

 private:
  void confer(NodeReport report, Callback<NodeNews> done) override;
  void reread(Callback<Opening> done) override;
  void leases(LeaseInquiry inquiry, Callback<std::vector<std::optional<LiveLease>>> done) override;
  void recordsSince(std::vector<std::pair<std::uint64_t, std::uint64_t>> seen,
                    Callback<std::vector<std::vector<AuditRecord>>> done) override;
  void tell(Hint /*hint*/) override {}
  void listen(std::function<void(const Hint&)> /*listener*/) override {}

  struct Claim {
    int claimant = 0;
    MessagePointer message;  // it stays when the row is withdrawn
    std::optional<Instant> leasedUntil;
    bool endsWithNode = false;
  };
  using Claims = std::map<OutboxKey, Claim>;

  [[nodiscard]] Opening opening();
  void freeClaims(const std::function<bool(const OutboxKey&, const Claim&)>& isFreed);
  [[nodiscard]] bool isHeldBack(const Message& message) const;
  [[nodiscard]] Duration settleLease(const NodeReport::Lease& lease);
  void reviewClaims(NodeNews& news);
  void reviewNodes(NodeNews& news);
  [[nodiscard]] std::vector<Ticket> queueUp(const std::vector<Ticket>& tickets);
  [[nodiscard]] bool isOthersTurn(const Address& address) const;
  void write(const OutboxRow& row);
  [[nodiscard]] std::optional<StoredInstance> read(std::uint64_t serial) const;
  [[nodiscard]] std::vector<std::uint64_t> holders(const IndexKey& key) const;
  [[nodiscard]] std::optional<std::size_t> findDeadLetter(const std::string& id) const;
  [[nodiscard]] bool matches(const InstanceFilter& filter, const InstanceRow& row) const;
  [[nodiscard]] CommitStatus check(const Unit& unit) const;
  CommitStatus commitUnit(const Unit& unit, Mishap mishap);
  void write(const Unit& unit);
  void write(const InstanceWrite& change);
  void write(const Note& note);
  void write(const Erasure& erasure);
  void trimQuarantine();

  struct Database {
    Content content;
    std::set<OutboxKey> unclaimed;
    Claims claims;
    int connections = 1;
    // If it is shared:
    std::function<Instant()> clock;
    std::map<int, std::pair<Instant /*seen*/, std::uint64_t /*generation*/>> nodes;
    std::vector<std::pair<int, Ticket>> tickets;
  };

  std::shared_ptr<Database> database_ = std::make_shared<Database>();
  int connection_ = 0;
  std::deque<std::function<void()>> pending_;
  std::function<Mishap(Unit&)> nextMishap_;
  std::optional<Problem> outage_;
};

}  // namespace skald
