find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)

skald_library(skald_compiler .
  PUBLIC skald_choreography skald_core
  PRIVATE skald_grammar nlohmann_json::nlohmann_json pugixml::pugixml ${UTF8PROC_LIBRARY})

skald_embed(skald_compiler skald::compiler standardLibraryFiles ${skald_SOURCE_DIR}/stdlib/*.saga)
skald_embed(skald_compiler skald::compiler explanationFiles ${CMAKE_CURRENT_SOURCE_DIR}/diagnostics/explanations/*.md)
