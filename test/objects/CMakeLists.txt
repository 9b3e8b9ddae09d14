# rf_check_object. Each script gets the build folder and the plain clang.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME objects/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR} ${RF_CLANG})
  set_tests_properties(objects/${name} PROPERTIES LABELS objects TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

add_custom_target(generated_objects COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/generated.sh ${PROJECT_BINARY_DIR} ${RF_CLANG} 0 1000
                  DEPENDS rf rf_cc USES_TERMINAL)
