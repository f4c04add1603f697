#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/address_index.hpp"
#include "runtime/store/sqlite/journal.hpp"

namespace skald::sqlite {

/// An outgoing message of more than this goes past the journal, to a table of its own.
inline constexpr std::size_t largeMessageBytes = 8192;

/// The bulk of a batch in its stored form. The engine's thread makes it, as the units are many small objects in that
/// core's cache, and fetching them from another core costs more than writing them. The units must outlive it.
class PackedBatch {
 public:
  /// A write that may go to the journal.
  struct Instance {
    std::uint64_t serial = 0;
    std::uint64_t stamp = 0;
    Instant wakeAt;
    std::uint64_t expectedStamp = 0;
    std::uint64_t addressHash = 0;  // of a new one
    std::string_view rest;          // by `journalRest`, then the length of the body
    std::string_view body;          // in the unit, as it is in one piece already
    std::string_view audit;         // a text for each record
  };
  struct Outgoing {
    std::string_view queue;
    Journal::Key key;
    std::string_view message;  // empty for a removal
    bool claimed = false;
  };
  struct Share {
    std::span<const Instance> instances;  // all of its unit's, or none
    std::span<const Outgoing> outgoing;
    bool isWhole = false;  // its unit has nothing else
  };

  PackedBatch(const std::vector<Unit>& units, const NewAddresses& addresses);
  PackedBatch(const PackedBatch&) = delete;
  PackedBatch& operator=(const PackedBatch&) = delete;

  std::vector<Share> shares;     // one for each unit
  bool needsTables = false;      // for a note or an erasure, which look at stored rows
  std::size_t journalBytes = 0;  // enough for all that may go there

 private:
  void add(const InstanceWrite& write, const NewAddresses& addresses);
  void add(const OutboxRow& row);
  [[nodiscard]] std::string_view keep(std::string_view bytes);

  std::vector<Instance> instances_;
  std::vector<Outgoing> outgoing_;
  std::vector<std::vector<char>> chunks_;
  std::string buffer_;
  std::string records_;
};

}  // namespace skald::sqlite
