# Every program in a folder here is a test of the whole tool. Its header gives the verdict; see `run`.

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
foreach(program IN LISTS programs)
  add_test(NAME programs/${program} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR}
                                            ${CMAKE_CURRENT_SOURCE_DIR}/${program})
  set_tests_properties(programs/${program} PROPERTIES LABELS programs TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
