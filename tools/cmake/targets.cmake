# The settings that all of Skald's own targets share.

function(skald_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${skald_SOURCE_DIR}>)
  target_compile_options(${target} PRIVATE
    -fno-plt -Wall -Wextra -Wno-missing-field-initializers -ffile-prefix-map=${skald_SOURCE_DIR}/=
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # it takes each source of a unity build for a header
    $<$<BOOL:${SKALD_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# For the code that every step runs: its functions are small, and g++ stops inlining early in a large unit.
function(skald_inline_freely)
  foreach(target IN LISTS ARGN)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      target_compile_options(${target} PRIVATE
        --param=inline-unit-growth=1000 --param=max-inline-insns-auto=40 --param=large-function-growth=400)
    endif()
  endforeach()
endfunction()

function(skald_find_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# skald_library(NAME FOLDER [PUBLIC libraries...] [PRIVATE libraries...]): every source below FOLDER.
function(skald_library name folder)
  skald_find_sources(sources ${folder})
  add_library(${name} STATIC ${sources})
  skald_configure(${name})
  target_link_libraries(${name} ${ARGN})
endfunction()

# skald_embed(TARGET NAMESPACE FUNCTION patterns...): builds files into TARGET, behind a function that returns them.
function(skald_embed target space function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(script ${skald_SOURCE_DIR}/tools/cmake/embed.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSPACE=${space} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${files}" -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
