skald_test(skald_compiler)
