find_package(Boost 1.81 REQUIRED COMPONENTS url)

skald_library(skald_client client PUBLIC fmt::fmt PRIVATE Boost::url Threads::Threads)

find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
skald_library(skald_scenario scenario
  PUBLIC skald_core skald_compiler
  PRIVATE skald_sim nlohmann_json::nlohmann_json pugixml::pugixml)
