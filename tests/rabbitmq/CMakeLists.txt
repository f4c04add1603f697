if(NOT SKALD_RABBITMQ)
  return()
endif()

# Debian's pika is for its own Python, which need not be the first on the path.
find_program(SKALD_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
set(SKALD_SCRIPT_PYTHON ${SKALD_SYSTEM_PYTHON})
skald_script_test(rabbitmq all_test.py)
skald_script_test(rabbitmq_recordings recordings_test.py)
set_property(TEST rabbitmq_recordings PROPERTY SKIP_RETURN_CODE 77)
