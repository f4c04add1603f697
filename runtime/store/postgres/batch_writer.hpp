#pragma once

#include <map>

#include "runtime/engine/store.hpp"
#include "runtime/store/postgres/connection.hpp"

namespace skald::postgres {

struct NodeIdentity {
  std::uint64_t id = 0;
  std::uint64_t token = 0;  // new with each opening; claims are made in its name
};

/// The arguments of one call of the stored function that commits. It refers to the units that it is given.
class BatchWriter {
 public:
  struct Refusal {
    std::size_t unit = 0;
    CommitStatus status = CommitStatus::Conflict;
    bool followsOthers = false;  // it may be due only to an earlier unit that is refused too
  };

  void add(std::size_t position, const Unit& unit);
  /// `revision` is that of its instance's row, so it never falls.
  void addRecord(std::uint64_t serial, std::uint64_t revision, const AuditRecord& record);
  void addTrace(std::uint64_t serial, TraceId trace);

  /// Stores all of it, or nothing if there are refusals. Serials up to `drawnSerial` have come from the sequence.
  std::vector<Refusal> send(Connection& connection, NodeIdentity node, std::uint64_t drawnSerial);

 private:
  using Placed = std::pair<std::size_t, const InstanceWrite*>;
  struct Event {
    MessagePointer message;
    bool isErased = false;
  };

  void addNote(const Note& note);
  void addEntries(std::size_t position, const Unit& unit);
  void addLetters(std::size_t position, const Unit& unit);
  Rows call(Connection& connection, NodeIdentity node, std::uint64_t drawnSerial, bool replacesRows);

  std::uint64_t generation_ = 0;
  std::vector<Placed> updated_, created_;
  std::vector<std::pair<std::size_t /*position*/, const OutboxRow*>> outbox_;
  std::vector<Event> events_;
  std::map<std::string, std::string> settings_, cursors_;
  Records unchanged_, parts_, soleEntries_, otherEntries_, records_, notes_, letters_, definitions_;
  std::string buffer_;
};

/// One round trip, and another without the units that are refused.
[[nodiscard]] std::vector<CommitStatus> commitUnits(Connection& connection, NodeIdentity node,
                                                    std::uint64_t drawnSerial, const std::vector<Unit>& units);

}  // namespace skald::postgres
