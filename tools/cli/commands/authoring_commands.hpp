#pragma once

#include <string>
#include <vector>

#include "tools/cli/commands/commands.hpp"

namespace skald::cli {

struct FormatOptions {
  std::vector<std::string> paths;  ///< `-` is standard input.
  bool check = false;
};
Exit formatFiles(const FormatOptions& options);

struct NewOptions {
  std::string folder;
  std::string saga;  ///< Empty to name it after the folder.
};
Exit newProject(const NewOptions& options);

struct CompletionOptions {
  std::string shell;
};
Exit completion(const CompletionOptions& options);

}  // namespace skald::cli
