#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "runtime/config/secret.hpp"
#include "runtime/engine/engine.hpp"
#include "runtime/host/monitor.hpp"

namespace boost::asio {
class io_context;
}

namespace skald {

[[nodiscard]] Instant systemTime();

/// An engine in the real world: on a durable store, with the system's clock and randomness, driven by an `io_context`.
/// One thread runs that context and makes all calls. The context must outlive the host, and has work while it lives.
class EngineHost {
 public:
  /// Opens the PostgreSQL database at the URL `store`, or else SQLite in `data`, with the problems of
  /// `openPostgresStore` or `openSqliteStore`. The caller then starts the engine.
  [[nodiscard]] static Result<std::unique_ptr<EngineHost>> open(boost::asio::io_context& context,
                                                                const std::filesystem::path& data,
                                                                const std::optional<Secret>& store = {});
  /// Finishes the commits that the store has taken and checkpoints. Callbacks that are still owed are dropped.
  virtual ~EngineHost() = default;

  [[nodiscard]] virtual Engine& engine() = 0;
  [[nodiscard]] virtual DurableStore& store() = 0;
  [[nodiscard]] virtual Monitor& monitor() = 0;

  /// Ends all polls and waits, and calls back once everything that the engine has taken is answered.
  virtual void drain(std::function<void()> done) = 0;
};

}  // namespace skald
