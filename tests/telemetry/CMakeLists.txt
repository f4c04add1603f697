skald_script_test(telemetry_metrics metrics_test.py)
skald_script_test(telemetry_traces traces_test.py)
set_property(TEST telemetry_metrics APPEND PROPERTY ENVIRONMENT_MODIFICATION PATH=path_list_append:${skald_BINARY_DIR}/bin)
