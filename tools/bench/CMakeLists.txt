find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(skald-bench EXCLUDE_FROM_ALL ${sources})
skald_configure(skald-bench)
skald_add_sagas(skald-bench checkout.saga pricing.saga ${skald_SOURCE_DIR}/samples/order/order.saga)
set_target_properties(skald-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${skald_BINARY_DIR})
target_compile_definitions(skald-bench PRIVATE SKALD_SOURCE_DIR="${skald_SOURCE_DIR}")
target_link_libraries(skald-bench PRIVATE benchmark::benchmark_main skald_compiler skald_host skald_verify)

# rabbitmq.py compiles it for itself. This target is for the linter.
if(SKALD_RABBITMQ)
  add_library(skald-bare-pair OBJECT EXCLUDE_FROM_ALL rabbitmq/bare_pair.cpp)
  skald_configure(skald-bare-pair)
endif()
