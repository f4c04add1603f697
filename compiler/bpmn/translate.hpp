#pragma once

#include "compiler/bpmn/process.hpp"
#include "compiler/model/model.hpp"

// Both throw `Refused` past `maxElements`, and leave the layout undone.
namespace skald::compiler::bpmn {

[[nodiscard]] Process translateSaga(const model::Model& model, const Sources& sources, const model::Saga& saga);
[[nodiscard]] Process translateChoreography(const model::Model& model, const model::Choreography& choreography);

}  // namespace skald::compiler::bpmn
