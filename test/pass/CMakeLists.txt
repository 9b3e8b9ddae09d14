# Each source here is a test, whose RUN lines `run` executes.

set(tools ${LLVM_TOOLS_BINARY_DIR})
if(NOT EXISTS ${tools}/FileCheck)
  message(STATUS "rf: no tests of the pass, because FileCheck is missing (Debian: llvm-${LLVM_VERSION_MAJOR}-tools)")
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
foreach(test IN LISTS tests)
  add_test(NAME pass/${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${tools} $<TARGET_FILE:rf_pass>
                                     ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(pass/${test} PROPERTIES LABELS pass TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
