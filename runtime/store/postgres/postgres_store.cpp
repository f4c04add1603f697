#include "runtime/store/postgres/postgres_store.hpp"

#include "runtime/store/common/attempt.hpp"
#include "runtime/store/postgres/herald.hpp"
#include "runtime/store/postgres/instance_lists.hpp"
#include "runtime/store/postgres/loading.hpp"
#include "runtime/store/postgres/member.hpp"
#include "runtime/store/postgres/reading.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

/// Autovacuum comes by once a minute at best, and in that time a busy outbox would grow to hundreds of megabytes.
class Janitor {
 public:
  explicit Janitor(const Secret& url) : connection_{connectToStore(url, {}, std::chrono::minutes{5})} {}

  /// From one thread.
  void noteWork(std::size_t rows) {
    constexpr std::size_t rowsWorthVacuum = 20'000;
    constexpr std::size_t rowsInAnyRequest = 20;
    rows_ += rows + rowsInAnyRequest;
    if (rows_ < rowsWorthVacuum || std::chrono::steady_clock::now() < restsUntil_.load()) return;
    rows_ = 0;
    restsUntil_ = std::chrono::steady_clock::time_point::max();
    thread_.add([this] { tidy(); });
  }

 private:
  // If it fails, the requests will say why.
  void tidy() {
    constexpr int restPerWork = 10;
    const auto began = std::chrono::steady_clock::now();
    std::ignore = attemptOn<Rows>("PostgreSQL", [this] {
      connection_.retrying([this] { return connection_.run("SELECT number_batches()"); });
      connection_.run("SELECT fold_tallies()");
      return connection_.run(
          "VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on) outbox, tally_changes, new_batches, tickets, alarms");
    });
    const auto ended = std::chrono::steady_clock::now();
    restsUntil_ = ended + (ended - began) * restPerWork;
  }

  Connection connection_;
  std::size_t rows_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> restsUntil_{};
  JobThread thread_;
};

Problem backupsAreThePostgresServers() {
  return {
      "left_to_database",
      "this server's store is PostgreSQL: back it up with `pg_dump`, or with `pg_basebackup` and its log's archive"};
}

class PostgresStore final : public DurableStore, private Coordinator {
 public:
  PostgresStore(const Secret& url, Executor executor)
      : executor_{std::move(executor)},
        member_{url},
        // Its only write draws serials, which reach the disk with the first commit that uses one.
        loader_{connectToStore(url, "SET synchronous_commit = off")},
        reader_{connectToStore(url)},
        janitor_{url},
        herald_{url, [this](Hint hint) { pass(std::move(hint)); }} {}

  Coordinator* coordinator() override { return this; }

  void open(Callback<Opening> done) override { write(std::move(done), &Member::open); }
  void load(LoadRequest request, Callback<Loaded> done) override {
    perform(loaderThread_, std::move(done), [this, request = std::move(request)] {
      Loaded loaded = loader_.retrying([&] { return loadInstances(loader_, request); });
      if (!loaded.freshSerials.empty()) drawnSerial_ = std::max(drawnSerial_.load(), loaded.freshSerials.back());
      return loaded;
    });
  }
  void commit(Batch batch, Callback<std::vector<CommitStatus>> done) override {
    std::size_t rows = 0;
    for (const Unit& unit : *batch) rows += unit.outbox.size();
    janitor_.noteWork(rows);
    perform(writerThread_, std::move(done),
            [this, batch = std::move(batch)] { return member_.commit(*batch, drawnSerial_); });
  }
  void due(Instant until, std::size_t max, Callback<DueInstances> done) override {
    write(std::move(done), &Member::due, until, max);
  }
  void claim(std::string queue, std::size_t max, std::size_t maxBytes, Callback<std::vector<OutboxRow>> done) override {
    write(std::move(done), &Member::claim, std::move(queue), max, maxBytes);
  }

  void totals(Callback<Totals> done) override { read(std::move(done), readTotals); }
  void instances(InstanceFilter filter, PageRequest page, Callback<Page<InstanceRow>> done) override {
    read(std::move(done), listInstances, std::move(filter), std::move(page));
  }
  void census(InstanceFilter filter, Callback<Census> done) override {
    read(std::move(done), takeCensus, std::move(filter));
  }
  void history(Address address, PageRequest page, Callback<Page<AuditRecord>> done) override {
    read(std::move(done), readHistory, std::move(address), std::move(page));
  }
  void events(PageRequest page, Callback<Page<std::pair<std::string, Message>>> done) override {
    read(std::move(done), readEvents, std::move(page));
  }
  void deadLetters(DeadLetterFilter filter, PageRequest page, Callback<Page<DeadLetter>> done) override {
    read(std::move(done), listDeadLetters, std::move(filter), std::move(page));
  }
  void deadLetter(std::string id, Callback<std::optional<DeadLetter>> done) override {
    read(std::move(done), findDeadLetter, std::move(id));
  }
  void deadLetterGroups(DeadLetterFilter filter, std::size_t max,
                        Callback<std::vector<DeadLetterGroup>> done) override {
    read(std::move(done), groupDeadLetters, std::move(filter), max);
  }
  void auditTrail(PageRequest page, Callback<Page<AuditEntry>> done) override {
    read(std::move(done), readAuditTrail, std::move(page));
  }

