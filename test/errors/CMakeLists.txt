# --leaks, --faults and the limits on memory.
rf_script_tests(errors ${RF_CLANG})
