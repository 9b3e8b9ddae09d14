# rf as users get it: the wrappers, and an outside project built against each form of the package.

add_test(NAME package/wrappers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wrappers ${PROJECT_BINARY_DIR} ${RF_CLANG})
set_tests_properties(package/wrappers PROPERTIES LABELS package TIMEOUT 600)

foreach(form installed tarball fetched)
  add_test(NAME package/${form} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside ${form} ${PROJECT_SOURCE_DIR}
                                        ${PROJECT_BINARY_DIR} ${RF_CLANG})
  set_tests_properties(package/${form} PROPERTIES LABELS package TIMEOUT 600 COST 100)
endforeach()
