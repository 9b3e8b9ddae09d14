# Files that a released rf made must still work. Each folder VERSION/PROGRAM is a test; see `record` and `run`.

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*/*)
list(FILTER folders EXCLUDE REGEX /toolchain$)
foreach(folder IN LISTS folders)
  add_test(NAME released/${folder} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR}
                                           ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(released/${folder} PROPERTIES LABELS released TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
