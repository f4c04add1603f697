# A parser from one ANTLR release may compile against another's runtime, and then fail as it starts.

# Starting Java is slow, so the answer is kept until the tool changes.
function(skald_antlr_tool_version result tool)
  file(TIMESTAMP ${tool} changed)
  if(NOT SKALD_ANTLR_ASKED STREQUAL "${tool} ${changed}")
    execute_process(COMMAND ${tool} OUTPUT_VARIABLE said ERROR_VARIABLE said)
    if(NOT said MATCHES "Version (4\\.[0-9]+)")
      message(FATAL_ERROR "${tool} is not a working ANTLR 4. Install antlr4, with Java. It said: ${said}")
    endif()
    set(SKALD_ANTLR_VERSION ${CMAKE_MATCH_1} CACHE INTERNAL "")
    set(SKALD_ANTLR_ASKED "${tool} ${changed}" CACHE INTERNAL "")
  endif()
  set(${result} ${SKALD_ANTLR_VERSION} PARENT_SCOPE)
endfunction()

# The releases from 4.7 to 4.9 work together. From 4.10 on, tool and runtime must be of one minor release.
function(skald_check_antlr tool headers)
  skald_antlr_tool_version(tool_version ${tool})
  set(runtime_version "4.9 or older")
  if(EXISTS ${headers}/Version.h)
    file(STRINGS ${headers}/Version.h minor REGEX "define ANTLRCPP_VERSION_MINOR")
    string(REGEX MATCH "[0-9]+" minor "${minor}")
    set(runtime_version 4.${minor})
  elseif(tool_version VERSION_GREATER_EQUAL 4.7 AND tool_version VERSION_LESS 4.10)
    return()
  endif()
  if(NOT tool_version STREQUAL runtime_version)
    message(FATAL_ERROR
      "The ANTLR tool ${tool} is ${tool_version} and the runtime in ${headers} is ${runtime_version}: they cannot work "
      "together. Install a matching pair: on Debian 12, `apt-get install antlr4 libantlr4-runtime-dev`; elsewhere, the "
      "conda-forge environment in tools/environment.yml. Then configure a new build folder, or name the pair with "
      "-DSKALD_ANTLR, -DSKALD_ANTLR_INCLUDE and -DSKALD_ANTLR_RUNTIME.")
  endif()
endfunction()
