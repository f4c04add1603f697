#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/instance_tables.hpp"
#include "runtime/store/sqlite/outbox_table.hpp"

namespace skald::sqlite {

/// The only connection that writes or checkpoints. Each call is one transaction.
class Writer {
 public:
  explicit Writer(const std::filesystem::path& file);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  [[nodiscard]] Recent recent() const { return {journal_, addresses_.newAddresses()}; }

  [[nodiscard]] Opening open();
  [[nodiscard]] std::vector<CommitStatus> commit(const std::vector<Unit>& units, const PackedBatch& packed);
  [[nodiscard]] DueInstances due(Instant until, std::size_t max);
  [[nodiscard]] std::vector<OutboxRow> claim(const std::string& queue, std::size_t max, std::size_t maxBytes);
  /// Brings the tables up to date with the journal.
  void settle();
  /// For a disk that takes no writes: lets `read` see the tables as `settle` would leave them, in memory alone.
  void asIfSettled(const std::function<void(Database&)>& read);
  /// Moves the log into the database if it has grown long. A failure leaves it for next time.
  void checkpointIfDue(bool mayWaitForReaders);
  /// If the latest write failed, tries another.
  void checkWritable();
  [[nodiscard]] bool hasUnscrubbed(Instant erasedBy);
  /// Rewrites the database and empties its log, which takes as long as copying it twice.
  void scrub();

 private:
  auto change(Route route, auto work);
  [[nodiscard]] std::vector<CommitStatus> writeTogether(const std::vector<Unit>& units, const PackedBatch& packed,
                                                        Route route);
  [[nodiscard]] std::vector<CommitStatus> writeApart(const std::vector<Unit>& units, const PackedBatch& packed);
  [[nodiscard]] CommitStatus write(const Unit& unit, const PackedBatch::Share& packed, Route route);
  /// Definitions, settings and the removal of dead letters. False for a conflict.
  [[nodiscard]] bool writeRecords(const Unit& unit);
  /// The feed and its cursors, notes, erasures and dead letters. Nothing of these is refused.
  void appendLogs(const Unit& unit);
  void write(const Erasure& erasure);
  void trimQuarantine();
  void beginChange(Route route);
  void forgetTransaction();

  Database database_;
  Transactions transactions_;
  TallyTables tallies_;
  Journal journal_;
  AddressIndex addresses_;
  AuditLog audit_;
  InstanceTables instances_;
  OutboxTable outbox_;
  Statement savepoint_, release_, undo_, putCursor_, addEvent_, eventsOf_, eraseEvent_, eraseLetters_, noteErasure_,
      trimQuarantine_;
  Statement putLetter_, removeLetter_, addDefinition_, putSettings_;
  std::string buffer_;
  int logPages_ = 0;
  bool isFailing_ = false;
  bool hasQuarantined_ = false;
};

}  // namespace skald::sqlite
