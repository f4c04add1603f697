#pragma once

#include <span>

#include "compiler/model/model.hpp"
#include "tools/verify/search/usage.hpp"

namespace skald::verify {

/// How these sagas use their values, with the data that the compilation's tests give them.
[[nodiscard]] Usage usageOf(const compiler::model::Model& model, std::span<const compiler::model::Saga* const> sagas);

}  // namespace skald::verify
