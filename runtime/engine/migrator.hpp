#pragma once

#include "runtime/engine/deployments.hpp"

namespace skald {

/// Carries out migration orders a page of instances at a time, so that messages get their turns in between. An order is
/// stored until its last instance is done.
class Migrator {
 public:
  Migrator(Workspace& workspace, Pipeline& pipeline, Deployments& deployments)
      : workspace_{workspace}, pipeline_{pipeline}, deployments_{deployments} {}

  /// `begun` is called once the order is checked and stored, and `ended` after that. Either may be empty.
  void begin(MigrationOrder order, Callback<MigrationPointer> begun, Callback<MigrationReport> ended);
  /// Takes up the orders that were stored.
  void resume();
  /// The same for one, unless a migration of its saga is under way here. Gives whether it did.
  bool resume(const MigrationOrder& order);
  /// Ends the migrations under way after their current page. Their orders stay stored.
  void stop() { stopped_ = true; }
  [[nodiscard]] std::vector<MigrationPointer> reports() const { return {runs_.begin(), runs_.end()}; }

 private:
  struct Run : MigrationReport {
    std::string cursor;
    bool fetching = false;
    bool exhausted = false;
    std::size_t queued = 0;
    std::vector<Callback<MigrationReport>> listeners;
  };
  using RunPointer = std::shared_ptr<Run>;

  [[nodiscard]] Result<> complete(MigrationOrder& order) const;
  [[nodiscard]] Result<> survey(Run& run, const Census& census) const;
  void prepare(const RunPointer& run, const Callback<>& prepared);
  void advance(const RunPointer& run);
  void take(const RunPointer& run, const Address& address);
  static void end(Run& run);

  Workspace& workspace_;
  Pipeline& pipeline_;
  Deployments& deployments_;
  std::vector<RunPointer> runs_;  // the latest, oldest first
  bool stopped_ = false;
};

}  // namespace skald
