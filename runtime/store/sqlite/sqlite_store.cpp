#include "runtime/store/sqlite/sqlite_store.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <atomic>
#include <future>

#include "runtime/store/common/attempt.hpp"
#include "runtime/store/common/job_thread.hpp"
#include "runtime/store/sqlite/backup_file.hpp"
#include "runtime/store/sqlite/data_folder.hpp"
#include "runtime/store/sqlite/instance_loader.hpp"
#include "runtime/store/sqlite/reader.hpp"
#include "runtime/store/sqlite/writer.hpp"

namespace skald::sqlite {
namespace {

class SqliteStore final : public DurableStore {
 public:
  SqliteStore(const std::filesystem::path& folder, Executor executor)
      : executor_{std::move(executor)},
        folder_{folder},
        writer_{folder_.databaseFile()},
        loader_{folder_.databaseFile(), writer_.recent()},
        reading_{folder_.databaseFile(), Database::Access::Read},
        reader_{reading_, writer_.recent()},
        backup_{folder_.databaseFile()} {}

  void open(Callback<Opening> done) override {
    write(std::move(done), [this] { return writer_.open(); });
  }
  void load(LoadRequest request, Callback<Loaded> done) override {
    // On the engine's own thread, as its queue of jobs is waiting for this anyway.
    answer(done, attempt<Loaded>([&] { return loader_.load(request); }));
  }
  void commit(Batch batch, Callback<std::vector<CommitStatus>> done) override {
    auto packed = std::make_shared<const PackedBatch>(*batch, writer_.recent().addresses);
    write(std::move(done),
          [this, batch = std::move(batch), packed = std::move(packed)] { return writer_.commit(*batch, *packed); });
    ++commits_;
  }
  void due(Instant until, std::size_t max, Callback<DueInstances> done) override {
    write(std::move(done), [this, until, max] { return writer_.due(until, max); });
  }
  void claim(std::string queue, std::size_t max, std::size_t maxBytes, Callback<std::vector<OutboxRow>> done) override {
    write(std::move(done),
          [this, queue = std::move(queue), max, maxBytes] { return writer_.claim(queue, max, maxBytes); });
  }

  void totals(Callback<Totals> done) override { readTables(std::move(done), &Reader::totals); }
  void instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) override {
    readTables(std::move(done), &Reader::instances, std::move(filter), std::move(page));
  }
  void census(InstanceFilter filter, Callback<Census> done) override {
    readTables(std::move(done), &Reader::census, std::move(filter));
  }
  void history(Address address, PageRequest page, Callback<Page<AuditRecord>> done) override {
    read(std::move(done), &Reader::history, std::move(address), std::move(page));
  }
  void events(PageRequest page, Callback<Page<std::pair<std::string, Message>>> done) override {
    read(std::move(done), &Reader::events, std::move(page));
  }
  void deadLetters(DeadLetterFilter filter, PageRequest page, Callback<Page<DeadLetter>> done) override {
    read(std::move(done), &Reader::deadLetters, std::move(filter), std::move(page));
  }
  void deadLetter(std::string id, Callback<std::optional<DeadLetter>> done) override {
    read(std::move(done), &Reader::deadLetter, std::move(id));
  }
  void deadLetterGroups(DeadLetterFilter filter, std::size_t max,
                        Callback<std::vector<DeadLetterGroup>> done) override {
    read(std::move(done), &Reader::deadLetterGroups, std::move(filter), max);
  }
  void auditTrail(PageRequest page, Callback<Page<AuditEntry>> done) override {
    readTables(std::move(done), &Reader::auditTrail, std::move(page));
  }

  void checkWritable(Callback<> done) override {
    write(std::move(done), [this] { return writer_.checkWritable(), std::monostate{}; });
  }
  void scrub(Instant erasedBy, Callback<bool> done) override {
    keepUp(std::move(done), [this, erasedBy] {
      if (erasedBy != never && !onWriter([&] { return writer_.hasUnscrubbed(erasedBy); })) return false;
      backup_.remove();
      requireRoomForCopy(folder_.databaseFile(), "a scrub");
      return onWriter([this] { return writer_.scrub(), true; });
    });
  }
  void makeBackup(Callback<Backup> done) override {
    keepUp(std::move(done), [this] {
      isCopying_ = true;
      return backup_.make();
    });
  }
  void readBackup(std::string id, std::uint64_t offset, Callback<std::string> done) override {
    keepUp(std::move(done), [this, id = std::move(id), offset] { return backup_.read(id, offset); });
  }
  void dropBackup(std::string id, Callback<> done) override {
    keepUp(std::move(done), [this, id = std::move(id)] { return backup_.drop(id), std::monostate{}; });
  }

