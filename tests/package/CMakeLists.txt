if(PROJECT_IS_TOP_LEVEL)
  skald_script_test(package check_install.py ${CMAKE_COMMAND} ${skald_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()
