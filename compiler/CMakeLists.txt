find_package(nlohmann_json REQUIRED)

skald_library(skald_compiler .
  PUBLIC skald_core
  PRIVATE skald_grammar nlohmann_json::nlohmann_json ${UTF8PROC_LIBRARY})

# Builds the files that match PATTERN into the library, behind FUNCTION of source/embedded.hpp.
function(skald_embed function pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(script ${skald_SOURCE_DIR}/tools/cmake/embed.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${files}" -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(skald_compiler PRIVATE ${output})
endfunction()

skald_embed(standardLibraryFiles ${skald_SOURCE_DIR}/stdlib/*.saga)
skald_embed(explanationFiles ${CMAKE_CURRENT_SOURCE_DIR}/diagnostics/explanations/*.md)
