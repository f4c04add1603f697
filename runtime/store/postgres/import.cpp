#include "runtime/store/postgres/import.hpp"

#include <fmt/core.h>

#include <numeric>

#include "runtime/engine/definitions.hpp"
#include "runtime/engine/instance_codec.hpp"
#include "runtime/engine/lookups.hpp"
#include "runtime/store/common/attempt.hpp"
#include "runtime/store/common/mailbox.hpp"
#include "runtime/store/postgres/batch_writer.hpp"
#include "runtime/store/postgres/instance_lists.hpp"
#include "runtime/store/postgres/loading.hpp"
#include "runtime/store/postgres/reading.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {
namespace {

constexpr std::size_t instancesAtOnce = 500;
constexpr std::size_t itemsAtOnce = 2000;

std::string imageOf(const std::optional<StoredInstance>& stored) {
  if (!stored) return {};
  const InstanceRow& row = stored->row;
  std::map<std::string, std::optional<std::string>> parts;
  for (const Part& part : stored->parts) parts[part.key] = part.body;
  return packed(row.serial, row.address.saga, row.address.key, row.stamp, row.version, row.state, row.status,
                row.revision, row.startedAt, row.updatedAt, row.wakeAt, row.body, row.enteredAt, row.flags, row.erased,
                parts);
}
std::string imageOf(const AuditEntry& entry) { return packed(entry.address.saga, entry.address.key, entry.record); }
std::string imageOf(const std::pair<std::string, Message>& event) { return packed(event.second); }
std::string imageOf(const Definition& stored) {
  return packed(stored.saga, stored.version, stored.fingerprint, stored.bytecode, stored.deployedAt);
}
std::string imageOf(const DeadLetter& letter) {
  return packed(letter.id, letter.kind, letter.address.saga, letter.address.key, letter.message, letter.problem.code,
                letter.problem.message, letter.time, letter.attempts, letter.subscriber);
}

void expectSame(bool isSame, std::string_view what) {
  if (!isSame) throw Refused{{"copy_differs", fmt::format("the {} did not read back as they were written", what)}};
}

template <class T>
void expectSame(const std::vector<T>& original, const std::vector<T>& copy, std::string_view what) {
  const auto image = [](const T& item) { return imageOf(item); };
  expectSame(std::ranges::equal(original, copy, {}, image, image), what);
}

class Importer {
 public:
  Importer(Store& source, const std::function<void()>& advance, const Secret& url)
      : source_{source},
        advance_{advance},
        target_{connectToStore(url, "SET idle_in_transaction_session_timeout = '10min'", std::chrono::minutes{10})} {}

  Imported run(const std::function<void()>& beforeCommit) {
    opening_ = ask<Opening>(&Store::open);
    totals_ = ask<Totals>(&Store::totals);
    catalog_ = Catalog::make(readDefinitions(opening_.definitions).value()).value();
    ensureSchema(target_);
    // The lock keeps nodes from starting, and from committing.
    target_.execute("BEGIN; SELECT pg_advisory_xact_lock(x'536b6c64'::int, 1)");
    refuseUnlessEmpty();
    copyInstances();
    copyAudit();
    copyOutbox();
    copyEvents();
    copyDeadLetters();
    copyDefinitions();
    expectSame(readTotals(target_) == totals_, "totals");
    beforeCommit();
    target_.execute("COMMIT");
    return imported_;
  }

 private:
  template <class T>
  T ask(auto request, auto... arguments) {
    return awaitAnswer<T>(source_, advance_, request, std::move(arguments)...).value();
  }

