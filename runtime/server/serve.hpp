#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/choreography/declaration.hpp"
#include "runtime/config/config.hpp"
#include "runtime/core/result.hpp"
#include "runtime/core/versions.hpp"

namespace skald {
class Engine;
}

namespace skald::server {

class Observatory;

struct ServeOptions {
  std::filesystem::path data = "skald-data";
  std::string listen = "127.0.0.1:7420";      // HOST:PORT; port 0 takes any free one
  std::vector<ProgramPointer> programs;       // hosted together with those that the data folder holds
  choreography::Declarations choreographies;  // likewise; they replace those of their names
  Config config;
  /// If set, it is asked a few times a second, on the engine's thread. False shuts the server down.
  std::function<bool(Engine&, Observatory&, const std::string& address)> keepServing;
};

/// Hosts the sagas behind the HTTP API until SIGINT or SIGTERM, then shuts down cleanly. Once it is ready it
/// prints one line to standard output, `Listening on http://127.0.0.1:7420`. Logs go to standard error.
///
/// The problems: `invalid_listen_address`, `cannot_listen`, `invalid_tls`, `data_in_use`, `invalid_store`,
/// `store_unavailable`, `invalid_config`, and those of `Engine::start`.
[[nodiscard]] Result<> serve(ServeOptions options);

}  // namespace skald::server
