find_package(nlohmann_json REQUIRED)

skald_test(skald_core nlohmann_json::nlohmann_json)
