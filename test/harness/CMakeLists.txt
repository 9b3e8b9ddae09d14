rf_unit_test(trailer SOURCES trailer.c LAYERS harness supervisor ARGS ${CMAKE_CURRENT_SOURCE_DIR}/../supervisor/fixtures)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(REMOVE_ITEM scripts fuzz_lib.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME harness/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR} ${RF_CLANG})
  set_tests_properties(harness/${name} PROPERTIES LABELS harness TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
