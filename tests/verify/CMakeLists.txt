skald_test(skald_verify)
