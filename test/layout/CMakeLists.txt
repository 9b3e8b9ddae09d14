# The rules of docs/architecture.md that a machine can check.
foreach(name includes owners portability)
  add_test(NAME layout/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(layout/${name} PROPERTIES LABELS layout)
endforeach()