 private:
  /// Long jobs have a thread of their own, on which a backup and a scrub cannot overlap.
  template <class T, class Work>
  void keepUp(Callback<T> done, Work work) {
    upkeepThread_.add([this, done = std::move(done), work = std::move(work)]() mutable {
      Result<T> result = attempt<T>(work);
      isCopying_ = false;
      answer(done, std::move(result));
    });
  }

  bool onWriter(const std::function<bool()>& work) {
    const auto task = std::make_shared<std::packaged_task<bool()>>(work);
    std::future<bool> result = task->get_future();
    writerThread_.add([task] { (*task)(); });
    return result.get();
  }

  template <class T, class Work>
  void write(Callback<T> done, Work work) {
    writerThread_.add([this, done = std::move(done), work = std::move(work)]() mutable {
      answer(done, attempt<T>(work));
      writer_.checkpointIfDue(!isCopying_);
    });
  }

  template <class T>
  void read(Callback<T> done, auto query, auto... arguments) {
    readerThread_.add([this, done = std::move(done), query, ... arguments = std::move(arguments)]() mutable {
      answer(done, attempt<T>([&] { return std::invoke(query, reader_, arguments...); }));
    });
  }

  /// Whether the tables show that many commits. Reads that queue up behind one retirement need no other.
  bool settle(std::uint64_t commits) {
    if (commits <= settledCommits_ || writer_.recent().journal.isEmpty()) return true;
    const std::uint64_t settling = commits_;
    try {
      onWriter([this] { return writer_.settle(), true; });
    } catch (const DatabaseError&) {
      return false;
    }
    settledCommits_ = settling;
    return true;
  }

  /// For queries that do not look in the journal.
  template <class T>
  void readTables(Callback<T> done, auto query, auto... arguments) {
    const auto afterSettling = [this, query, needed = commits_.load()](Reader& reader, const auto&... given) {
      if (settle(needed)) return (reader.*query)(given...);
      T answer;
      const auto ask = [&](Database& unsaved) { answer = (Reader{unsaved, writer_.recent()}.*query)(given...); };
      onWriter([&] { return writer_.asIfSettled(ask), true; });
      return answer;
    };
    read(std::move(done), afterSettling, std::move(arguments)...);
  }

  template <class T>
  Result<T> attempt(const auto& work) {
    return attemptOn<T>(fileName_, work);
  }

  template <class T>
  void answer(Callback<T>& done, Result<T> result) {
    answerThrough(executor_, done, std::move(result));
  }

  // In this order the threads end first, the writer's connection closes last and so checkpoints, and then the lock
  // goes.
  Executor executor_;
  DataFolder folder_;
  std::string fileName_ = folder_.databaseFile().string();
  Writer writer_;
  InstanceLoader loader_;
  Database reading_;
  Reader reader_;
  BackupFile backup_;
  std::atomic<bool> isCopying_ = false;
  std::atomic<std::uint64_t> commits_ = 0;  // given to the writer
  std::uint64_t settledCommits_ = 0;        // the reader knows that these are in the tables
  JobThread writerThread_{JobThread::Pace::Prompt};
  JobThread readerThread_;
  JobThread upkeepThread_;
};

}  // namespace
}  // namespace skald::sqlite

namespace skald {

void stopCountingSqliteMemory() { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

Result<std::unique_ptr<DurableStore>> openSqliteStore(const std::filesystem::path& folder, Executor executor) {
  try {
    return std::unique_ptr<DurableStore>{std::make_unique<sqlite::SqliteStore>(folder, std::move(executor))};
  } catch (const Refused& refusal) {
    return refusal.problem;
  } catch (const sqlite::DatabaseError& error) {
    if (error.cause == sqlite::DatabaseError::Cause::Environment) {
      return Problem{"store_unavailable",
                     fmt::format("cannot open the store in {}: {}", folder.string(), error.what())};
    }
    return Problem{"invalid_store", fmt::format("the store in {} is damaged or is not Skald's: {}; restore the folder "
                                                "from a backup, or choose another one",
                                                folder.string(), error.what())};
  }
}

}  // namespace skald
