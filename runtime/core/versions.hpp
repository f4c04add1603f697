#pragma once

#include <memory>
#include <vector>

#include "runtime/core/program.hpp"

namespace skald {

using ProgramPointer = std::shared_ptr<const Program>;

/// The stored versions of one saga, lowest first. Never empty.
struct Versions {
  std::vector<ProgramPointer> programs;

  /// The version that new instances take.
  [[nodiscard]] const Program& current() const { return *programs.back(); }
  [[nodiscard]] const Program* find(std::uint32_t version) const {
    for (const ProgramPointer& program : programs) {
      if (program->version == version) return program.get();
    }
    return nullptr;
  }
};

}  // namespace skald
