#pragma once

#include <set>
#include <vector>

#include "compiler/model/model.hpp"

namespace skald::compiler {

/// What a program keeps of the flow check, so that a migration can be checked with no source. The members are those of
/// `Situation` and `Migration`.
struct FlowFindings {
  struct Leaf {
    bool waits = false;
    std::vector<model::SlotId> unassigned;
    // A command may be listed more than once.
    std::vector<model::MessageId> awaits;
    std::vector<model::MessageId> undoes;
    std::vector<model::MessageId> owes;
    std::vector<std::vector<model::SlotId>> needs;
  };
  struct Block {
    std::set<model::SlotId> assigns;
    std::set<model::SlotId> needs;
  };

  std::vector<Leaf> states;
  std::vector<Block> migrations;
};

/// The saga must have passed the flow check.
[[nodiscard]] FlowFindings findSituations(const model::Model& model, const model::Saga& saga);

}  // namespace skald::compiler
