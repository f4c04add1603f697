#pragma once

#include <optional>

#include "compiler/model/model.hpp"
#include "runtime/core/result.hpp"

namespace skald::compiler::model {

/// Computes an expression that reads only constants, functions and, if it is given, `now`. The problem's code is
/// `not_constant` when it reads anything else.
[[nodiscard]] Result<Value> evaluate(const Model& model, ExprId expr, const std::optional<Value>& now = {});

}  // namespace skald::compiler::model
