# What Skald needs to build on any Linux, from conda-forge. See docs/install.md.
name: skald
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - antlr=4.13
  - antlr-cpp-runtime=4.13
  - cli11
  - fmt=10
  - howardhinnant_date
  - libboost-devel
  - libpq
  - libutf8proc
  - mimalloc
  - nlohmann_json
  - nodejs
  - openssl
  - pugixml
  - simdjson
  - spdlog>=1.14
  - sqlite
  - tomlplusplus
