set(samples ${skald_SOURCE_DIR}/samples)

file(GLOB sagas CONFIGURE_DEPENDS ${samples}/*/*.saga)
foreach(saga IN LISTS sagas)
  cmake_path(GET saga STEM name)
  add_test(NAME sample_${name} COMMAND skald test ${saga} --coverage)
endforeach()

add_test(NAME sample_order_table
  COMMAND skald table ${samples}/order/order.saga --check ${samples}/order/specs/processes/order.md)
add_test(NAME stdlib COMMAND skald test ${skald_SOURCE_DIR}/stdlib/tests)

skald_script_test(sample_order_workers order_workers.py)
