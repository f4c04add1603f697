#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/engine/observer.hpp"
#include "runtime/host/counters.hpp"

namespace spdlog {
class logger;
}

namespace skald {

/// Counts what an engine does, and logs to standard error what an operator should know. It logs no payloads, and
/// quotes and escapes all text that came from outside.
class Monitor final : public Observer {
 public:
  Monitor();

  [[nodiscard]] Counters& counters() { return counters_; }
  /// The listener is given each unit that has been stored.
  void watch(std::function<void(const Unit&)> listener) { listeners_.push_back(std::move(listener)); }
  void warn(std::string_view line);

  void committed(const Unit& unit) override;
  void breached(const Address& address, const effect::Breach& breach) override;
  void breakerChanged(const std::string& service, bool isOpen) override;
  void troubled(const Problem& problem) override;

 private:
  /// Keeps a flood of bad messages or store errors from becoming a flood of lines.
  [[nodiscard]] bool mayRepeat();

  std::shared_ptr<spdlog::logger> log_;
  Counters counters_;
  std::vector<std::function<void(const Unit&)>> listeners_;
  std::chrono::steady_clock::time_point secondBegan_;
  int linesThisSecond_ = 0;
};

}  // namespace skald
