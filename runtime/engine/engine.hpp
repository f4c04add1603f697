#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/input.hpp"
#include "runtime/engine/catalog.hpp"
#include "runtime/engine/migration_order.hpp"
#include "runtime/engine/observer.hpp"
#include "runtime/engine/service_limits.hpp"
#include "runtime/engine/store.hpp"
#include "runtime/engine/stream.hpp"

namespace skald {

struct EngineOptions {
  std::uint64_t seed = 0;  // of ids and jitter; a real host passes a fresh random one
  std::function<Instant()> clock;
  /// Asks for `run` to be called soon, but not from inside this call.
  std::function<void()> schedule;
  Observer* observer = nullptr;
  bool trace = false;
  /// For tests: a message between sagas that this picks stays in the outbox until an engine next starts.
  std::function<bool(const Message&)> holdsBack;
  /// After a start, the timeouts of instances with calls out wait until no answer to such a call has come for this
  /// long, or for a minute: the answers may only have been held up by the downtime.
  Duration quietAfterStart = std::chrono::seconds{3};
  /// A transient failure with no `attempt` counts only under a live lease, so that a repeated one spends no attempt.
  bool failuresNeedLease = true;
  std::size_t cacheBytes = std::size_t{32} << 20U;  // of instances that are not in use
  std::size_t queuedMessages = 200'000;             // past either of these, `submit` answers `overloaded`
  std::size_t queuedBytes = std::size_t{256} << 20U;
};

struct InstanceOutcome {
  Address address;
  std::string state;
  Status status = Status::Running;
  std::uint64_t revision = 0;
  Outcome outcome = Outcome::Applied;
};

/// What became of a message.
struct Receipt {
  std::string id;
  Outcome outcome = Outcome::Applied;
  std::optional<Outcome> earlier;  // of a repeated id
  std::optional<Problem> error;    // why it is rejected, or was the first time
  std::vector<InstanceOutcome> instances;
  std::optional<Response> response;  // of a command, once the saga has answered it
  std::vector<Address> refusedBy;    // where it became a dead letter, now or the first time; not of an answer
  bool timedOut = false;             // what the sender waited for has not happened yet
};

struct Wait {
  /// `Outcome` waits no longer than `Nothing`, and spares the receipt of an answer its id and its instance.
  enum class For : std::uint8_t { Outcome, Nothing, Final, Reply };

  For what = For::Nothing;
  Duration timeout{};
};

/// What becomes of a message whose data nothing can read. Its sender is told the problem either way.
enum class Misfit : std::uint8_t { Refuse, Quarantine };

/// Who does something by hand, and why.
struct Operator {
  std::string actor;
  std::string reason;
};

struct WorkRequest {
  std::vector<std::string> services;  // empty for all; refused only if none of them is known
  std::size_t max = 1;
  Duration wait{};
  Duration lease{};     // zero for none: the work is neither handed out again nor holds its undo back
  bool pushes = false;  // it asks for services that are `pushed`, not for the others
};

struct Work {
  std::string service;
  MessagePointer command;
};

/// An instance as it is on disk, with the versions that its ids refer to.
struct InstanceView {
  Address address;
  std::shared_ptr<const Catalog> catalog;
  const Versions* versions = nullptr;
  Instance instance;

