skald_script_test(docs check_examples.py)
