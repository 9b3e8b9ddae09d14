rf_script_tests(suite)
