#include "compiler/semantic/check.hpp"

#include "compiler/semantic/choreographies.hpp"
#include "compiler/semantic/sagas.hpp"
#include "compiler/semantic/tests.hpp"

namespace skald::compiler::semantic {
namespace {

class UnitChecker {
 public:
  explicit UnitChecker(Workspace& workspace) : workspace_{workspace}, declarations_{workspace} {}

  void check(const Unit& unit) {
    model::Model& model = workspace_.model;
    workspace_.mute(unit.damaged);
    declarations_.enter(unit);
    if (unit.library == preludeLibrary) model.fault = *declarations_.message({"Fault"});
    for (const ast::Saga& saga : unit.syntax.sagas) sagasByFile_[unit.file].push_back(addSaga(saga));
    model::File file{.source = unit.file, .requested = unit.requested};
    for (const FileId visible : declarations_.visibleFiles()) {
      std::ranges::copy(sagasByFile_[visible], std::back_inserter(file.sagas));
    }
    std::ranges::sort(file.sagas);
    model.files.push_back(std::move(file));
    checkChoreographies(workspace_, declarations_, unit.syntax.choreographies);
    checkTests(workspace_, declarations_, unit.syntax.tests);
  }

 private:
  model::SagaId addSaga(const ast::Saga& syntax) {
    const auto [first, isNew] = versions_.try_emplace({syntax.name.text, syntax.version}, syntax.name.span);
    if (!isNew) {
      workspace_
          .duplicate({fmt::format("{} version {}", syntax.name.text, syntax.version), syntax.name.span}, first->second)
          .help = "give one of them another name or a higher `version`";
    }
    declarations_.beginSaga(syntax);
    const model::SagaId id = workspace_.model.sagas.add(checkSaga(workspace_, declarations_, syntax));
    declarations_.endSaga(id);
    return id;
  }

  Workspace& workspace_;
  Declarations declarations_;
  std::map<FileId, std::vector<model::SagaId>> sagasByFile_;
  std::map<std::pair<std::string, std::uint32_t>, Span> versions_;
};

}  // namespace

model::Model check(const std::vector<Unit>& units, const Sources& sources, Diagnostics& diagnostics) {
  model::Model model;
  Workspace workspace{model, sources, diagnostics};
  UnitChecker checker{workspace};
  for (const Unit& unit : units) checker.check(unit);
  return model;
}

}  // namespace skald::compiler::semantic
