#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/choreography/trail.hpp"

namespace skald::choreography {

/// The most messages in a run, and the most that one cause, key or trace is asked for.
inline constexpr std::size_t mostMessages = 1000;

enum class By : std::uint8_t { Id, Cause, Key, Trace };

class TrailSource {
 public:
  virtual ~TrailSource() = default;
  /// Those that have any of the values.
  [[nodiscard]] virtual std::vector<Trail> trails(By field, const std::vector<std::string>& values) = 0;
};

/// The stored trails as one transaction sees them, each read once. What it returns stays where it is.
class Evidence {
 public:
  using Ids = std::set<std::string>;

  explicit Evidence(TrailSource& source) : source_{source} {}

  /// Null if the message has not been observed.
  [[nodiscard]] const Trail* find(const std::string& id);
  [[nodiscard]] const Ids& effectsOf(const std::string& id);
  [[nodiscard]] const Ids& withKey(const std::string& key);

  /// Reads these in one trip.
  void fetch(const std::vector<std::string>& ids);
  /// Reads what is near these by cause or key in a few trips, which saves one trip for each message later.
  void fetchAround(const std::vector<const Trail*>& trails);

  /// Each follows a change that the source has already had.
  void put(const Trail& trail);
  void drop(const std::string& id);

 private:
  using Index = std::unordered_map<std::string, Ids>;

  void fetchIndex(By field, Index& index, const std::vector<std::string>& values);

  TrailSource& source_;
  std::unordered_map<std::string, std::optional<Trail>> byId_;
  Index byCause_;
  Index byKey_;
};

}  // namespace skald::choreography
