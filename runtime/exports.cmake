# cmake -DNM=... -DOBJECT=... -DTABLE=... -P exports.cmake: writes rf_exports, of hooks/binding.c, as assembly.

execute_process(COMMAND ${NM} --extern-only --defined-only --portability ${OBJECT} OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[A-Za-z0-9_]+ [TW] " names "${listing}")
list(TRANSFORM names REPLACE " .*" "")
list(SORT names)

set(text ".section .data.rel.ro,\"aw\"\n.balign 8\n.globl rf_exports, rf_exports_end\n")
string(APPEND text ".hidden rf_exports, rf_exports_end\nrf_exports:\n")
foreach(name IN LISTS names)
  string(APPEND text ".pushsection .rodata\n1: .asciz \"${name}\"\n.popsection\n.quad 1b, ${name}\n")
endforeach()
file(WRITE ${TABLE} "${text}rf_exports_end:\n")
