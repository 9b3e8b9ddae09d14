# Every program in a folder here is a test of the whole tool. Its header gives the verdict; see `run`.

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
foreach(program IN LISTS programs)
  add_test(NAME programs/${program} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR}
                                            ${CMAKE_CURRENT_SOURCE_DIR}/${program})
  set_tests_properties(programs/${program} PROPERTIES LABELS programs TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

# These are built with GCC too.
foreach(program field/weak_cas_single_attempt.cpp field/tagged_stack_stale_tag.c field/spin_barrier_double_reset.c
                legacy/asm_load_of_freed_node.c legacy/asm_spin_never_released.c legacy/assembly_add_without_lock.c
                legacy/volatile_peterson_unfenced.c process/ctype_cache.cpp sync/cancel_cleanup.c
                sync/cancel_ends_join_cycle.c sync/double_width_cas.c sync/forced_unwind.cpp sync/futures.cpp
                verdicts/main_returns_nothing.c)
  add_test(NAME gcc/${program} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR}
                                       ${CMAKE_CURRENT_SOURCE_DIR}/${program})
  set_tests_properties(gcc/${program} PROPERTIES LABELS programs TIMEOUT 600 SKIP_RETURN_CODE 77
                                                 ENVIRONMENT "RF_TEST_CC=rf-gcc;RF_TEST_CXX=rf-g++")
endforeach()
