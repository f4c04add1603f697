#include <fstream>

#include "compiler/lower/lower.hpp"
#include "tests/compiler/support.hpp"
#include "tests/support/temporary_folder.hpp"

namespace skald::compiler::testing {
namespace {

Compilation compileFiles(const std::map<std::string, std::string>& files, const std::string& path) {
  MemoryReader reader;
  for (const auto& [name, text] : files) reader.put(name, text);
  return compile({path}, reader);
}

const std::string pingSaga =
    "event Ping { id: int }  saga Once { key id: int  start on Ping { goto Done }  success Done }";

}  // namespace

TEST_CASE("a file that two imports share is loaded once") {
  const Compilation compilation =
      compileFiles({{"shop/main.saga", R"(import "a.saga" import "deep/b.saga" const c = a == b)"},
                    {"shop/a.saga", R"(import "../base.saga" const a = Line { })"},
                    {"shop/deep/b.saga", R"(import "../../base.saga" const b = Line { })"},
                    {"base.saga", "type Line { } " + pingSaga}},
                   "shop/main.saga");
  CHECK(rendered(compilation) == "");
  CHECK(compilation.model.sagas.size() == 1);
  CHECK(compilation.model.files.back().sagas.size() == 1);
  CHECK(std::ranges::count(compilation.model.files, true, &model::File::requested) == 1);
}

TEST_CASE("an import cycle is one error that lists its steps") {
  const Compilation compilation = compileFiles(
      {{"a.saga", R"(import "b.saga" const a = 1)"}, {"b.saga", R"(import "a.saga" const b = a)"}}, "a.saga");
  REQUIRE(codesOf(compilation) == "E0109");
  CHECK(compilation.diagnostics[0].path.size() == 2);
}

TEST_CASE("a broken or absent import adds no errors to its importer") {
  CHECK(codesOf(compileFiles({{"a.saga", R"(import "b.saga" const a = b)"}}, "a.saga")) == "E0101");
  CHECK(codesOf(compileFiles({{"a.saga", R"(import "b.saga" const a = b)"}, {"b.saga", "const b ="}}, "a.saga")) ==
        "E0104");
  CHECK(codesOf(compileText("import std.tmie const a = time.weekday(1)")) == "E0201");
}

TEST_CASE("a file's own name hides an imported one, and imports that differ are ambiguous") {
  std::map<std::string, std::string> files{{"a.saga", "const n = 1"}, {"b.saga", "const n = 2"}};
  files["main.saga"] = R"(import "a.saga" import "b.saga" const n = "own" const m: string = n)";
  CHECK(codesOf(compileFiles(files, "main.saga")) == "");
  files["main.saga"] = R"(import "a.saga" import "b.saga" const m = n)";
  CHECK(codesOf(compileFiles(files, "main.saga")) == "E0202");
  files["b.saga"] = "const n = 1 // alike";
  CHECK(codesOf(compileFiles(files, "main.saga")) == "");
}

TEST_CASE("the files of a folder are separate scopes") {
  CHECK(codesOf(compileFiles({{"f/a.saga", "const n = 1"}, {"f/b.saga", "const n = 2"}}, "f")) == "");
  CHECK(codesOf(compileFiles({{"f/a.saga", "const n = 1"}, {"f/b.saga", "const m = n"}}, "f")) == "E0201");
}

TEST_CASE("separate files may declare one version of a saga, but can be hosted together only if they agree") {
  std::string other{pingSaga};
  other.insert(other.find('{') + 1, " extra: int?, ");
  CHECK(lower(compileFiles({{"f/a.saga", pingSaga}, {"f/b.saga", pingSaga}}, "f")).value().size() == 1);
  CHECK(lower(compileFiles({{"f/a.saga", pingSaga}, {"f/b.saga", other}}, "f")).problem().code == "invalid_program");
}

TEST_CASE("the standard library's own folder checks clean") {
  CHECK(codesOf(compile({SKALD_SOURCE_DIR "/stdlib"})) == "");
}

TEST_CASE("a folder on disk is searched deeply, and unsaved text hides a saved file") {
  const skald::testing::TemporaryFolder folder;
  CHECK(codesOf(compile({folder.path()})) == "E0101");
  for (const char* inner : {"inner", ".hidden"}) {
    std::filesystem::create_directory(folder.path() / inner);
    std::ofstream{folder.path() / inner / "a.SAGA"} << "const a = b";
  }
  std::ofstream{folder.path() / "notes.txt"} << "not a saga";
  CHECK(codesOf(compile({folder.path(), folder.path() / "inner/../inner/a.SAGA"})) == "E0201");
  const DiskReader disk;
  MemoryReader editor{&disk};
  editor.put(folder.path() / "inner/a.SAGA", "const a = 1");
  CHECK(codesOf(compile({folder.path()}, editor)) == "");
}

}  // namespace skald::compiler::testing
