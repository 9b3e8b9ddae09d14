# What the plugin and the runtime's hooks see between them. Each script builds programs in several ways, and runs rf.

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(REMOVE_ITEM scripts lib.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME hooks/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR} ${RF_CLANG})
  set_tests_properties(hooks/${name} PROPERTIES LABELS programs TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME gcc/store_order COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/store_order.sh ${PROJECT_BINARY_DIR} ${RF_CLANG})
set_tests_properties(gcc/store_order PROPERTIES LABELS programs TIMEOUT 600
                                                ENVIRONMENT "RF_TEST_CC=rf-gcc;RF_TEST_COUNT=8")
