#pragma once

#include <vector>

#include "compiler/lower/inspect.hpp"

namespace skald::compiler {

/// How the arguments of an undo are split between the time of its call and the time at which it is sent.
struct UndoPlan {
  /// Computed when the call is made. Building the undo reads the stored value in place of each.
  std::vector<model::ExprId> captures;
  bool capturesNow = false;  ///< As one more, last capture.
  bool readsResult = false;
  /// When `result` is not simply the one success reply: for each of `returns`, where it has the fields of `result`.
  std::vector<std::vector<std::uint32_t>> resultFields;

  /// No capture is stored as `none`, one as itself, and more as a record.
  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(captures.size()) + (capturesNow ? 1 : 0);
  }
};

[[nodiscard]] UndoPlan planUndo(const model::Model& model, Inspector& inspector, const model::CallSite& site);

}  // namespace skald::compiler
