#pragma once

#include "compiler/table/transition_table.hpp"
#include "tests/compiler/support.hpp"

namespace skald::compiler::testing {

inline const std::string documentsFolder = SKALD_SOURCE_DIR "/tests/flow/documents/";

/// A file of `documents/` with the tables of its sagas.
struct Documented {
  explicit Documented(const std::string& name) : compilation{compile({documentsFolder + name + ".saga"})} {
    REQUIRE_MESSAGE(compilation.diagnostics.empty(), rendered(compilation));
    for (const model::Saga& saga : compilation.model.sagas) {
      sagas.push_back(compilation.model.sagas.idOf(saga));
      tables.push_back(table::buildTable(compilation.model, compilation.sources, sagas.back()));
    }
  }

  Compilation compilation;
  std::vector<model::SagaId> sagas;
  std::vector<table::TransitionTable> tables;
};

}  // namespace skald::compiler::testing
