# Builds the dashboard's page into skald_server. Its npm packages are installed in the build folder.

set(dashboard_source ${skald_SOURCE_DIR}/runtime/server/dashboard)
set(dashboard_build ${CMAKE_CURRENT_BINARY_DIR}/dashboard)
set(dashboard_page ${dashboard_build}/page.cpp)

if(SKALD_DASHBOARD)
  find_program(SKALD_NODE node)
  find_program(SKALD_NPM npm)
  if(NOT SKALD_NODE OR NOT SKALD_NPM)
    message(FATAL_ERROR "The dashboard needs Node.js 18 or later and npm. Install them, or pass -DSKALD_DASHBOARD=OFF.")
  endif()
  foreach(file package.json package-lock.json)
    configure_file(${dashboard_source}/${file} ${dashboard_build}/${file} COPYONLY)
  endforeach()
  set(dashboard_packages ${dashboard_build}/node_modules/.package-lock.json)
  add_custom_command(
    OUTPUT ${dashboard_packages}
    COMMAND ${SKALD_NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    DEPENDS ${dashboard_build}/package-lock.json
    WORKING_DIRECTORY ${dashboard_build}
    VERBATIM)
  file(GLOB_RECURSE dashboard_files CONFIGURE_DEPENDS ${dashboard_source}/src/*)
  add_custom_command(
    OUTPUT ${dashboard_page}
    COMMAND ${SKALD_NODE} ${dashboard_source}/bundle.mjs ${dashboard_build}/node_modules ${dashboard_page}
    DEPENDS ${dashboard_packages} ${dashboard_files} ${dashboard_source}/bundle.mjs
    VERBATIM)
else()
  configure_file(${dashboard_source}/absent.cpp.in ${dashboard_page} COPYONLY)
endif()

target_sources(skald_server PRIVATE ${dashboard_page})
set_source_files_properties(${dashboard_page} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
