// Runs the `test` blocks of every saga file in the project.

#include <algorithm>

#include "tests/scenario/support.hpp"
#include "tests/store/stores.hpp"
#include "tools/scenario/scenario.hpp"

namespace skald::testing {
namespace {

namespace model = compiler::model;

/// Each is compiled alone. The files in `reports` fail on purpose.
std::vector<compiler::Compilation> compileAll() {
  std::vector<std::filesystem::path> folders{sourceFolder / "tests/scenario", sourceFolder / "samples",
                                             sourceFolder / "stdlib/tests"};
  if (const auto examples = sourceFolder / "../shared/examples"; std::filesystem::exists(examples)) {
    folders.push_back(examples);
  } else {
    MESSAGE("skipping ../shared/examples, which is not there");
  }
  std::vector<compiler::Compilation> compilations;
  for (const std::filesystem::path& folder : folders) {
    for (const std::string& path : compiler::DiskReader{}.expand(folder).value()) {
      if (std::filesystem::path{path}.parent_path().filename() == "reports") continue;
      compiler::Compilation compilation = compiler::compile({path});
      CHECK_MESSAGE(compilation.ok(), compiler::renderText(compilation.diagnostics, compilation.sources));
      if (compilation.ok()) compilations.push_back(std::move(compilation));
    }
  }
  return compilations;
}

const std::vector<compiler::Compilation>& everyFile() {
  static const std::vector<compiler::Compilation> compilations = compileAll();
  return compilations;
}

void checkEveryFile(const scenario::Options& options) {
  std::size_t tests = 0;
  for (const compiler::Compilation& compilation : everyFile()) {
    const scenario::Report report = scenario::runTests(compilation, options).value();
    CHECK_MESSAGE(report.passed(), scenario::renderText(report));
    tests += report.tests.size();
  }
  CHECK(tests > 150);
}

/// Another value of the same kind, where that is easy.
std::optional<Value> otherThan(const Value& value) {
  if (value.kind() == Kind::Bool) return Value::boolean(!value.asBool());
  if (value.kind() == Kind::Int) return Value::integer(value.asInt() ^ (std::int64_t{1} << 40U));
  if (value.kind() == Kind::Decimal) return Value::decimal(value.asDecimal() + Decimal{1, 7});
  if (value.kind() == Kind::String) return Value::string(std::string{value.asText()} + " ");
  return std::nullopt;
}

bool changeField(model::Model& model, std::vector<model::FieldValue>& fields) {
  for (model::FieldValue& field : fields) {
    model::Expr changed = model.exprs[field.value];
    auto* literal = std::get_if<model::Literal>(&changed.node);
    if (literal == nullptr || !otherThan(literal->value)) continue;
    literal->value = *otherThan(literal->value);
    field.value = model.exprs.add(changed);
    return true;
  }
  return false;
}

/// Makes an `expect` line say something else.
bool falsify(model::Model& model, model::TestStep& step) {
  if (auto* line = std::get_if<model::ExpectMessages>(&step.node)) {
    if (line->count == 0 || !changeField(model, line->pattern.fields)) line->count = line->count == 0 ? 1 : 0;
  } else if (auto* instance = std::get_if<model::ExpectInstance>(&step.node)) {
    if (changeField(model, instance->data)) return true;
    const bool paused = instance->status == model::ExpectedStatus::Paused;
    instance->status = paused ? model::ExpectedStatus::Running : model::ExpectedStatus::Paused;
  } else if (auto* last = std::get_if<model::ExpectOutcome>(&step.node)) {
    const bool applied = last->outcome == model::ExpectedOutcome::Applied;
    last->outcome = applied ? model::ExpectedOutcome::Ignored : model::ExpectedOutcome::Applied;
  } else {
    return false;
  }
  return true;
}

}  // namespace

TEST_CASE("every file passes, and its states refuse what their table calls illegal") {
  checkEveryFile({.coverage = true});
}

TEST_CASE("every file passes from bytecode files, with a restart after each line") {
  checkEveryFile({.restartAlways = true});
}

TEST_CASE("every file passes on SQLite, with a restart after each line") {
  checkEveryFile({.restartAlways = true, .makeStore = [] {
                    const auto driver = std::make_shared<OnSqlite>();
                    return scenario::TestStore{{driver, &driver->store()}, [driver] { driver->advance(); }};
                  }});
}

TEST_CASE("every expectation fails its test when it is changed") {
  std::size_t changes = 0;
  for (compiler::Compilation compilation : everyFile()) {
    std::vector<std::uint32_t> lines;
    for (const model::Test& test : std::exchange(compilation.model.tests, {})) {
      if (!std::ranges::find(compilation.model.files, test.span.file, &model::File::source)->requested) continue;
      for (std::size_t index = 0; index < test.steps.size(); ++index) {
        model::Test changed = test;
        if (!falsify(compilation.model, changed.steps[index])) continue;
        lines.push_back(compilation.sources[test.span.file].lineOf(test.steps[index].span.begin));
        compilation.model.tests.push_back(std::move(changed));
      }
    }
    const scenario::Report report = scenario::runTests(compilation).value();
    REQUIRE(report.tests.size() == lines.size());
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const scenario::TestResult& test = report.tests[index];
      INFO(test.location.file, ":", lines[index]);
      CHECK((test.failure ? test.failure->location.line : 0) == lines[index]);
    }
    changes += lines.size();
  }
  CHECK(changes > 500);
}

}  // namespace skald::testing
