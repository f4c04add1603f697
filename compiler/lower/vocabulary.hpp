#pragma once

#include <vector>

#include "compiler/lower/shapes.hpp"

namespace skald::compiler {

/// Every record, enum and message that a compilation declares, used or not, for other languages to mirror.
struct Vocabulary {
  /// Those of the files that the user named come first, so that they keep their names where two are alike.
  std::vector<model::RecordId> records;
  std::vector<model::EnumId> enums;
  Program program;  ///< With their types and no saga.
  Shapes shapes;
};

[[nodiscard]] Vocabulary vocabularyOf(const Compilation& compilation);

}  // namespace skald::compiler
