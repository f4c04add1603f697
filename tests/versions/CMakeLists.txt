skald_test(skald_scenario skald_sim skald::runtime)
skald_script_test(versions_crash migrate_under_load.py 20000)
