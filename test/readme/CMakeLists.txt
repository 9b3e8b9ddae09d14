add_test(NAME readme COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(readme PROPERTIES TIMEOUT 600)
