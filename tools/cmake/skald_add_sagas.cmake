# skald_add_sagas(TARGET FILE.saga... [NAMESPACE name])
#
# Compiles each file, with all that it imports, to FILE.saga.hpp and FILE.saga.cpp, adds those to the target and links
# the runtime. The namespace is the file's name; NAMESPACE gives a single file another.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

function(skald_add_sagas target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAMESPACE "")
  list(LENGTH arg_UNPARSED_ARGUMENTS count)
  if(count EQUAL 0 OR (arg_NAMESPACE AND count GREATER 1))
    message(FATAL_ERROR "Write skald_add_sagas(TARGET FILE.saga...) or skald_add_sagas(TARGET FILE.saga NAMESPACE name)")
  endif()
  set(options "")
  if(arg_NAMESPACE)
    set(options --namespace ${arg_NAMESPACE})
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
  foreach(saga IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH saga NORMALIZE)
    cmake_path(GET saga FILENAME name)
    set(outputs ${folder}/${name}.hpp ${folder}/${name}.cpp)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND skald::cli compile ${saga} --target cpp --output ${folder} --depfile ${folder}/${name}.d ${options}
      DEPENDS ${saga} $<TARGET_FILE:skald::cli>
      DEPFILE ${folder}/${name}.d
      COMMENT "Compiling ${name} to C++"
      VERBATIM)
    target_sources(${target} PRIVATE ${outputs})
  endforeach()

  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  # Unlike target_link_libraries, this leaves the caller free to use that with or without PUBLIC and PRIVATE.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} skald::runtime)
  endforeach()
endfunction()

cmake_policy(POP)
