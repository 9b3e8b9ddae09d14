# The search against a toy scheduler, which stands in for every layer below it.
foreach(name parts strategies systematic shrink values)
  rf_unit_test(search_${name} SOURCES ${name}.c toy.c LAYERS search base)
  # The toy ends executions by longjmp, after each of which AddressSanitizer would sweep its whole fake stack.
  set_tests_properties(unit/search_${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=0)
endforeach()
