find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
skald_test(skald_scenario skald_sim skald_sqlite nlohmann_json::nlohmann_json pugixml::pugixml)
