cmake_minimum_required(VERSION 3.25)
project(skald VERSION 0.1.0 DESCRIPTION "A language, compiler and durable runtime for sagas" LANGUAGES CXX)

option(SKALD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SKALD_RABBITMQ "Build the RabbitMQ transport, which needs rabbitmq-c" ON)
option(SKALD_DASHBOARD "Build the dashboard, which takes Node.js and npm" ${PROJECT_IS_TOP_LEVEL})
option(SKALD_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(tools/cmake/targets.cmake)
include(tools/cmake/skald_add_sagas.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(runtime)
add_subdirectory(grammar)
add_subdirectory(compiler)
add_subdirectory(tools)

if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/install.cmake)
endif()

if(SKALD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
