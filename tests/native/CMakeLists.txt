# Every saga file with tests, and seeded random programs, become C++ in one source that `native_tests` links.
skald_find_sources(corpus_sources corpus)
add_executable(native_corpus ${corpus_sources})
skald_configure(native_corpus)
target_compile_options(native_corpus PRIVATE -O0)
target_link_libraries(native_corpus PRIVATE skald_compiler)

file(GLOB_RECURSE sagas CONFIGURE_DEPENDS RELATIVE ${skald_SOURCE_DIR}
  ${skald_SOURCE_DIR}/tests/scenario/*.saga ${skald_SOURCE_DIR}/samples/*.saga ${skald_SOURCE_DIR}/stdlib/tests/*.saga
  ${CMAKE_CURRENT_SOURCE_DIR}/*.saga)
list(FILTER sagas EXCLUDE REGEX /reports/) # those fail on purpose
list(TRANSFORM sagas PREPEND ${skald_SOURCE_DIR}/)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${folder}/corpus.cpp
  COMMAND native_corpus ${folder} ${sagas}
  DEPENDS native_corpus ${sagas}
  COMMENT "Compiling the test sagas to C++"
  VERBATIM)

# On its own, so that it compiles beside the tests and is not linted.
add_library(native_corpus_code STATIC ${folder}/corpus.cpp)
skald_configure(native_corpus_code)
set_target_properties(native_corpus_code PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(native_corpus_code PRIVATE -O0)
target_link_libraries(native_corpus_code PUBLIC skald_native)

skald_test(native_corpus_code skald_scenario skald_sim)
