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
    workspace_.echoes.enter(unit);
    declarations_.enter(unit);
    if (workspace_.names != nullptr) workspace_.names->visible[unit.file] = declarations_.visibleFiles();
    if (unit.library == preludeLibrary) model.fault = *declarations_.message({"Fault"});
    for (const ast::Saga& saga : unit.syntax.sagas) sagasByFile_[unit.file].push_back(addSaga(saga));
    model::File file{.source = unit.file, .requested = unit.requested};
    for (const FileId visible : declarations_.visibleFiles()) {
      std::ranges::copy(sagasByFile_[visible], std::back_inserter(file.sagas));
    }
    std::ranges::sort(file.sagas);
    refuseRepeatedVersions(file.sagas);
    model.files.push_back(std::move(file));
    checkChoreographies(workspace_, declarations_, unit.syntax.choreographies);
    checkTests(workspace_, declarations_, unit.syntax.tests);
  }

 private:
  model::SagaId addSaga(const ast::Saga& syntax) {
    declarations_.beginSaga(syntax);
    const model::SagaId id = workspace_.model.sagas.add(checkSaga(workspace_, declarations_, syntax));
    declarations_.endSaga(id);
    return id;
  }

  /// Files that do not import each other may each have their own; only hosting them together is refused.
  void refuseRepeatedVersions(const std::vector<model::SagaId>& sagas) {
    std::map<std::pair<std::string, std::uint32_t>, Span> versions;
    for (const model::SagaId id : sagas) {
      const model::Saga& saga = workspace_.model.sagas[id];
      const auto [first, isNew] = versions.try_emplace({saga.name, saga.version}, saga.span);
      if (isNew) continue;
      workspace_.duplicate({fmt::format("{} version {}", saga.name, saga.version), saga.span}, first->second).help =
          "give one of them another name or a higher `version`";
    }
  }

  Workspace& workspace_;
  Declarations declarations_;
  std::map<FileId, std::vector<model::SagaId>> sagasByFile_;
};

}  // namespace

model::Model check(const std::vector<Unit>& units, const Sources& sources, Diagnostics& diagnostics, NameIndex* names) {
  model::Model model;
  Workspace workspace{model, sources, diagnostics};
  workspace.names = names;
  UnitChecker checker{workspace};
  for (const Unit& unit : units) checker.check(unit);
  return model;
}

}  // namespace skald::compiler::semantic
