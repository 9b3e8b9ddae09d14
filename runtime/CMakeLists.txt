# The runtime: one object library a layer, and librf_rt.a, in which they are a single member.

add_library(rf_runtime_flags INTERFACE)
target_include_directories(rf_runtime_flags INTERFACE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}
                                                      ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(rf_runtime_flags INTERFACE _GNU_SOURCE RF_VERSION="${PROJECT_VERSION}")

# A step is many small calls, and a join of large clocks wants vectors. Packing a structure's fields into vectors loses.
# Every program links the runtime, and its full debug information would double the time that takes.
set(speed_flags -O3 -g1 -fno-plt -fno-tree-slp-vectorize $<$<C_COMPILER_ID:GNU>:-finline-limit=400>)

file(STRINGS layers RF_LAYERS REGEX "^runtime/")
list(TRANSFORM RF_LAYERS REPLACE "^runtime/" "")
list(REVERSE RF_LAYERS)
set_directory_properties(PROPERTIES CMAKE_CONFIGURE_DEPENDS layers)
foreach(layer IN LISTS RF_LAYERS ITEMS common)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.c ${PROJECT_SOURCE_DIR}/${layer}/*.c)
  if(NOT sources)
    continue()
  endif()
  add_library(rf_${layer} OBJECT ${sources})
  target_link_libraries(rf_${layer} PUBLIC rf_runtime_flags)
  # A fiber changes thread pointer between two frames, which a stack protector's canary or a shadow stack forbids.
  target_compile_options(rf_${layer} PRIVATE -fPIE -fvisibility=hidden -fno-stack-protector -fcf-protection=none
                         -U_FORTIFY_SOURCE -fno-strict-aliasing -fasynchronous-unwind-tables -fno-lto)
  target_compile_options(rf_${layer} PRIVATE "$<$<NOT:$<CONFIG:Debug>>:${speed_flags}>")
  list(APPEND objects $<TARGET_OBJECTS:rf_${layer}>)
  list(APPEND layer_targets rf_${layer})
endforeach()

# One member, so that any reference pulls in every interposer, and with all but the interface made local. A first
# link tells what that interface is, and the second adds a table of it.
add_custom_command(
  OUTPUT rf_runtime.o
  COMMAND ${CMAKE_LINKER} -r -z noexecstack -T ${CMAKE_CURRENT_SOURCE_DIR}/runtime.ld -o layers.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden layers.o interface.o
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=interface.o -DTABLE=exports.s
          -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake
  COMMAND ${CMAKE_C_COMPILER} -c exports.s -o exports.o
  COMMAND ${CMAKE_LINKER} -r -z noexecstack -o rf_runtime.o layers.o exports.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden rf_runtime.o
  DEPENDS ${layer_targets} ${objects} runtime.ld exports.cmake
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(rf_rt STATIC ${CMAKE_CURRENT_BINARY_DIR}/rf_runtime.o)
set_target_properties(rf_rt PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The same code as a shared library, for --uninstrumented. There, a file that names a variable of libc's needs -fPIC,
# which would slow the others down; the link says if one is missing here.
file(GLOB_RECURSE sources harness/*.c supervisor/*.c worker/*.c os/*.c)
set_property(SOURCE ${sources} hooks/binary/uninstrumented.c hooks/binding.c hooks/linkage.c hooks/other_allocators.c
                    hooks/short_exit.c hooks/stdio.c model/location.c program/images.c sched/checks/output.c
                    sched/heap/leaks.c sched/lifecycle.c
             APPEND PROPERTY COMPILE_OPTIONS -fPIC)
set(preloaded ${RF_LIB_DIR}/rf/librf_preload.so)
add_custom_command(
  OUTPUT ${preloaded}
  COMMAND ${CMAKE_OBJCOPY} --strip-debug --remove-section=.preinit_array --remove-section=.rela.preinit_array layers.o
          preloaded.o
  COMMAND ${CMAKE_C_COMPILER} -shared -o ${preloaded} preloaded.o exports.o -pthread
          -Wl,-Bsymbolic,-z,initfirst,-z,now,-z,noexecstack,-init=rf_start_preloaded
  DEPENDS rf_rt
  VERBATIM)
add_custom_target(rf_preload ALL DEPENDS ${preloaded})
