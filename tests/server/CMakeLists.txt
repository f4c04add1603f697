find_package(nlohmann_json REQUIRED)
skald_test(skald_server skald_client nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(server_tests PRIVATE SKALD_BINARY="$<TARGET_FILE:skald>")
add_dependencies(server_tests skald)
