# cmake -DSPACE=namespace -DFUNCTION=name -DOUTPUT=file.cpp -DFILES=a;b -P embed.cmake
# Writes the source of a function, like those of compiler/source/embedded.hpp, that returns those files.

set(rows "")
foreach(path IN LISTS FILES)
  cmake_path(GET path STEM name)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${hex}")
  string(APPEND rows "      {\"${name}\", \"${bytes}\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"compiler/source/embedded.hpp\"

namespace ${SPACE} {
std::span<const skald::compiler::EmbeddedFile> ${FUNCTION}() {
  static constexpr skald::compiler::EmbeddedFile files[] = {
${rows}  };
  return files;
}
}  // namespace ${SPACE}
")
