#include "tools/cli/commands/commands.hpp"
#include "tools/lsp/server/server.hpp"

namespace skald::cli {

Exit serveLanguage(const LanguageServerOptions& /*options*/) { return exitOf(lsp::serve(SKALD_VERSION)); }

}  // namespace skald::cli
