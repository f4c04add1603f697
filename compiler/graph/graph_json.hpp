#pragma once

#include <string>

#include "compiler/model/model.hpp"

namespace skald::compiler::graph {

/// A saga's diagram as `{"nodes": [...], "edges": [...]}`, for a viewer that does its own layout.
[[nodiscard]] std::string graphJson(const model::Model& model, const Sources& sources, model::SagaId saga);

}  // namespace skald::compiler::graph
