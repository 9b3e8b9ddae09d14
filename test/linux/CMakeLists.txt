# rf's models against the real kernel and libc. The interpreter is built twice: here, and with rf-cc by the test.

file(GLOB interpreter CONFIGURE_DEPENDS interpreter/*.c)
add_executable(linux_interpreter ${interpreter})
target_compile_definitions(linux_interpreter PRIVATE RF_TEST_NATIVE)
target_link_libraries(linux_interpreter PRIVATE rf_runtime_flags -pthread)

rf_generated_test(linux/calls linux_calls 300 20000 compare.c)
add_dependencies(test_linux_calls linux_interpreter)
target_compile_definitions(test_linux_calls PRIVATE NATIVE_INTERPRETER="$<TARGET_FILE:linux_interpreter>"
                                                    SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
