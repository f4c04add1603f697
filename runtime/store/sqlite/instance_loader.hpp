#pragma once

#include <filesystem>
#include <optional>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/address_index.hpp"
#include "runtime/store/sqlite/database.hpp"

namespace skald::sqlite {

/// Loads instances on a read-only connection of its own, so that a load never waits for a commit.
class InstanceLoader {
 public:
  InstanceLoader(const std::filesystem::path& file, const NewAddresses& newAddresses);

  [[nodiscard]] Loaded load(const LoadRequest& request);

 private:
  [[nodiscard]] Loaded read(const LoadRequest& request, const std::vector<std::uint64_t>& hints);
  [[nodiscard]] std::optional<StoredInstance> withParts(Rows rows);

  const NewAddresses& newAddresses_;
  Database database_;
  Transactions transactions_;
  Statement byAddress_, bySerial_, partsOf_, holders_, highestSerial_;
  std::uint64_t lastSerial_ = 0;
};

}  // namespace skald::sqlite
