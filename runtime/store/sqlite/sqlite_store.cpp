#include "runtime/store/sqlite/sqlite_store.hpp"

#include <fmt/core.h>

#include "runtime/store/sqlite/data_folder.hpp"
#include "runtime/store/sqlite/job_thread.hpp"
#include "runtime/store/sqlite/reader.hpp"
#include "runtime/store/sqlite/writer.hpp"

namespace skald::sqlite {
namespace {

class SqliteStore final : public Store {
 public:
  SqliteStore(const std::filesystem::path& folder, Executor executor)
      : executor_{std::move(executor)},
        folder_{folder},
        writer_{folder_.databaseFile()},
        reader_{folder_.databaseFile()} {}

  void open(Callback<Opening> done) override {
    write(std::move(done), [this] { return writer_.open(); });
  }
  void load(LoadRequest request, Callback<Loaded> done) override {
    write(std::move(done), [this, request = std::move(request)] { return writer_.load(request); }, Priority::Urgent);
  }
  void commit(Batch batch, Callback<std::vector<CommitStatus>> done) override {
    write(std::move(done), [this, batch = std::move(batch)] { return writer_.commit(*batch); });
  }
  void due(Instant until, std::size_t max, Callback<DueInstances> done) override {
    write(std::move(done), [this, until, max] { return writer_.due(until, max); });
  }
  void claim(std::string queue, std::size_t max, std::size_t maxBytes, Callback<std::vector<OutboxRow>> done) override {
    write(std::move(done),
          [this, queue = std::move(queue), max, maxBytes] { return writer_.claim(queue, max, maxBytes); });
  }

  void totals(Callback<Totals> done) override { read(std::move(done), &Reader::totals); }
  void instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) override {
    read(std::move(done), &Reader::instances, std::move(filter), std::move(page));
  }
  void census(InstanceFilter filter, Callback<Census> done) override {
    read(std::move(done), &Reader::census, std::move(filter));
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

 private:
  using Priority = JobThread::Priority;

  template <class T, class Work>
  void write(Callback<T> done, Work work, Priority priority = Priority::Ordinary) {
    writerThread_.add(priority, [this, done = std::move(done), work = std::move(work)]() mutable {
      answer(done, attempt<T>(work));
      writer_.checkpointIfDue();
    });
  }

  template <class T>
  void read(Callback<T> done, auto query, auto... arguments) {
    readerThread_.add(Priority::Ordinary,
                      [this, done = std::move(done), query, ... arguments = std::move(arguments)]() mutable {
                        answer(done, attempt<T>([&] { return (reader_.*query)(arguments...); }));
                      });
  }

  template <class T>
  Result<T> attempt(const auto& work) {
    try {
      return work();
    } catch (const Refused& refusal) {
      return refusal.problem;
    } catch (const std::exception& error) {
      return Problem{"store_unavailable", fmt::format("{}: {}", folder_.databaseFile().string(), error.what())};
    }
  }

  /// Takes the callback away, as what it holds may be destroyed only on the engine's thread.
  template <class T>
  void answer(Callback<T>& done, Result<T> result) {
    executor_([done = std::exchange(done, nullptr), result = std::move(result)]() mutable { done(std::move(result)); });
  }

  // In this order the threads end first, the writer's connection closes last and so checkpoints, and then the lock
  // goes.
  Executor executor_;
  DataFolder folder_;
  Writer writer_;
  Reader reader_;
  JobThread writerThread_;
  JobThread readerThread_;
};

}  // namespace
}  // namespace skald::sqlite

namespace skald {

Result<std::unique_ptr<Store>> openSqliteStore(const std::filesystem::path& folder, Executor executor) {
  try {
    return std::unique_ptr<Store>{std::make_unique<sqlite::SqliteStore>(folder, std::move(executor))};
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
