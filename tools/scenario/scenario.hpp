#pragma once

#include <functional>
#include <memory>
#include <string>

#include "compiler/compile.hpp"
#include "tools/scenario/report.hpp"

namespace skald {
class Store;
struct Program;
}  // namespace skald

namespace skald::scenario {

/// An empty store for one test, and how to wait for its next callback.
struct TestStore {
  std::shared_ptr<Store> store;
  std::function<void()> await;
};

struct Options {
  std::string filter;  ///< Only tests whose name contains it, in any letter case.
  bool coverage = false;
  /// Takes the programs through the bytecode file format, and restarts the engine after every line.
  bool restartAlways = false;
  /// In place of the memory store. Not together with `coverage`.
  std::function<TestStore()> makeStore;
  /// May replace each program with one that behaves alike, such as its generated C++.
  std::function<void(Program&)> substitute;
};

/// Runs the tests of the files that the user named, in a compilation that is `ok()`.
[[nodiscard]] Result<Report> runTests(const compiler::Compilation& compilation, const Options& options = {});

}  // namespace skald::scenario
