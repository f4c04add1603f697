#pragma once

#include <span>
#include <string>

#include "compiler/model/model.hpp"

namespace skald::compiler::graph {

enum class Format : std::uint8_t { Mermaid, Dot };

/// One diagram that holds all of `sagas` and `choreographies`. The model must be free of errors.
[[nodiscard]] std::string renderGraph(const model::Model& model, const Sources& sources,
                                      std::span<const model::SagaId> sagas, Format format,
                                      std::span<const model::Choreography* const> choreographies = {});

}  // namespace skald::compiler::graph
