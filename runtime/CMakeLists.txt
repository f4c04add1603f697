find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(date REQUIRED)
find_package(simdjson REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

skald_library(skald_core core
  PUBLIC fmt::fmt Boost::headers
  PRIVATE date::date-tz simdjson::simdjson ${UTF8PROC_LIBRARY})
skald_library(skald_engine engine PUBLIC skald_core)
skald_inline_freely(skald_core skald_engine)
set_target_properties(skald_core skald_engine PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(skald_core PRIVATE $<$<CONFIG:Release>:-O3>)
skald_library(skald_choreography choreography PUBLIC skald_core)
skald_library(skald_sim sim PUBLIC skald_engine)

skald_library(skald_store store/common PUBLIC skald_core Threads::Threads)

find_package(SQLite3 REQUIRED)
skald_library(skald_sqlite store/sqlite PUBLIC skald_store skald_core PRIVATE SQLite::SQLite3 Threads::Threads)
skald_inline_freely(skald_sqlite)

find_package(PostgreSQL REQUIRED)
skald_library(skald_postgres store/postgres PUBLIC skald_store skald_engine PRIVATE PostgreSQL::PostgreSQL Threads::Threads)

find_package(spdlog REQUIRED)
skald_library(skald_host host PUBLIC skald_engine PRIVATE skald_sqlite skald_postgres spdlog::spdlog Threads::Threads)

find_package(OpenSSL REQUIRED)
skald_library(skald_transport transport PUBLIC skald_core PRIVATE Boost::url OpenSSL::SSL Threads::Threads)

if(SKALD_RABBITMQ)
  find_library(RABBITMQ_LIBRARY rabbitmq REQUIRED)
  skald_library(skald_amqp amqp/client PUBLIC skald_core PRIVATE ${RABBITMQ_LIBRARY} OpenSSL::SSL Threads::Threads)
else()
  skald_library(skald_amqp amqp/absent PUBLIC skald_core)
endif()

find_package(tomlplusplus REQUIRED)
skald_library(skald_config config PUBLIC skald_transport PRIVATE skald_postgres Boost::url OpenSSL::Crypto tomlplusplus::tomlplusplus)

find_package(nlohmann_json REQUIRED)
skald_library(skald_server server
  PUBLIC skald_amqp skald_choreography skald_config skald_host
  PRIVATE skald_postgres skald_sqlite Boost::url simdjson::simdjson nlohmann_json::nlohmann_json Threads::Threads)
set_property(SOURCE server/wire/station.cpp PROPERTY COMPILE_DEFINITIONS SKALD_VERSION="${skald_VERSION}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS server/api/openapi.json)
file(READ server/api/openapi.json openapi)
configure_file(server/api/openapi.cpp.in openapi.cpp @ONLY)
target_sources(skald_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/openapi.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/openapi.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
include(${skald_SOURCE_DIR}/tools/cmake/dashboard.cmake)

skald_library(skald_native native PUBLIC skald_core)
target_compile_features(skald_native PUBLIC cxx_std_20)
target_include_directories(skald_native PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/skald/internal>)

skald_library(skald_embed embed PUBLIC skald_native Threads::Threads PRIVATE skald_server skald_sim)
set_target_properties(skald_embed PROPERTIES EXPORT_NAME runtime)
add_library(skald::runtime ALIAS skald_embed)
