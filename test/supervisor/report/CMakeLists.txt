rf_unit_test(schedule_file SOURCES schedule_file.c LAYERS supervisor ARGS ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
rf_unit_test(suppressions SOURCES suppressions.c sample.c LAYERS supervisor)
rf_unit_test(render SOURCES render.c sample.c LAYERS supervisor)
