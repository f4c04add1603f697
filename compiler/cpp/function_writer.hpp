#pragma once

#include <string>

#include "compiler/cpp/saga_names.hpp"

namespace skald::compiler::cpp {

struct WrittenFunction {
  std::string declaration;
  std::string definition;
};

/// One routine as a typed C++ function. One that other functions invoke begins by spending what that costs.
/// Throws `LeftToVm`.
[[nodiscard]] WrittenFunction writeFunction(SagaNames& saga, FunctionId function, bool isInvoked);

}  // namespace skald::compiler::cpp
