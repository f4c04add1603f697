#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "runtime/engine/engine.hpp"
#include "runtime/sim/memory_store.hpp"

namespace skald {

/// Something that a simulation stored.
struct Happening {
  /// A command (each attempt, also to a hosted saga), an event, or a hosted saga's answer to another.
  struct Sent {
    MessagePointer message;
  };
  struct Stepped {
    Address address;
    AuditRecord record;
  };

  Instant time;
  std::variant<Sent, Stepped, DeadLetter> what;
};

/// The real engine under a virtual clock. Each call returns when all that follows from it has happened, such as
/// messages between sagas. Nobody takes the commands: answer them with `deliver`.
class Simulation final : private Observer {
 public:
  struct Options {
    Instant start = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};
    std::uint64_t seed = 1;
    bool trace = false;
    /// Replaces the engine after every call, so that only what was stored carries on.
    bool restartAlways = false;
    /// Another store than its own memory store, and how to wait for that store's next callback.
    Store* store = nullptr;
    std::function<void()> awaitStore;
    /// Is given each unit that has been stored.
    std::function<void(const Unit&)> watch;
  };

  static Result<std::unique_ptr<Simulation>> make(std::vector<ProgramPointer> programs, Options options);
  ~Simulation() override;
  /// An independent copy with an empty timeline. Only for one on its own memory store.
  [[nodiscard]] std::unique_ptr<Simulation> fork() const;

  // Each of these gives the problem `endless` if the sagas keep each other busy without time passing.
  Result<Receipt> deliver(Message message);
  Result<Receipt> repair(const Address& address, Repair repair);
  Result<Receipt> replay(const std::string& deadLetterId);
  Result<> deploy(const std::vector<ProgramPointer>& programs);
  Result<> chooseVersion(const std::string& saga, std::uint32_t version);
  Result<> retire(const std::string& saga, std::uint32_t version);
  Result<MigrationReport> migrate(MigrationOrder order);
  /// Stops at each timer on the way. The clock may also be set back.
  Result<> advanceTo(Instant time);
  void restart();
  /// Leaves the messages between sagas that `choose` picks undelivered. It is asked again after each restart.
  void holdBack(std::function<bool(const Message&)> choose) { holdsBack_ = std::move(choose); }

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Result<InstanceView> inspect(const Address& address);
  [[nodiscard]] const std::vector<Happening>& timeline() const { return timeline_; }
  [[nodiscard]] const std::vector<effect::Reached>& trace() const { return trace_; }

  /// For tests of the engine itself: call it directly, then `settle`.
  [[nodiscard]] Engine& engine() { return *engine_; }
  [[nodiscard]] MemoryStore& memory() { return memory_; }
  Result<> settle();

 private:
  Simulation(std::vector<ProgramPointer> programs, Options options, MemoryStore::Content content);
  Result<> startEngine();
  template <class T, class Begin>
  Result<T> await(Begin begin);
  template <class T>
  Result<T> thenRestart(Result<T> result);
  void committed(const Unit& unit) override;
  void reached(const effect::Reached& part) override { trace_.push_back(part); }

  std::vector<ProgramPointer> programs_;
  Options options_;
  Instant now_;
  std::function<bool(const Message&)> holdsBack_;
  std::uint64_t starts_ = 0;
  bool runWanted_ = false;
  bool endless_ = false;
  MemoryStore memory_;
  std::unique_ptr<Engine> engine_;
  std::vector<Happening> timeline_;
  std::vector<effect::Reached> trace_;
};

}  // namespace skald
