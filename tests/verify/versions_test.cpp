#include "tests/verify/support.hpp"

namespace skald::verify::testing {
namespace {

/// The reports on a folder with version 1 and a changed version 2, which does not import it.
Report searchWith(const std::string& removed, const std::string& added) {
  const std::string path = inSource("tests/verify/versions/new.saga");
  std::string text = textOf(path);
  text.replace(text.find(removed), removed.size(), added);
  const compiler::DiskReader disk;
  compiler::MemoryReader reader{&disk};
  reader.put(path, text);
  const compiler::Compilation compilation =
      compiler::compile({path, inSource("tests/verify/versions/old.saga")}, reader);
  REQUIRE_MESSAGE(compilation.ok(), compiler::renderText(compilation.diagnostics, compilation.sources, {}));
  return verify(compilation, {model::SagaId{0}}, {}, reader).value();
}

TEST_CASE("a sound migration is clean from every point") {
  const Report report = searchWith("", "");
  INFO(renderText(report));
  REQUIRE(report.sagas.size() == 2);
  CHECK(report.isClean());
  CHECK(report.sagas[1].migratedFrom == "Order version 1");
  CHECK(report.sagas[1].states > report.sagas[0].states);
}

TEST_CASE("a migration that is wrong at one point only is found there") {
  struct Mistake {
    const char* removed;
    const char* added;
    const char* shown;
  };
  for (const Mistake& mistake : {Mistake{"3 - old.tries", "2 - old.tries", "the migration fails"},
                                 Mistake{"Charging -> Paying", "Charging -> enter Packing", "nothing is packed unpaid"},
                                 Mistake{"Charging -> Paying", "", "Charging"}}) {
    const Report report = searchWith(mistake.removed, mistake.added);
    INFO(renderText(report));
    REQUIRE(report.sagas.size() == 2);
    CHECK(report.sagas[0].verdict == Verdict::Clean);
    REQUIRE(report.sagas[1].verdict == Verdict::Violated);
    const Violation& found = *report.sagas[1].violation;
    CHECK(contains(found.message, mistake.shown));
    CHECK(found.test.starts_with("import \"old.saga\""));
    CHECK(Draft{inSource("tests/verify/versions/new.saga"),
                textOf(inSource("tests/verify/versions/new.saga")) + found.test}
              .failureOf(found.testName) == "");
  }
}

}  // namespace
}  // namespace skald::verify::testing
