if(NOT SKALD_RABBITMQ)
  return()
endif()

# Debian's pika is for its own Python, which need not be the first on the path.
find_program(SKALD_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
set(SKALD_SCRIPT_PYTHON ${SKALD_SYSTEM_PYTHON})
add_executable(rabbitmq_host embedded_host.cpp)
skald_configure(rabbitmq_host)
target_compile_options(rabbitmq_host PRIVATE -O0)
skald_add_sagas(rabbitmq_host shop.saga)

skald_script_test(rabbitmq all_test.py)
set_property(TEST rabbitmq APPEND PROPERTY ENVIRONMENT EMBEDDED_HOST=$<TARGET_FILE:rabbitmq_host>)
skald_script_test(rabbitmq_recordings recordings_test.py)
set_property(TEST rabbitmq_recordings PROPERTY SKIP_RETURN_CODE 77)