  void refuseUnlessEmpty() {
    const bool isUsed = target_
                            .run(R"(
SELECT EXISTS (SELECT FROM definitions) OR EXISTS (SELECT FROM instances) OR EXISTS (SELECT FROM dead_letters)
  OR EXISTS (SELECT FROM audit) OR EXISTS (SELECT FROM nodes WHERE seen_at > now() - interval '5s'))")
                            .single<bool>();
    if (!isUsed) return;
    const bool isCopy = !totals_.instances.empty() && readTotals(target_) == totals_;
    throw Refused{{"target_not_empty",
                   isCopy
                       ? "the database already has Skald's data, with the same totals as the folder: an earlier move "
                         "seems to have finished"
                       : "the database already has Skald's data; choose an empty one, or drop its schema `skald`"}};
  }

  void send(BatchWriter& writer) { expectSame(writer.send(target_, {}, 0).empty(), "rows"); }
  void store(const Unit& unit) {
    BatchWriter writer;
    writer.add(0, unit);
    send(writer);
  }

  /// A store does not list its index, so the entries are worked out again.
  std::vector<IndexEntry> entriesOf(const StoredInstance& stored) const {
    const Versions* versions = catalog_->saga(sagaOf(stored.row.address));
    if (versions == nullptr || !hasLookups(*versions)) return {};
    return indexEntriesOf(*versions, decodeInstance(stored, *versions).value());
  }

  // By serial, since lists leave out the keys that only hold messages.
  void copyInstances() {
    const std::uint64_t end = ask<Loaded>(&Store::load, LoadRequest{.addresses = {{}}}).freshSerials.at(0);
    for (std::uint64_t first = 1; first < end; first += instancesAtOnce) {
      LoadRequest request{.serials = std::vector<std::uint64_t>(instancesAtOnce)};
      std::iota(request.serials.begin(), request.serials.end(), first);
      const Loaded loaded = ask<Loaded>(&Store::load, request);
      Unit unit;
      for (const std::optional<StoredInstance>& stored : loaded.bySerial) {
        if (!stored) continue;
        unit.instances.push_back({.row = stored->row, .parts = stored->parts, .indexed = entriesOf(*stored)});
        imported_.instances += stored->row.status == Status::Absent ? 0 : 1;
      }
      store(unit);
      expectSame(loaded.bySerial, loadInstances(target_, request).bySerial, "instances");
    }
  }

  std::vector<std::uint64_t> serialsOf(const std::vector<AuditEntry>& entries) {
    std::vector<std::string_view> sagas;
    std::vector<std::string_view> keys;
    for (const AuditEntry& entry : entries) {
      sagas.emplace_back(entry.address.saga);
      keys.emplace_back(entry.address.key);
    }
    std::vector<std::uint64_t> serials;
    for (Rows rows = target_.run("SELECT (SELECT serial FROM instances WHERE key = a.key AND saga = a.saga) "
                                 "FROM unnest($1::bytea[], $2::bytea[]) a(saga, key)",
                                 sagas, keys);
         rows.next();) {
      serials.push_back(rows.get<std::uint64_t>(0));
    }
    return serials;
  }

  /// The next `count` items of a list of the target, whose pages may end elsewhere than the source's.
  template <class T>
  std::vector<T> readBack(Page<T> (*read)(Connection&, const PageRequest&), std::uint64_t after, std::size_t count) {
    std::vector<T> items;
    while (items.size() < count) {
      Page<T> page = read(target_, {std::to_string(after + items.size()), count - items.size()});
      if (page.items.empty()) break;
      std::ranges::move(page.items, std::back_inserter(items));
    }
    return items;
  }

  void copyAudit() {
    PageRequest position{.limit = itemsAtOnce};
    do {
      const auto page = ask<Page<AuditEntry>>(&Store::auditTrail, position);
      const std::vector<std::uint64_t> serials = serialsOf(page.items);
      BatchWriter writer;
      for (std::size_t index = 0; index < serials.size(); ++index) {
        const AuditRecord& record = page.items[index].record;
        writer.addRecord(serials[index], record.revision, record);
        if (record.trace != TraceId{} && serialBehind(record.trace) != serials[index]) {
          writer.addTrace(serials[index], record.trace);
        }
      }
      send(writer);
      expectSame(page.items, readBack(readAuditTrail, imported_.records, page.items.size()), "audit records");
      imported_.records += page.items.size();
      position.after = page.next;
    } while (!position.after.empty());
  }

