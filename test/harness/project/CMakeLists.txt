cmake_minimum_required(VERSION 3.19)
project(harnesses C)
enable_testing()
find_package(rf REQUIRED)

add_executable(tests ../programs/tests.c)
rf_instrument(tests)
rf_discover_tests(tests OPTIONS --runs=100 --seed=1)

add_executable(forgotten ../programs/tests.c)
target_link_libraries(forgotten PRIVATE rf::headers)
rf_discover_tests(forgotten TEST_PREFIX forgotten_)

add_executable(fuzzer EXCLUDE_FROM_ALL ../programs/commands.c)
rf_instrument(fuzzer)
target_link_libraries(fuzzer PRIVATE rf::fuzzer)
