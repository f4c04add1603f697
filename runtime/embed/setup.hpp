#pragma once

#include <filesystem>
#include <map>

#include "runtime/embed/service.hpp"

namespace skald::embed {

/// What a host is given before it starts.
struct Setup {
  std::vector<std::string> remoteServices;
  std::size_t concurrency = 0;
  std::map<std::string, ServiceLimits> limits;
  std::vector<ProgramPointer> programs;
  CommandHandlers handlers;
};

/// Refuses a command that the sagas send and that neither a handler, a hosted saga nor a remote service takes, and a
/// handler that could never get its command.
[[nodiscard]] Result<> checkServed(const Setup& setup);

/// The handlers of each service that has one, among all the sagas that the engine hosts.
[[nodiscard]] std::map<std::string, CommandHandlers> handlersByService(const CommandHandlers& handlers,
                                                                       const Catalog& catalog);

[[nodiscard]] Result<std::vector<ProgramPointer>> readBytecode(const std::filesystem::path& path);

}  // namespace skald::embed
