find_program(SKALD_ANTLR NAMES antlr4 antlr REQUIRED)
find_path(SKALD_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(SKALD_ANTLR_RUNTIME antlr4-runtime REQUIRED)

include(${skald_SOURCE_DIR}/tools/cmake/antlr.cmake)
skald_check_antlr(${SKALD_ANTLR} ${SKALD_ANTLR_INCLUDE})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(outputs ${generated}/SkaldLexer.cpp ${generated}/SkaldLexer.h ${generated}/SkaldParser.cpp ${generated}/SkaldParser.h)
add_custom_command(
  OUTPUT ${outputs}
  COMMAND ${SKALD_ANTLR} -Dlanguage=Cpp -Werror -no-listener -package skald_grammar -o ${generated}
          SkaldLexer.g4 SkaldParser.g4
  DEPENDS SkaldLexer.g4 SkaldParser.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the parser")

add_library(skald_grammar STATIC ${outputs})
# ANTLR 4.7 writes `u8` literals that are not valid C++20.
set_target_properties(skald_grammar PROPERTIES CXX_STANDARD 17 UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(skald_grammar PRIVATE -w)
target_include_directories(skald_grammar SYSTEM PUBLIC ${generated} ${SKALD_ANTLR_INCLUDE})
target_link_libraries(skald_grammar PUBLIC ${SKALD_ANTLR_RUNTIME})
