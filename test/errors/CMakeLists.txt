# --leaks, --faults and the limits on memory. Each script gets the build folder and the plain clang.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(REMOVE_ITEM scripts lib.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME errors/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR} ${RF_CLANG})
  set_tests_properties(errors/${name} PROPERTIES LABELS errors TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
