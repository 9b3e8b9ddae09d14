foreach(name arena table)
  rf_unit_test(base_${name} SOURCES ${name}.c LAYERS base arch)
endforeach()
