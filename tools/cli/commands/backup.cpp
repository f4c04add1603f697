#include <fmt/format.h>

#include <cstdint>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"
#include "tools/cli/support/files.hpp"

namespace skald::cli {

Exit backup(const BackupOptions& options) {
  NewPrivateFile file{options.file};
  Api api{options};
  const Json made = api.ask({.method = "POST", .target = "/v1/backups", .timeout = std::chrono::hours{12}}).body;
  const std::string path = "/v1/backups/" + client::escape(made["id"].text);
  std::uint64_t bytes = 0;
  const auto drop = [&] { api.ask({.method = "DELETE", .target = path}); };
  while (std::to_string(bytes) != made["bytes"].text) {
    const std::string piece = api.download(fmt::format("{}?offset={}", path, bytes));
    if (piece.empty()) throw Refused{{"not_skald", "the backup is not of the size that the server gave"}};
    try {
      file.append(piece);
    } catch (const Refused&) {
      drop();
      throw;
    }
    bytes += piece.size();
  }
  drop();
  file.finish();
  printDocument(options.json ? fmt::format(R"({{"file":{},"bytes":{}}})", jsonString(options.file), bytes)
                             : fmt::format("Wrote {}, {} bytes.", options.file, bytes));
  return Exit::Success;
}

}  // namespace skald::cli
