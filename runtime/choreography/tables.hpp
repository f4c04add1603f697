#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/choreography/run.hpp"
#include "runtime/choreography/sql_link.hpp"

namespace skald::choreography {

struct RunAddress {
  std::string choreography;
  std::string id;

  auto operator<=>(const RunAddress&) const = default;
};

/// The runs that agree in all of these are counted together.
struct RunGroup {
  std::string choreography;
  RunStatus status = RunStatus::Running;
  std::uint32_t findings = 0;

  auto operator<=>(const RunGroup&) const = default;
};
using Tallies = std::map<RunGroup, std::int64_t>;

struct RunFilter {
  std::string choreography;
  std::optional<RunStatus> status;
  std::uint32_t findings = 0;  ///< All of these.

  [[nodiscard]] bool admits(const RunGroup& group) const;
  [[nodiscard]] std::size_t countIn(const Tallies& tallies) const;
};

/// A place in the list of runs, which has the greatest first.
struct RunPosition {
  Instant startedAt = never;
  std::string id;
  std::string choreography;

  auto operator<=>(const RunPosition&) const = default;
};

struct Bookkeeping {
  std::int64_t generation = 0;  ///< Of the declarations.
  std::int64_t messages = 0;
  std::int64_t lastSerial = 0;
  std::int64_t unscanned = 0;  ///< Messages below this serial have yet to be held against the latest declarations.

  bool operator==(const Bookkeeping&) const = default;
};

/// The SQL for trails, declarations and the index of runs. Each call belongs in a transaction of the link.
class Tables final : public TrailSource {
 public:
  explicit Tables(SqlLink& link) : link_{link} {}

  /// Makes what is missing. Another format is refused as `invalid_store`.
  void create();

  [[nodiscard]] Bookkeeping bookkeeping();
  void save(const Bookkeeping& books);
  [[nodiscard]] Declarations declarations();
  void save(const Declarations& declarations);

  [[nodiscard]] std::vector<Trail> trails(By field, const std::vector<std::string>& values) override;
  [[nodiscard]] std::vector<Trail> oldestTrails(std::size_t count);
  [[nodiscard]] std::vector<Trail> trailsBelow(std::int64_t serial, std::size_t count);
  void save(const std::vector<Trail>& trails);
  void erase(const std::vector<const Trail*>& trails);

  [[nodiscard]] std::vector<RunSummary> runs(const std::vector<RunAddress>& addresses);
  [[nodiscard]] std::vector<RunAddress> runsAfter(const RunPosition& after, const RunFilter& filter, std::size_t count);
  [[nodiscard]] std::vector<RunAddress> runsToReview(Instant now, std::size_t count);
  /// Replaces what is stored at `addresses` by `runs`, which are among them, and keeps the tallies true.
  void replaceRuns(const std::vector<RunAddress>& addresses, const std::vector<RunSummary>& runs);
  void reviewRunsOf(const std::string& choreography);
  void eraseRunsOf(const std::string& choreography);
  [[nodiscard]] Tallies tallies();

 private:
  void run(const std::string& sql, SqlLink::Arguments arguments = {}, const SqlLink::Visitor& visit = {});
  template <class T>
  [[nodiscard]] std::vector<T> bodies(const std::string& sql, const std::vector<SqlLink::Arguments>& runs);

  SqlLink& link_;
};

}  // namespace skald::choreography
