# The search against a toy scheduler, which stands in for every layer below it.
foreach(name parts strategies systematic shrink)
  rf_unit_test(search_${name} SOURCES ${name}.c toy.c LAYERS search base)
endforeach()
