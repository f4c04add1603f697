#pragma once

#include <memory>

#include "runtime/core/program.hpp"

namespace skald::bench {

/// A generated saga, as C++ or on the VM. Its header must come before this one.
template <class Saga>
std::shared_ptr<const Program> programOf(bool native) {
  auto program = std::make_shared<Program>(*detail::SagaTraits<Saga>::programs().front());
  for (Function& function : program->functions) function.native = native ? function.native : nullptr;
  return program;
}

}  // namespace skald::bench
