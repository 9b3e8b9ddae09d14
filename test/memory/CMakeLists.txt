# Each structure against a naive one that keeps everything. The atomics' model has test/model.
foreach(name clock race shadow heap)
  rf_unit_test(memory_${name} SOURCES ${name}.c LAYERS model memory program base arch)
endforeach()
