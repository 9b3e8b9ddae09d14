# ctest takes every twentieth litmus test; the target `litmus` runs them all.

set(run ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
add_custom_target(litmus COMMAND ${run} USES_TERMINAL)

file(READ tests.jsonl tests)
string(REGEX MATCHALL "\"name\":\"[^\"]+" names "${tests}")
list(LENGTH names count)
math(EXPR last "${count} - 1")
foreach(index RANGE 0 ${last} 20)
  list(GET names ${index} name)
  string(REPLACE "\"name\":\"" "" name ${name})
  add_test(NAME litmus/${name} COMMAND ${run} ${name})
  set_tests_properties(litmus/${name} PROPERTIES LABELS litmus TIMEOUT 600)
endforeach()
