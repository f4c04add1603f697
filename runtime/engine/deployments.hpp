#pragma once

#include <functional>
#include <map>

#include "runtime/engine/migration_order.hpp"
#include "runtime/engine/pipeline.hpp"

namespace skald {

/// The stored definitions, and what operators have decided about them. Each change is a barrier in the pipeline: what
/// came before it is stored first, and what comes after sees it.
class Deployments {
 public:
  using Adopter = std::function<void(const std::shared_ptr<const Catalog>&)>;
  using Orders = std::map<std::string, MigrationOrder>;

  Deployments(Workspace& workspace, Pipeline& pipeline, Adopter adopt)
      : workspace_{workspace}, pipeline_{pipeline}, adopt_{std::move(adopt)} {}

  /// Comes before the first deployment.
  [[nodiscard]] Result<> restore(const Opening& opening);
  /// Hosts what other engines have stored.
  [[nodiscard]] Result<> adopt(const Opening& opening);
  void deploy(std::vector<ProgramPointer> offered, Callback<> done);
  void choose(const std::string& saga, std::uint32_t version, Callback<> done);
  void retire(const std::string& saga, std::uint32_t version, Callback<> done);

  /// The migrations that are to go on after a restart, by saga.
  [[nodiscard]] const Orders& orders() const { return settings_.orders; }
  void storeOrder(const std::string& saga, std::optional<MigrationOrder> order, Callback<> done);
  /// Instances may be about to arrive on a version, so a count of them that is under way is void.
  void expectArrivals() { ++arrivals_; }

  /// Gives `unknown_saga` or `not_found` if there is none.
  [[nodiscard]] Result<const Program*> find(const std::string& saga, std::uint32_t version) const;

 private:
  struct Settings {
    Catalog::Standings standings;
    Orders orders;
  };
  using Edit = std::function<Result<>(Settings&)>;

  void change(std::vector<ProgramPointer> offered, Edit edit, Callback<> done, int attempt = 1);
  [[nodiscard]] Result<> mayRetire(const Program& program, const Settings& settings) const;
  [[nodiscard]] static std::string encode(Settings settings, const std::string& saga);

  Workspace& workspace_;
  Pipeline& pipeline_;
  Adopter adopt_;
  std::vector<ProgramPointer> restored_;
  Settings settings_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace skald