  void copyOutbox() {
    constexpr std::size_t bytesAtOnce = std::size_t{16} << 20U;
    for (const Totals::Queue& queue : totals_.queues) {
      for (Unit unit;
           !(unit.outbox = ask<std::vector<OutboxRow>>(&Store::claim, queue.name, itemsAtOnce, bytesAtOnce)).empty();) {
        for (OutboxRow& row : unit.outbox) row.claimed = false;
        store(unit);
        const OutboxKey& first = unit.outbox.front().key;
        Rows rows = target_.run(
            "SELECT message FROM outbox WHERE claimant IS NULL AND queue = $1 AND (queued_at, serial, number) >= ($2, "
            "$3, $4) "
            "ORDER BY queued_at, serial, number LIMIT $5",
            queue.name, first.queuedAt, first.serial, first.number, unit.outbox.size());
        for (const OutboxRow& row : unit.outbox)
          expectSame(rows.next() && rows.bytes(0) == packed(*row.message), "commands");
        imported_.commands += unit.outbox.size();
      }
    }
  }

  void copyEvents() {
    Unit subscribers{.cursors = opening_.cursors};
    for (FeedCursor& cursor : subscribers.cursors) cursor.after.clear();
    for (PageRequest position{.limit = itemsAtOnce};;) {
      const auto page = ask<Page<std::pair<std::string, Message>>>(&Store::events, position);
      if (page.items.empty()) return store(subscribers);
      Unit unit;
      for (const auto& [after, event] : page.items) {
        unit.events.push_back(std::make_shared<const Message>(event));
        for (std::size_t index = 0; index < opening_.cursors.size(); ++index) {
          if (opening_.cursors[index].after != after) continue;
          subscribers.cursors[index].after = std::to_string(imported_.events + unit.events.size());
        }
      }
      store(unit);
      expectSame(page.items, readBack(readEvents, imported_.events, page.items.size()), "events");
      imported_.events += page.items.size();
      position.after = page.next;
    }
  }

  void copyDeadLetters() {
    PageRequest position{.limit = itemsAtOnce};
    do {
      const auto page = ask<Page<DeadLetter>>(&Store::deadLetters, DeadLetterFilter{}, position);
      store({.deadLetters = page.items});
      for (const DeadLetter& letter : page.items) {
        expectSame(imageOf(findDeadLetter(target_, letter.id).value_or(DeadLetter{})) == imageOf(letter),
                   "dead letters");
      }
      imported_.deadLetters += page.items.size();
      position.after = page.next;
    } while (!position.after.empty());
  }

  void copyDefinitions() {
    store({.definitions = opening_.definitions, .settings = opening_.settings});
    target_.run("UPDATE engine SET salt = $1", opening_.salt);
    const Opening copy = readOpening(target_);
    expectSame(opening_.definitions, copy.definitions, "definitions");
    expectSame(copy.settings.size() == opening_.settings.size() && copy.cursors.size() == opening_.cursors.size(),
               "settings");
    imported_.definitions = copy.definitions.size();
  }

  Store& source_;
  const std::function<void()>& advance_;
  Connection target_;
  Opening opening_;
  Totals totals_;
  std::shared_ptr<const Catalog> catalog_;
  Imported imported_;
};

}  // namespace
}  // namespace skald::postgres

namespace skald {

Result<Imported> importIntoPostgres(Store& source, const std::function<void()>& advance, const Secret& url,
                                    const std::function<void()>& beforeCommit) {
  return attemptOn<Imported>("PostgreSQL", [&] { return postgres::Importer{source, advance, url}.run(beforeCommit); });
}

}  // namespace skald
