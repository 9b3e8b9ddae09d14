# rf_check_object.
rf_script_tests(objects ${RF_CLANG})

add_custom_target(generated_objects COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/generated.sh ${PROJECT_BINARY_DIR} ${RF_CLANG} 0 1000
                  DEPENDS rf rf_cc USES_TERMINAL)
