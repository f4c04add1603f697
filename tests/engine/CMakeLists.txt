skald_test(skald_sim skald_compiler)
