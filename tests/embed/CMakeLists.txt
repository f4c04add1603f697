skald_test(skald_postgres skald_client)
skald_add_sagas(embed_tests ${skald_SOURCE_DIR}/samples/order/order.saga odd.saga desk.saga)
target_compile_definitions(embed_tests PRIVATE SKALD_COMMAND="$<TARGET_FILE:skald>")

# The sample is built here too, so that it stays free of warnings and is linted.
add_executable(embedded_sample ${skald_SOURCE_DIR}/samples/embedded/main.cpp)
skald_configure(embedded_sample)
target_compile_options(embedded_sample PRIVATE -O0)
skald_add_sagas(embedded_sample ${skald_SOURCE_DIR}/samples/order/order.saga)
add_test(NAME embedded_sample COMMAND sh -c "rm -rf shop-data && $<TARGET_FILE:embedded_sample>")
set_tests_properties(embedded_sample PROPERTIES PASS_REGULAR_EXPRESSION "o-1 of 12.50 is Completed.*o-2 of 900 is Cancelled")
