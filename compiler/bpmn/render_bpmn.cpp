#include "compiler/bpmn/render_bpmn.hpp"

#include "compiler/bpmn/layout.hpp"
#include "compiler/bpmn/translate.hpp"
#include "compiler/bpmn/xml.hpp"

namespace skald::compiler::bpmn {

Result<std::string> renderBpmn(const model::Model& model, const Sources& sources, std::span<const model::SagaId> sagas,
                               std::span<const model::Choreography* const> choreographies) {
  std::vector<Process> processes;
  try {
    for (const model::SagaId saga : sagas) processes.push_back(translateSaga(model, sources, model.sagas[saga]));
    for (const model::Choreography* one : choreographies) processes.push_back(translateChoreography(model, *one));
  } catch (const Refused& refusal) {
    return refusal.problem;
  }
  layOut(processes);
  return writeXml(processes);
}

}  // namespace skald::compiler::bpmn
