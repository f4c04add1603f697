skald_script_test(dashboard_api api_test.py)

if(SKALD_DASHBOARD)
  add_test(NAME dashboard COMMAND ${SKALD_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.mjs $<TARGET_FILE:skald>)
endif()
