#include <fmt/format.h>

#include <filesystem>

#include "compiler/cpp/generate.hpp"
#include "compiler/cpp/spelling.hpp"
#include "compiler/schema/json_schema.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/programs.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

struct CompiledFile {
  std::string path;
  std::string bytes;
  std::string summary;
};

CompiledFile compileToBytecode(const compiler::Compilation& compilation, const std::string& output) {
  const Deployable all = deployableOf(compilation);
  return {output, encodeBytecode(all), countWorkflows(all.programs.size(), all.choreographies.size())};
}

std::vector<CompiledFile> compileToCpp(const compiler::Compilation& compilation, const CompileOptions& options) {
  const std::filesystem::path input = std::filesystem::weakly_canonical(options.paths.front());
  const std::filesystem::path given = std::filesystem::path{options.paths.front()}.filename();
  const std::filesystem::path name = std::filesystem::is_directory(input) ? input.filename() : given;
  const std::filesystem::path output = options.output;
  const bool namesHeader = output.extension() == ".hpp" || output.extension() == ".h";
  const bool namesSource = output.extension() == ".cpp" || output.extension() == ".cc";
  const std::string base = namesHeader || namesSource ? output.parent_path() / output.stem() : output / name;
  const std::filesystem::path header = namesHeader ? options.output : base + ".hpp";
  const std::string space = options.space.empty() ? compiler::cpp::namespaceFor(name.stem().string()) : options.space;

  compiler::cpp::Files files = compiler::cpp::generate(compilation, {space, header.filename()}).value();
  if (std::error_code error;
      !namesHeader && !namesSource && !std::filesystem::create_directories(output, error) && error) {
    throw Refused{{"cannot_write", fmt::format("cannot create the folder {}: {}", options.output, error.message())}};
  }
  return {{header, std::move(files.header), "the types of namespace " + space},
          {namesSource ? options.output : base + ".cpp", std::move(files.source), "the handlers"}};
}

std::string escapedForMake(const std::string& path) {
  std::string escaped;
  for (const char byte : std::filesystem::absolute(path).lexically_normal().string()) {
    if (byte == ' ' || byte == '#') escaped += '\\';
    escaped.append(byte == '$' ? 2 : 1, byte);
  }
  return escaped;
}

std::string dependenciesOf(const compiler::Compilation& compilation, const std::string& output) {
  std::string rule = escapedForMake(output) + ":";
  for (const compiler::SourceFile& source : compilation.sources) {
    // The standard library is built in.
    if (std::filesystem::exists(source.path())) rule += " \\\n  " + escapedForMake(source.path());
  }
  return rule + '\n';
}

}  // namespace

Exit compile(const CompileOptions& options) {
  const compiler::Compilation compilation = compileOrRefuse(options.paths);
  protectSources(compilation, options.output);
  std::vector<CompiledFile> files;
  if (options.target == "cpp") {
    files = compileToCpp(compilation, options);
  } else if (options.target == "schema") {
    files.push_back({options.output, compiler::writeJsonSchema(compilation), "the schema"});
  } else {
    files.push_back(compileToBytecode(compilation, options.output));
  }
  if (!options.depfile.empty()) {
    files.push_back({options.depfile, dependenciesOf(compilation, files.front().path), "the dependencies"});
  }
  for (const CompiledFile& file : files) protectSources(compilation, file.path);
  for (const CompiledFile& file : files) {
    writeFile(file.path, file.bytes);
    fmt::print(stderr, "Wrote {} to {}\n", file.summary, printable(file.path));
  }
  return Exit::Success;
}

}  // namespace skald::cli
