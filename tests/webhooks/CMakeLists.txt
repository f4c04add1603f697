foreach(name IN ITEMS cloud_events commands configuration subscribers)
  skald_script_test(webhooks_${name} ${name}_test.py)
endforeach()
