#pragma once

#include <list>
#include <vector>

#include "runtime/sim/simulation.hpp"
#include "tools/scenario/pattern.hpp"

namespace skald::scenario {

/// The messages between sagas that a test keeps from arriving.
class Transit {
 public:
  explicit Transit(Simulation& simulation) : simulation_{simulation} {}
  Transit(const Transit&) = delete;
  Transit& operator=(const Transit&) = delete;
  ~Transit() { simulation_.holdBack({}); }

  /// Lets `passing` messages that fit through, and holds the next. With `reply`, those are answers to what fits.
  void hold(MessagePattern pattern, bool reply, std::uint32_t passing);
  /// Delivers all that is held and has not been withdrawn. False if nothing was held.
  bool release();
  [[nodiscard]] const std::vector<MessagePointer>& held() const { return held_; }

 private:
  struct Trap {
    MessagePattern pattern;
    bool reply = false;
    std::uint32_t passing = 0;
  };

  bool catches(const Message& message);
  [[nodiscard]] bool fits(const Trap& trap, const Message& message) const;

  Simulation& simulation_;
  std::list<Trap> traps_;
  std::vector<MessagePointer> held_;
  std::vector<MessagePointer> releasing_;
};

}  // namespace skald::scenario
