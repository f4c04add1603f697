skald_script_test(postgres all_test.py)
skald_script_test(postgres_crowd crowd_test.py)

if(SKALD_RABBITMQ)
  # Debian's pika is for its own Python, which need not be the first on the path.
  find_program(SKALD_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
  set(SKALD_SCRIPT_PYTHON ${SKALD_SYSTEM_PYTHON})
  skald_script_test(postgres_storm storm_test.py)
endif()
