#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/model/tests.hpp"
#include "runtime/core/versions.hpp"
#include "runtime/engine/records.hpp"

namespace skald::verify {

namespace model = compiler::model;

/// An instance or a waiting room. Copies share it until one of them steps it.
struct Subject {
  std::shared_ptr<const Address> address;
  const Versions* versions = nullptr;
  std::shared_ptr<const Instance> instance;

  [[nodiscard]] bool hasRun() const { return instance->run != 0; }
  [[nodiscard]] const Program& program() const {
    return hasRun() ? *versions->find(instance->version) : versions->current();
  }
  [[nodiscard]] const Program& programOf(const CallRecord& call) const { return *versions->find(call.version); }
  /// `Order("o-1")`
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const std::string& stateName() const { return program().states[instance->state].name; }
  /// `ChargePayment { amount: 5 }`
  [[nodiscard]] std::string show(const CallRecord& call) const;
};

/// The instance and call that a message id names.
[[nodiscard]] std::optional<Sender> senderOfId(std::string_view id);

/// A message that became a dead letter.
struct Buried {
  Address address;
  MessagePointer message;
  Problem problem;
};

/// What the audit trail calls a migration.
inline constexpr std::string_view migrationLabel = "migrate";
/// An instance that could not be migrated leaves no dead letter, but counts as one.
[[nodiscard]] inline Buried failedMigration(const std::string& reason) {
  return {.problem = {"step_failed", "the migration fails: " + reason}};
}

struct Finding {
  model::Flaw flaw = model::Flaw::FailedStep;
  std::string message;
};

/// Whether the instance stopped waiting for the call without learning that it took no effect.
[[nodiscard]] inline bool isInDoubt(const CallRecord& call) {
  return call.role == CallRole::Call && !call.open && call.isPending() && !call.refused;
}

/// The checks that the search and a test share, with what they must remember beyond the instances.
/// It looks only at moments of rest, when all that follows from one input has happened.
class Watch {
 public:
  void noteSent(const Message& message);
  void observe(std::span<const Subject> subjects);
  /// Every flaw but a dead end. `letters` are those since the last rest.
  [[nodiscard]] std::vector<Finding> inspect(std::span<const Subject> subjects, std::span<const Buried> letters) const;

  /// All that it remembers of a call, as bits.
  [[nodiscard]] unsigned memoryOf(Sender call) const;
  [[nodiscard]] bool remembersNothing() const { return marks_.empty(); }

 private:
  enum Memory : std::uint8_t {
    Repeated = 1,  // its command was called again while it was in doubt
    Reviewed = 2,  // the instance was in a manual state while it was in doubt
    UndoSent = 4,
    Outlived = 8,  // the child that it started went on running after it acknowledged the undo
  };
  struct Mark {
    Sender call;
    unsigned memory = 0;
  };
  struct Parent {
    const Subject* subject = nullptr;
    Sender call;
  };

  void remember(Sender call, Memory memory);
  void observeCalls(const Subject& subject);
  /// Of a child whose start has been undone, as far as the parent knows.
  [[nodiscard]] std::optional<Parent> undoingParentOf(const Subject& child, std::span<const Subject> subjects) const;
  void inspectCalls(const Subject& subject, std::vector<Finding>& findings) const;
  void inspectChild(const Subject& child, std::span<const Subject> subjects, std::vector<Finding>& findings) const;

  std::vector<Mark> marks_;
};

}  // namespace skald::verify
