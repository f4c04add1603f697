find_package(doctest REQUIRED)
find_package(Python3 3.11 REQUIRED)
set(SKALD_SCRIPT_PYTHON ${Python3_EXECUTABLE})

skald_library(skald_test_support support PUBLIC doctest::doctest skald_core)
target_compile_definitions(skald_test_support PUBLIC SKALD_SOURCE_DIR="${skald_SOURCE_DIR}")

# skald_test(libraries...): the sources of the calling folder become one doctest program, named after it. With
# skald_postgres among the libraries, it runs beside a PostgreSQL of its own.
function(skald_test)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${area}_tests ${sources})
  skald_configure(${area}_tests)
  target_link_libraries(${area}_tests PRIVATE skald_test_support ${ARGN})
  # Tests spend their time in the libraries, so optimising them only slows the build.
  target_compile_options(${area}_tests PRIVATE -O0)
  if(skald_postgres IN_LIST ARGN)
    set(beside_postgres ${SKALD_SCRIPT_PYTHON} ${skald_SOURCE_DIR}/tests/support/postgres_server.py)
  endif()
  add_test(NAME ${area} COMMAND ${beside_postgres} $<TARGET_FILE:${area}_tests>)
endfunction()

# skald_script_test(NAME SCRIPT arguments...): a Python script that is given the path of the `skald` binary first.
function(skald_script_test name script)
  add_test(NAME ${name} COMMAND ${SKALD_SCRIPT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:skald> ${ARGN})
  set_property(TEST ${name} PROPERTY ENVIRONMENT PYTHONPATH=${skald_SOURCE_DIR}/tests/support PYTHONDONTWRITEBYTECODE=1)
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
