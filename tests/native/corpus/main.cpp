// Usage: native_corpus FOLDER FILE.saga...
// Writes random programs into the folder, and the C++ of those and of the files as corpus.cpp.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "compiler/cpp/programs_writer.hpp"
#include "compiler/cpp/spelling.hpp"
#include "compiler/diagnostics/render.hpp"
#include "compiler/lower/lower.hpp"
#include "tests/native/corpus/random_program.hpp"

namespace skald::testing {
namespace {

constexpr std::uint64_t randomPrograms = 24;

std::string writeCorpus(const std::string& function, const std::vector<std::string>& paths) {
  std::string code;
  std::string rows;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const compiler::Compilation compilation = compiler::compile({paths[index]});
    if (!compilation.ok()) throw std::runtime_error{compiler::renderText(compilation.diagnostics, compilation.sources)};
    const std::string space = function + std::to_string(index);
    code += compiler::cpp::writePrograms(compilation, compiler::lower(compilation).value(), space);
    rows += fmt::format("{{{}, native::{}::programs}},\n", compiler::cpp::stringLiteral(paths[index]), space);
  }
  return fmt::format("{}\nauto skald::testing::{}() -> std::vector<NativeFile> {{ return {{\n{}}}; }}\n", code,
                     function, rows);
}

}  // namespace
}  // namespace skald::testing

int main(int count, char** arguments) try {
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  std::vector<std::string> random;
  for (std::uint64_t seed = 1; seed <= skald::testing::randomPrograms; ++seed) {
    std::ofstream{random.emplace_back(folder / fmt::format("seed{}.saga", seed))}
        << skald::testing::randomProgram(seed);
  }
  const std::string code = skald::testing::writeCorpus("writtenFiles", {arguments + 2, arguments + count}) +
                           skald::testing::writeCorpus("randomFiles", random);
  std::ofstream{folder / "corpus.cpp"} << "#include \"runtime/native/handlers.hpp\"\n"
                                       << "#include \"tests/native/corpus.hpp\"\n"
                                       << code;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
