add_subdirectory(report)

rf_unit_test(options SOURCES options.c LAYERS supervisor)
rf_unit_test(shared_corpus SOURCES shared_corpus.c LAYERS supervisor ARGS ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)

add_executable(mock_worker mock_worker.c report/sample.c)
target_link_libraries(mock_worker PRIVATE rf_runtime_flags)
add_executable(deny deny.c)

# Every script here but lib.sh tests whole commands.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(REMOVE_ITEM scripts lib.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME supervisor/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(supervisor/${name} PROPERTIES LABELS supervisor TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME supervisor/fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run ${RF_CLANG} ${CMAKE_CURRENT_BINARY_DIR}/fuzz
                                    -runs=10000 -max_total_time=10)
set_tests_properties(supervisor/fuzz PROPERTIES LABELS supervisor TIMEOUT 600 SKIP_RETURN_CODE 77)
