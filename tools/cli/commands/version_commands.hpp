#pragma once

#include <cstdint>

#include "tools/cli/commands/commands.hpp"

// Commands that compare, deploy and migrate between versions.
namespace skald::cli {

struct DiffOptions {
  std::string older;
  std::string newer;
  std::string saga;
  bool json = false;
};
Exit diff(const DiffOptions& options);

struct DeployOptions : ClientOptions {
  std::vector<std::string> paths;
};
Exit deploy(const DeployOptions& options);

struct VersionOptions : ClientOptions {
  std::string saga;
  std::uint32_t version = 0;
};
Exit listVersions(const VersionOptions& options);
Exit activate(const VersionOptions& options);
Exit retire(const VersionOptions& options);

struct MigrateOptions : ClientOptions, InstanceSelection {
  std::uint32_t to = 0;
  std::string key;
  bool dryRun = false;
};
Exit migrate(const MigrateOptions& options);

}  // namespace skald::cli
