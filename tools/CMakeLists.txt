find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)

skald_library(skald_client client PUBLIC fmt::fmt PRIVATE skald_transport Boost::url Threads::Threads)

find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
skald_library(skald_search verify/search PUBLIC skald_engine skald_compiler PRIVATE Threads::Threads)
skald_library(skald_scenario scenario
  PUBLIC skald_core skald_compiler
  PRIVATE skald_search skald_sim nlohmann_json::nlohmann_json pugixml::pugixml)
skald_library(skald_verify verify/report PUBLIC skald_scenario skald_search PRIVATE nlohmann_json::nlohmann_json)
skald_library(skald_lsp lsp PRIVATE skald_compiler Boost::url nlohmann_json::nlohmann_json)

find_package(CLI11 REQUIRED)
skald_find_sources(cli_sources cli)
add_executable(skald ${cli_sources})
skald_configure(skald)
skald_embed(skald skald::cli completionScripts cli/completion/*)
skald_embed(skald skald::cli scaffoldFiles cli/scaffold/*.*
  ${skald_SOURCE_DIR}/samples/order/workers/python/inbox.py ${skald_SOURCE_DIR}/samples/order/workers/python/worker.py)
set_target_properties(skald PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${skald_BINARY_DIR} EXPORT_NAME cli)
add_executable(skald::cli ALIAS skald)
target_compile_definitions(skald PRIVATE SKALD_VERSION="${skald_VERSION}")
target_link_libraries(skald PRIVATE
  skald_client skald_compiler skald_lsp skald_postgres skald_scenario skald_server skald_sqlite skald_verify
  CLI11::CLI11 nlohmann_json::nlohmann_json ${UTF8PROC_LIBRARY})

# The engine makes and frees many small objects, on two threads. Sanitizers bring their own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
  find_path(MIMALLOC_INCLUDE_DIR mimalloc.h PATH_SUFFIXES mimalloc REQUIRED)
  target_include_directories(skald SYSTEM PRIVATE ${MIMALLOC_INCLUDE_DIR})
  target_compile_definitions(skald PRIVATE SKALD_WITH_MIMALLOC)
  target_link_libraries(skald PRIVATE ${MIMALLOC_LIBRARY})
endif()

if(SKALD_BUILD_TESTS)
  add_subdirectory(bench)
endif()
