add_subdirectory(report)

rf_unit_test(options SOURCES options.c LAYERS supervisor)
rf_unit_test(shared_corpus SOURCES shared_corpus.c LAYERS supervisor ARGS ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)

add_executable(mock_worker mock_worker.c report/sample.c)
target_link_libraries(mock_worker PRIVATE rf_runtime_flags)
add_executable(deny deny.c)

rf_script_tests(supervisor)

add_test(NAME supervisor/fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run ${RF_CLANG} ${CMAKE_CURRENT_BINARY_DIR}/fuzz
                                    -runs=10000 -max_total_time=10)
set_tests_properties(supervisor/fuzz PROPERTIES LABELS supervisor TIMEOUT 600 SKIP_RETURN_CODE 77)
