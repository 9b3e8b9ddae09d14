foreach(name glibc machine syscalls)
  rf_unit_test(arch_${name} SOURCES ${name}.c LAYERS base arch)
endforeach()
