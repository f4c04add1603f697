foreach(name IN ITEMS cloud_events commands configuration subscribers)
  skald_script_test(webhooks_${name} ${name}_test.py)
  set_tests_properties(webhooks_${name} PROPERTIES ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endforeach()
