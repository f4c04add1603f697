skald_script_test(access_tokens tokens_test.py)
skald_script_test(access_tls tls_test.py)
