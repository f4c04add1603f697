#pragma once

#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/core/decision.hpp"
#include "runtime/engine/cache.hpp"
#include "runtime/engine/span.hpp"

namespace skald {

class Job;

/// To be told once a unit is stored.
namespace notice {
struct Responded {
  std::uint64_t serial = 0;
  std::string requestId;
  Response response;
};
struct Breached {
  Address address;
  effect::Breach breach;
};
struct Stored {
  std::shared_ptr<bool> isStored;
};
}  // namespace notice
using Notice = std::variant<notice::Responded, notice::Breached, notice::Stored, effect::Reached, effect::Withdraw,
                            effect::RunChange, std::unique_ptr<Span>>;

struct RemovedDeadLetter {
  std::string id;
  std::shared_ptr<const DeadLetter> replayed;  // null for one that is discarded
};

/// A batch on its way to the store. Each job, row and notice comes with the position of its unit.
struct SealedBatch {
  template <class T>
  using ByUnit = std::vector<std::pair<GroupId, T>>;

  std::shared_ptr<std::vector<Unit>> units = std::make_shared<std::vector<Unit>>();
  ByUnit<std::unique_ptr<Job>> jobs;
  ByUnit<RowPointer> rows;
  ByUnit<Notice> notices;
  std::vector<std::shared_ptr<HolderChanges>> holders;
  GroupId unfinished = noGroup;  // the unit with the first steps of a job that goes on in the next batch
  bool writes = false;
};

/// What jobs have changed since the last commit began. Jobs that share a row end up in one unit, and a row is written
/// once however many steps it took.
class OpenBatch {
 public:
  using Write = std::variant<OutboxRow, MessagePointer /*an event*/, std::unique_ptr<DeadLetter>, RemovedDeadLetter,
                             std::unique_ptr<FeedCursor>, std::unique_ptr<Definition>, StoredSettings,
                             std::unique_ptr<Note>, std::unique_ptr<Erasure>>;

  OpenBatch();
  ~OpenBatch();

  // These concern the job that is executing.
  void use(const RowPointer& row);
  void use(const std::shared_ptr<HolderChanges>& holders, bool dependsOnIt);
  void write(Write&& write, std::size_t bytes = 0);
  void notify(Notice&& notice);
  void finish(std::unique_ptr<Job> job);

  [[nodiscard]] bool empty() const { return parents_.empty(); }
  [[nodiscard]] bool isFull() const;
  [[nodiscard]] SealedBatch seal(Instant now, bool checkUnchanged);
  /// Gives up on all of it. The rows that it returns have steps that will never be stored.
  [[nodiscard]] SealedBatch abandon();

 private:
  GroupId current();
  GroupId rootOf(GroupId group);
  void join(GroupId& member);

  std::vector<GroupId> parents_;
  GroupId current_ = noGroup;
  std::size_t bytes_ = 0;
  SealedBatch::ByUnit<Write> writes_;
  SealedBatch content_;
};

}  // namespace skald
