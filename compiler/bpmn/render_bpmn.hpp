#pragma once

#include <span>
#include <string>

#include "compiler/model/model.hpp"
#include "runtime/core/result.hpp"

namespace skald::compiler::bpmn {

/// One BPMN 2.0 document with a pool for each saga and choreography, laid out. The model must be free of errors.
/// A problem means that one of them is too large to draw.
[[nodiscard]] Result<std::string> renderBpmn(const model::Model& model, const Sources& sources,
                                             std::span<const model::SagaId> sagas,
                                             std::span<const model::Choreography* const> choreographies);

}  // namespace skald::compiler::bpmn
