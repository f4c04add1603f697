#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/call.hpp"
#include "runtime/core/mix.hpp"
#include "runtime/store/sqlite/database.hpp"

// Most rows are replaced or removed within moments. So a commit appends its rows to the journal as one blob, and only
// those that are still current when their blob grows old are written to their tables.

namespace skald::sqlite {

/// Where a commit's rows go.
enum class Route : std::uint8_t {
  Journal,  // as far as they may; a unit may then be refused on mere suspicion, and only the whole can be rolled back
  Tables,   // after the whole journal has retired
};

/// The `journal` table, with a copy in memory. Only the writer's thread changes it, and only in a transaction.
class Journal {
 public:
  /// The numbers are part of the stored format.
  enum class Table : std::uint8_t { Instances, Outbox };
  /// An instance's is its serial alone.
  struct Key {
    std::uint64_t serial = 0;
    Instant queuedAt;
    Number number = 0;
    std::uint32_t queueDigest = 0;  // a message has one queue, so this only guards against a caller's mistake

    bool operator==(const Key&) const = default;
  };
  struct Entry {
    Key key;
    std::string_view row;
  };

  explicit Journal(Database& database);

  // For any thread.
  /// While the lock lives, the journal stays as it was after one commit, and the tables are at most one ahead.
  [[nodiscard]] std::unique_lock<std::mutex> freeze() const { return std::unique_lock{mutex_}; }
  /// The row as of the latest commit, or nothing. Other threads than the writer's must freeze the journal first.
  [[nodiscard]] std::string_view committed(Table table, const Key& key) const;
  [[nodiscard]] bool isEmpty() const { return isEmpty_; }

  // For the writer's, in this order.
  void begin();
  void reserve(std::size_t bytes) { staged_.reserve(bytes); }
  /// Picks the oldest blobs if the journal has grown long, or else all. The caller must store what `retiring` gives.
  void retire(bool everything);
  [[nodiscard]] std::vector<Entry> retiring(Table table) const;
  /// The committed rows that are not retiring.
  [[nodiscard]] std::string_view find(Table table, const Key& key) const;
  [[nodiscard]] std::vector<Entry> all(Table table) const;
  /// The row is the two joined.
  void put(Table table, const Key& key, std::string_view head, std::string_view rest);
  /// From here on the key's table has the say.
  void drop(Table table, const Key& key);
  void write();
  /// After the transaction has committed, with the journal frozen.
  void publish();

 private:
  struct Blob {
    std::int64_t id = 0;
    std::string bytes;
  };
  struct Held {
    std::string_view row;
    std::int64_t blob = 0;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const { return mix(key.serial << 20U, key.number); }
  };
  using Index = boost::unordered_flat_map<Key, Held, Hash>;

  /// Where a row lies in its blob. An empty one drops the key.
  struct Placed {
    Table table;
    Key key;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  [[nodiscard]] static std::vector<Placed> placesIn(std::string_view blob);
  void add(std::int64_t id, std::string bytes, const std::vector<Placed>& places);
  [[nodiscard]] std::vector<Entry> entriesUpTo(Table table, std::int64_t lastBlob) const;
  [[nodiscard]] const Index& indexOf(Table table) const { return indexes_.at(static_cast<std::size_t>(table)); }

  Statement append_, remove_;
  mutable std::mutex mutex_;
  std::deque<Blob> blobs_;
  std::array<Index, 2> indexes_;
  std::size_t bytes_ = 0;
  std::int64_t lastId_ = 0;
  std::atomic<bool> isEmpty_ = true;

  // Of the transaction under way:
  std::int64_t retiringUpTo_ = 0;
  std::string staged_;
  std::vector<Placed> stagedPlaces_;
  std::array<bool, 2> hasStagedRow_{};
};

}  // namespace skald::sqlite