  void checkWritable(Callback<> done) override {
    perform(writerThread_, std::move(done), [this] { return member_.checkWritable(), std::monostate{}; });
  }
  void scrub(Instant erasedBy, Callback<bool> done) override {
    if (erasedBy != never) return answer(done, Result<bool>{false});
    answer<bool>(done,
                 Problem{"left_to_database",
                         "this server's store is PostgreSQL: erased data leaves its files with `VACUUM FULL`, and "
                         "its log and backups as those expire"});
  }
  void makeBackup(Callback<Backup> done) override { answer<Backup>(done, backupsAreThePostgresServers()); }
  void readBackup(std::string /*id*/, std::uint64_t /*offset*/, Callback<std::string> done) override {
    answer<std::string>(done, backupsAreThePostgresServers());
  }
  void dropBackup(std::string /*id*/, Callback<> done) override {
    answer<std::monostate>(done, backupsAreThePostgresServers());
  }

 private:
  using Listener = std::function<void(const Hint&)>;

  void confer(NodeReport report, Callback<NodeNews> done) override {
    if (!report.leases.empty() || !report.released.empty()) janitor_.noteWork(report.released.size());
    write(std::move(done), &Member::confer, std::move(report));
  }
  void reread(Callback<Opening> done) override { read(std::move(done), readOpening); }
  void leases(LeaseInquiry inquiry, Callback<std::vector<std::optional<LiveLease>>> done) override {
    write(std::move(done), &Member::leases, std::move(inquiry));
  }
  void recordsSince(std::vector<std::pair<std::uint64_t, std::uint64_t>> seen,
                    Callback<std::vector<std::vector<AuditRecord>>> done) override {
    perform(loaderThread_, std::move(done), [this, seen = std::move(seen)] {
      return loader_.retrying([&] { return readRecordsSince(loader_, seen); });
    });
  }
  void tell(Hint hint) override { herald_.tell(hint); }
  void listen(Listener listener) override { *listener_ = std::move(listener); }

  void pass(Hint hint) {
    executor_([listener = listener_, hint = std::move(hint)] {
      if (*listener) (*listener)(hint);
    });
  }

  template <class T, class Work>
  void perform(JobThread& thread, Callback<T> done, Work work) {
    thread.add([this, done = std::move(done), work = std::move(work)]() mutable {
      answer(done, attemptOn<T>("PostgreSQL", work));
    });
  }

  template <class T>
  void write(Callback<T> done, auto request, auto... arguments) {
    perform(writerThread_, std::move(done),
            [this, request, ... arguments = std::move(arguments)] { return (member_.*request)(arguments...); });
  }

  template <class T>
  void read(Callback<T> done, auto query, auto... arguments) {
    perform(readerThread_, std::move(done), [this, query, ... arguments = std::move(arguments)] {
      return reader_.retrying([&] { return query(reader_, arguments...); });
    });
  }

  template <class T>
  void answer(Callback<T>& done, Result<T> result) {
    answerThrough(executor_, done, std::move(result));
  }

  // In this order the threads end before what they use.
  Executor executor_;
  std::shared_ptr<Listener> listener_ = std::make_shared<Listener>();  // the engine's thread has it
  std::atomic<std::uint64_t> drawnSerial_ = 0;
  Member member_;
  Connection loader_;
  Connection reader_;
  Janitor janitor_;
  Herald herald_;
  JobThread writerThread_;
  JobThread loaderThread_;
  JobThread readerThread_;
};

}  // namespace
}  // namespace skald::postgres

namespace skald {

Result<std::unique_ptr<DurableStore>> openPostgresStore(const Secret& url, Executor executor) {
  return attemptOn<std::unique_ptr<DurableStore>>("PostgreSQL", [&]() -> std::unique_ptr<DurableStore> {
    return std::make_unique<postgres::PostgresStore>(url, std::move(executor));
  });
}

}  // namespace skald