  [[nodiscard]] const Program& program() const { return *versions->find(instance.version); }
};

/// Everything between instances: routing, batching, timers, the outbox and leases. It has no thread, clock or I/O of
/// its own, and one thread must make all calls. A callback runs once, when what it reports is on disk, and never
/// inside the call that it was given to. Callbacks still owed when the engine is destroyed are dropped.
///
/// A problem means that nothing was recorded, except `store_unavailable`, after which it is safe to repeat the call.
/// The others: `unknown_type`, `unknown_saga`, `unknown_service`, `unknown_call`, `not_found`, `invalid_data`,
/// `invalid_key`, `invalid_message`, `invalid_answer`, `too_large`, `overloaded`, `stale_revision`, `not_allowed`,
/// `conflict`, `step_failed`, `unreadable_instance`, `version_changed`, `unsafe_migration`,
/// `cannot_migrate`, `forbidden` and `invalid_program`.
class Engine {
 public:
  Engine(Store& store, EngineOptions options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Hosts the stored definitions and these. Nothing else may be called before it has succeeded.
  void start(std::vector<ProgramPointer> programs, Callback<> done);
  /// Stores and hosts more. Refuses one that differs from the stored definition of its name and version.
  void deploy(std::vector<ProgramPointer> programs, Callback<> done);
  [[nodiscard]] const std::shared_ptr<const Catalog>& catalog() const;
  /// Makes new instances take this version, until another is chosen or a higher one is deployed. It ends a retirement.
  void chooseVersion(const std::string& saga, std::uint32_t version, Callback<> done);
  /// Refused while new instances take the version, or one of its instances has not finished.
  void retire(const std::string& saga, std::uint32_t version, Callback<> done);
  /// `begun` is called once the order is checked and stored, and `ended` after that; either may be empty. The order
  /// goes on after a restart. Giving it again while it runs only follows it.
  void migrate(MigrationOrder order, Callback<MigrationPointer> begun, Callback<MigrationReport> ended);
  /// The latest since the engine started, oldest first.
  [[nodiscard]] std::vector<MigrationPointer> migrations() const;

  /// Takes an event, a command, or an answer to a call. The messages of a stream take effect in the order of
  /// submission. Answers in `Stream::Results` also pass a backlog.
  void submit(Message message, Wait wait, Callback<Receipt> done, Misfit misfit = Misfit::Refuse,
              Stream stream = Stream::Main);
  [[nodiscard]] Stream newStream();
  /// The two halves of `submit`, for a batch that is taken or refused whole: why there is no room, and taking a
  /// message.
  [[nodiscard]] std::optional<Problem> overload() const;
  void admit(std::shared_ptr<Message> message, Wait wait, Callback<Receipt> done, Misfit misfit,
             Stream stream = Stream::Main);
  /// In these, the key may be in any spelling that `parseKey` takes.
  void repair(const Address& address, Repair repair, Callback<Receipt> done);
  void inspect(const Address& address, Callback<InstanceView> done);
  /// The address as it is stored, for the store's own queries.
  [[nodiscard]] Result<Address> resolve(const Address& address) const;

  /// Offers the message again, with other data if given, or resumes the call. A refusal keeps the dead letter.
  void replay(const std::string& deadLetterId, Operator by, std::optional<std::string> data, Callback<Receipt> done);
  void discard(const std::string& deadLetterId, Operator by, Callback<> done);

  using Poll = std::uint64_t;
  /// Answers as soon as there is work, or with none after `wait`.
  Poll requestWork(const WorkRequest& request, Callback<std::vector<Work>> done);
  /// Answers a poll with no work, if it is still waiting.
  void cancel(Poll poll);
  /// False if the call has no live lease, or goes to a service that `authority` does not serve.
  bool extend(const std::string& callId, Duration lease, const Authority* authority = nullptr);
  /// The same for leases that any engine on the store has granted. It gives the ids that have none.
  void extendAll(std::vector<std::string> callIds, Duration lease, const Authority* authority,
                 Callback<std::vector<std::string>> done);
  /// The command's service will answer later. Its lease ends, and this attempt is never handed out again.
  void accept(const Message& command, Callback<Receipt> done);
  /// Work that could not be delivered is handed out again as it was, unless it is no longer wanted. No attempt is
  /// spent.
  void giveBack(const Work& work);
  /// Removes an answer that was taken from `repliesQueue`.
  void settleReply(const Message& answer, Callback<> done);

  // A service is named as in the catalog. These settings last as long as the engine.
  void limit(const std::string& service, const ServiceLimits& limits);
  [[nodiscard]] const ServiceLimits& limitsOf(const std::string& service) const;
  /// Hands out none of the service's commands for so long.
  void pauseService(const std::string& service, Duration pause);
  /// Tells the breaker that the failure about to be submitted for this command is one with no response at all.
  void noteUnreachable(const Message& command);

  /// Delivers the event of a dead letter again. A problem keeps the dead letter.
  using Redeliver = std::function<void(const DeadLetter&, Callback<>)>;
  /// Gives the cursor that the subscriber had when the engine started, if it had one.
  std::optional<std::string> subscribe(const std::string& subscriber, Redeliver redeliver);
  /// Of the engines that share a store, one at a time is on duty for a subscriber. The listener is told when this one's
  /// duty begins, with the stored cursor, and when it ends. With a store of its own it begins within this call.
  using OnDuty = std::function<void(bool isMine, const std::optional<std::string>& cursor)>;
  void takeTurnsAt(const std::string& subscriber, OnDuty listener);
  /// The cursor after the events that were stored before the engine started.
  [[nodiscard]] const std::string& feedEndAtStart() const;
  /// Stores the cursor, together with dead letters for the events before it that were refused. Safe to repeat.
  void advance(FeedCursor cursor, std::vector<DeadLetter> refused, Callback<> done);

  /// For shutting down: ends every poll and wait, now and from now on, and starts no work of its own.
  void drain();

  /// Does a bounded amount of what can be done now.
  void run();
  /// When `run` must be called even if nothing asks for it.
  [[nodiscard]] Instant wakeAt() const;
  /// Nothing is queued or with the store.
  [[nodiscard]] bool isIdle() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace skald
