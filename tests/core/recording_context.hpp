#pragma once

#include <map>
#include <string>

#include "runtime/core/context.hpp"

namespace skald::testing {

/// Holds data, and writes down what the code asks for.
class RecordingContext : public Context {
 public:
  const Value& slot(SlotId slot) override { return data[slot]; }
  Value& editSlot(SlotId slot) override { return data[slot]; }
  void publish(MessageId event, const Value& /*data*/) override { note("publish", event.index); }
  void call(SiteId site, Value /*data*/, Value /*captures*/, const Value& /*limit*/) override {
    note("call", site.index);
  }
  void goTo(StateId state, const Value& /*reason*/, std::uint32_t /*jump*/) override { note("goto", state.index); }
  void compensate(RollbackId rollback, const Value& /*reason*/) override { note("compensate", rollback.index); }

  /// Makes an endless loop end soon.
  void leaveIterations(std::uint64_t count) { spend(limits::iterationsPerStep - count); }

  std::map<SlotId, Value> data;
  std::string intents;

 private:
  void note(const std::string& intent, std::uint32_t index) { intents += intent + " " + std::to_string(index) + ";"; }
};

}  // namespace skald::testing
