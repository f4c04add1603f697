#pragma once

#include <optional>

#include "compiler/model/model.hpp"
#include "runtime/core/result.hpp"

namespace skald::compiler::model {

/// Computes an expression that reads only constants, functions and, if it is given, `now`. The problem's code is
/// `not_constant` when it reads anything else.
[[nodiscard]] Result<Value> evaluate(const Model& model, ExprId expr, const std::optional<Value>& now = {});

/// The same without `now`, for one of many constants that together may take as long as one. `effort` counts for all.
[[nodiscard]] Result<Value> evaluateSharing(const Model& model, ExprId expr, std::size_t& effort);

}  // namespace skald::compiler::model
