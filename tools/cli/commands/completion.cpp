#include <fmt/format.h>

#include "tools/cli/commands/authoring_commands.hpp"
#include "tools/cli/support/embedded.hpp"

namespace skald::cli {

Exit completion(const CompletionOptions& options) {
  fmt::print("{}", embeddedText(completionScripts(), options.shell));
  return Exit::Success;
}

}  // namespace skald::cli
