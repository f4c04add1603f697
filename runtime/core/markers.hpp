#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/message.hpp"
#include "runtime/core/result.hpp"
#include "runtime/core/shared_map.hpp"
#include "runtime/core/status.hpp"

namespace skald {

/// How a command ended for its caller: a reply, an error, or with neither an acknowledgement.
struct Response {
  std::string type;
  std::string data;
  std::optional<std::string> error;
};

/// What became of a message, kept so that a repeat of its id gets the same answer.
struct Marker {
  Outcome outcome = Outcome::Applied;
  std::string state;
  Status status = Status::Absent;
  std::uint64_t revision = 0;
  std::uint32_t run = 0;
  bool undone = false;  // its undo has come, so it must not take effect again
  std::optional<Problem> error;
  std::optional<Response> response;
  std::vector<std::string> holders;  // in a waiting room: the keys of the instances that it went on to
};

/// An instance's markers by message id. There may be millions and few are read again, so they stay in their stored form
/// and in their order of arrival: a step adds at the end, in memory and on disk, wherever its id falls.
class Markers {
 public:
  /// Each entry is an id and its marker.
  using Log = SharedMap<std::uint64_t, std::shared_ptr<const std::string>>;

  Markers() = default;
  /// Throws `CorruptBytes`.
  explicit Markers(Log stored);

  [[nodiscard]] std::optional<Marker> find(std::string_view id) const;
  [[nodiscard]] bool contains(std::string_view id) const { return entryOf(id) != nullptr; }
  void set(std::string_view id, const Marker& marker) { put(entryOf(id), id, marker); }
  /// `change` is given a new marker if there is none.
  void edit(std::string_view id, const auto& change) {
    const Log::Entry* known = entryOf(id);
    Marker marker = known != nullptr ? markerIn(*known) : Marker{};
    change(marker);
    put(known, id, marker);
  }
  void erase(std::string_view id);

  [[nodiscard]] std::size_t size() const { return log_.size(); }
  [[nodiscard]] const Log& log() const { return log_; }
  [[nodiscard]] static std::string_view idIn(const Log::Entry& entry);
  [[nodiscard]] static Marker markerIn(const Log::Entry& entry);

 private:
  class Index;

  [[nodiscard]] const Log::Entry* entryOf(std::string_view id) const;
  void put(const Log::Entry* known, std::string_view id, const Marker& marker);
  void indexIfLong();

  Log log_;
  std::shared_ptr<Index> index_;  // null while the log is short
};

}  // namespace skald
