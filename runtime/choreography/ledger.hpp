#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/choreography/retention.hpp"
#include "runtime/choreography/tables.hpp"

namespace skald::choreography {

struct RunQuery {
  RunFilter filter;
  std::vector<By> searchIn;  ///< Empty for no search.
  std::string text;
  RunPosition after;
  std::size_t limit = 100;
};

struct RunPage {
  std::vector<RunSummary> runs;
  bool hasMore = false;
};

using DeclarationsPointer = std::shared_ptr<const Declarations>;

struct Catalogue {
  DeclarationsPointer declarations;
  Tallies tallies;
};

struct RunInContext {
  Run run;
  Declaration declaration;
};

enum class Deployed : std::uint8_t { Added, Replaced, Unchanged };

/// Keeps observations, and an index of the runs that they give. The trails are the only facts: each entry of the index
/// is what `reconstruct` makes of them. Each call is one transaction, and throws `Refused`.
class Ledger {
 public:
  Ledger(std::unique_ptr<SqlLink> link, ObservationLimits limits) : link_{std::move(link)}, limits_{limits} {}

  void create();
  /// Replaces those of the same name. `upkeep` then holds the stored messages against them.
  std::vector<Deployed> deploy(const Declarations& declarations);
  void remove(const std::string& name);
  void record(const std::vector<Trail>& observations, Instant now);
  /// Does a bounded part of what time, a deployment or the limits call for. True if more is left.
  bool upkeep(Instant now);

  [[nodiscard]] Catalogue catalogue();
  [[nodiscard]] RunPage runs(const RunQuery& query);
  /// `id` is that of the run, or of any of its messages.
  [[nodiscard]] RunInContext run(const std::string& choreography, const std::string& id, Instant now);
  /// As of the latest call.
  [[nodiscard]] const DeclarationsPointer& declarations() const { return declarations_; }

 private:
  using Addresses = std::set<RunAddress>;

  void transact(SqlLink::Access access, const std::function<void()>& work);
  [[nodiscard]] std::optional<std::size_t> indexOf(const std::string& name) const;
  void addRunsOf(const Places& places, Addresses& runs) const;
  /// Makes a change to `trails`, and rebuilds each run that it may bear on.
  void revise(Evidence& evidence, const std::vector<const Trail*>& trails, const std::function<void()>& change,
              Instant now);
  void rebuild(Membership& membership, const Addresses& runs, Instant now);
  /// Each is true if it found work.
  bool evict(Instant now);
  bool review(Instant now);
  bool rescan(Instant now);
  [[nodiscard]] std::vector<RunSummary> search(const RunQuery& query);

  std::unique_ptr<SqlLink> link_;
  Tables tables_{*link_};
  ObservationLimits limits_;
  Bookkeeping books_;
  std::int64_t knownGeneration_ = 0;
  DeclarationsPointer declarations_ = std::make_shared<const Declarations>();
};

[[nodiscard]] RunPosition positionOf(const RunSummary& run);
/// The problem is `unknown_choreography`. Names match in any letter case.
[[nodiscard]] Result<std::size_t> findDeclaration(const Declarations& declarations, const std::string& name);

}  // namespace skald::choreography
