# What `cmake --install` and `cpack` deliver: the command, the runtime's libraries and headers, and the CMake package.

get_directory_property(runtime_targets DIRECTORY runtime BUILDSYSTEM_TARGETS)
install(TARGETS skald ${runtime_targets} EXPORT skald-targets)
install(DIRECTORY runtime/include/ TYPE INCLUDE)
# The public headers and generated sources stand on these.
install(DIRECTORY runtime/core runtime/native DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skald/internal/runtime
  FILES_MATCHING PATTERN *.hpp PATTERN step EXCLUDE)
install(FILES runtime/engine/service_limits.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skald/internal/runtime/engine)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES tools/cli/completion/bash.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME skald)
install(FILES tools/cli/completion/zsh.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _skald)
install(FILES tools/cli/completion/fish.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME skald.fish)

# The libraries are static, so whoever links them needs every package that they were built with.
file(STRINGS CMakeLists.txt shared_dependencies REGEX "^find_package\\(")
file(STRINGS runtime/CMakeLists.txt runtime_dependencies REGEX "^find_package\\(")
string(JOIN "\n" dependencies ${shared_dependencies} ${runtime_dependencies})
string(REPLACE "find_package" "find_dependency" dependencies "${dependencies}")
string(REPLACE " REQUIRED" "" dependencies "${dependencies}")

include(CMakePackageConfigHelpers)
set(package ${skald_BINARY_DIR}/package)
set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/skald)
configure_file(tools/cmake/skald-config.cmake.in ${package}/skald-config.cmake @ONLY)
write_basic_package_version_file(${package}/skald-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT skald-targets NAMESPACE skald:: DESTINATION ${package_destination})
install(FILES ${package}/skald-config.cmake ${package}/skald-config-version.cmake tools/cmake/skald_add_sagas.cmake
  DESTINATION ${package_destination})

# dpkg-shlibdeps finds what the command needs. Embedding needs the development packages of the runtime's libraries.
file(STRINGS tools/packages.txt embedding_packages REGEX "^([a-z0-9.-]+-dev|tzdata) +build")
list(TRANSFORM embedding_packages REPLACE " .*" "")
list(FILTER embedding_packages EXCLUDE REGEX "antlr|cli11|pugixml")
list(JOIN embedding_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Skald authors")
set(CPACK_PACKAGE_DESCRIPTION "The skald command, and the libraries and CMake package that embed its runtime in C++.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.25), g++")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
