#pragma once

#include <doctest/doctest.h>

#include "runtime/sim/memory_store.hpp"
#include "runtime/store/common/mailbox.hpp"
#include "runtime/store/sqlite/sqlite_store.hpp"
#include "tests/support/temporary_folder.hpp"

namespace skald::testing {

/// Blocking calls on a store.
class StoreDriver {
 public:
  virtual ~StoreDriver() = default;
  virtual Store& store() = 0;
  /// Waits for at least one callback, and runs it.
  virtual void advance() = 0;
  /// As after a restart of the process.
  virtual Opening reopen() = 0;

  template <class T>
  Result<T> await(auto request, auto... arguments) {
    return awaitAnswer<T>(store(), [this] { advance(); }, request, std::move(arguments)...);
  }

  Opening open() { return await<Opening>(&Store::open).value(); }
  Result<std::vector<CommitStatus>> tryCommit(std::vector<Unit> units) {
    return await<std::vector<CommitStatus>>(&Store::commit, std::make_shared<std::vector<Unit>>(std::move(units)));
  }
  CommitStatus commit(Unit unit) { return tryCommit({std::move(unit)}).value().at(0); }
  void save(Unit unit) { REQUIRE(commit(std::move(unit)) == CommitStatus::Ok); }
  Loaded load(LoadRequest request) { return await<Loaded>(&Store::load, std::move(request)).value(); }
  std::uint64_t freshSerial() { return load({.addresses = {{"Order", "new"}}}).freshSerials.at(0); }
  std::optional<StoredInstance> find(std::uint64_t serial) { return load({.serials = {serial}}).bySerial.at(0); }
  Totals totals() { return await<Totals>(&Store::totals).value(); }
  DueInstances due(Instant until, std::size_t max) { return await<DueInstances>(&Store::due, until, max).value(); }

  /// The ids of the messages.
  std::vector<std::string> claim(std::string queue, std::size_t max, std::size_t maxBytes = SIZE_MAX) {
    std::vector<std::string> ids;
    for (const auto& row : await<std::vector<OutboxRow>>(&Store::claim, std::move(queue), max, maxBytes).value()) {
      ids.push_back(row.message->id);
    }
    return ids;
  }

  /// Every item of a list, read in pages of `limit`.
  template <class T>
  std::vector<T> all(auto request, const auto& subject, std::size_t limit, bool newestFirst = false) {
    std::vector<T> items;
    PageRequest position{.limit = limit, .newestFirst = newestFirst};
    do {
      Page<T> page = await<Page<T>>(request, subject, position).value();
      CHECK(page.items.size() <= limit);
      items.insert(items.end(), page.items.begin(), page.items.end());
      position.after = page.next;
    } while (!position.after.empty());
    return items;
  }
  std::vector<std::string> keys(const InstanceFilter& filter, std::size_t limit = 2, bool newestFirst = false) {
    std::vector<std::string> found;
    for (const auto& row : all<InstanceRow>(&Store::instances, filter, limit, newestFirst))
      found.push_back(row.address.key);
    return found;
  }
  std::vector<std::string> letters(const DeadLetterFilter& filter, bool newestFirst = false) {
    std::vector<std::string> ids;
    for (const auto& letter : all<DeadLetter>(&Store::deadLetters, filter, 2, newestFirst)) ids.push_back(letter.id);
    return ids;
  }
  auto events(PageRequest page) {
    return await<Page<std::pair<std::string, Message>>>(&Store::events, std::move(page));
  }
};

class InMemory final : public StoreDriver {
 public:
  InMemory() { open(); }
  Store& store() override { return store_; }
  void advance() override { REQUIRE(store_.runPending()); }
  Opening reopen() override { return open(); }

 private:
  MemoryStore store_;
};

class OnSqlite final : public StoreDriver {
 public:
  OnSqlite() { reopen(); }
  Store& store() override { return *store_; }
  void advance() override { mailbox_.runNext(); }
  Opening reopen() override {
    close();
    store_ = openAnother().value();
    return open();
  }

  void close() { store_.reset(); }
  [[nodiscard]] std::filesystem::path folder() const { return parent_.path() / "nested" / "data"; }
  Result<std::unique_ptr<DurableStore>> openAnother() { return openSqliteStore(folder(), mailbox_.executor()); }

 private:
  TemporaryFolder parent_;
  Mailbox mailbox_;
  std::unique_ptr<Store> store_;
};

using Names = std::vector<std::string>;

inline Instant second(std::int64_t count) { return Instant{std::chrono::seconds{count}}; }

/// The write that takes the instance `k<serial>` of `Order` to `stamp`.
inline InstanceWrite writeOf(std::uint64_t serial, std::uint64_t stamp = 1) {
  return {.row = {.serial = serial,
                  .address = {"Order", "k" + std::to_string(serial)},
                  .stamp = stamp,
                  .version = 1,
                  .state = "Open",
                  .status = Status::Running,
                  .revision = stamp,
                  .body = "body " + std::to_string(stamp)},
          .expectedStamp = stamp - 1};
}

inline MessagePointer messageOf(std::string id, std::size_t bytes = 2) {
  return std::make_shared<Message>(Message{.type = "Ping", .id = std::move(id), .data = std::string(bytes, '1')});
}

}  // namespace skald::testing

TYPE_TO_STRING(skald::testing::InMemory);
TYPE_TO_STRING(skald::testing::OnSqlite);
