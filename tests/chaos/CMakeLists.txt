skald_test(skald_sim skald_compiler)
# Thousands of seeds spend their time in the simulated world too.
target_compile_options(chaos_tests PRIVATE $<$<CONFIG:Release>:-O1>)
