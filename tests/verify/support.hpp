#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "tools/scenario/scenario.hpp"
#include "tools/verify/report/verify.hpp"

namespace skald::verify::testing {

inline std::string inSource(const std::string& path) {
  return (std::filesystem::path{SKALD_SOURCE_DIR} / path).string();
}

inline std::string textOf(const std::string& path) { return compiler::DiskReader{}.read(path).value(); }

/// Source that stands in for a file.
class Draft {
 public:
  Draft(const std::string& path, std::string text) {
    reader_.put(path, std::move(text));
    compilation_ = compiler::compile({path}, reader_);
    REQUIRE_MESSAGE(compilation_.ok(), compiler::renderText(compilation_.diagnostics, compilation_.sources, {}));
    for (const model::Saga& saga : compilation_.model.sagas) {
      if (compilation_.sources[saga.span.file].path() == path) sagas_.push_back(compilation_.model.sagas.idOf(saga));
    }
  }

  [[nodiscard]] Report search(const Options& options = {}) const {
    return verify(compilation_, sagas_, options, reader_).value();
  }

  /// Empty if the test passes.
  [[nodiscard]] std::string failureOf(const std::string& test) const {
    const scenario::Report report = scenario::runTests(compilation_, {.filter = test}).value();
    REQUIRE(report.tests.size() == 1);
    return report.tests.front().failure ? report.tests.front().failure->message : "";
  }

 private:
  compiler::DiskReader disk_;
  compiler::MemoryReader reader_{&disk_};
  compiler::Compilation compilation_;
  std::vector<model::SagaId> sagas_;
};

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace skald::verify::testing
