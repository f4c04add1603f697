# Debian's jsonschema is for its own Python, which need not be the first on the path.
find_program(SKALD_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
set(SKALD_SCRIPT_PYTHON ${SKALD_SYSTEM_PYTHON})
skald_script_test(openapi responses_test.py)
