#pragma once

#include <filesystem>
#include <optional>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/instance_finder.hpp"

namespace skald::sqlite {

/// Loads instances on a read-only connection of its own, so that a load never waits for a commit.
class InstanceLoader {
 public:
  InstanceLoader(const std::filesystem::path& file, Recent recent);

  [[nodiscard]] Loaded load(const LoadRequest& request);

 private:
  [[nodiscard]] Loaded read(const LoadRequest& request);
  [[nodiscard]] std::optional<StoredInstance> withParts(std::optional<InstanceEntry> entry);

  const NewAddresses& newAddresses_;
  Database database_;
  InstanceFinder finder_;
  Statement partsOf_, holders_;
  std::uint64_t lastSerial_;
};

}  // namespace skald::sqlite
