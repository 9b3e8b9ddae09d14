# Random programs with a known verdict. ctest takes a few; the target `generated` takes ten thousand.

add_library(rf_test_driver STATIC driver.c)
target_include_directories(rf_test_driver PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rf_test_driver PUBLIC rf_runtime_flags)

# rf_generated_test(<folder>/<name> <target> <seeds in ctest> <seeds in the long run> <source>...)
function(rf_generated_test name target quick long)
  add_executable(test_${target} ${ARGN})
  target_link_libraries(test_${target} PRIVATE rf_test_driver)
  add_dependencies(test_${target} rf rf_cc)
  add_test(NAME ${name} COMMAND test_${target} ${PROJECT_BINARY_DIR} 0 ${quick})
  set_tests_properties(${name} PROPERTIES LABELS generated TIMEOUT 600)
  add_custom_target(${target} COMMAND test_${target} ${PROJECT_BINARY_DIR} 0 ${long} USES_TERMINAL)
endfunction()

file(GLOB judge CONFIGURE_DEPENDS judge/*.c)
add_library(rf_test_programs STATIC program.c print.c mixes.c topics.c ${judge})
target_compile_definitions(rf_test_programs PRIVATE SUPPORT_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/support.h")
target_link_libraries(rf_test_programs PUBLIC rf_test_driver)

rf_generated_test(generated/verdicts generated 60 10000 verdicts.c episodes.c)
rf_generated_test(generated/calls generated_calls 200 10000 calls.c)
# From this seed on, the threads are processes.
add_test(NAME generated/process_verdicts COMMAND test_generated ${PROJECT_BINARY_DIR} 1000000 20)
add_test(NAME generated/process_calls COMMAND test_generated_calls ${PROJECT_BINARY_DIR} 1000000 40)
set_tests_properties(generated/process_verdicts generated/process_calls PROPERTIES LABELS generated TIMEOUT 600)
target_link_libraries(test_generated PRIVATE rf_test_programs)
target_link_libraries(test_generated_calls PRIVATE rf_test_programs)

# Not for ctest, since the kernel's scheduler does not repeat.
add_executable(test_generated_native native.c)
target_link_libraries(test_generated_native PRIVATE rf_test_programs)
add_dependencies(test_generated_native rf_cc)
add_custom_target(generated_native COMMAND test_generated_native ${PROJECT_BINARY_DIR} 0 10000 USES_TERMINAL)
