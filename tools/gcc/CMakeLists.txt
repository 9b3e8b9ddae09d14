# What GCC is given: librf_gcc.a, and the folder lib/rf/gcc.

add_library(rf_gcc_hooks STATIC hooks.c)
target_include_directories(rf_gcc_hooks PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(rf_gcc_hooks PRIVATE -O2 -g0 -fPIC -fno-plt -mcx16 -fno-stack-protector -fcf-protection=none
                                            -fno-lto)
set_target_properties(rf_gcc_hooks PROPERTIES OUTPUT_NAME rf_gcc ARCHIVE_OUTPUT_DIRECTORY $<1:${RF_LIB_DIR}>)

add_executable(rf_gcc_filter filter.c ${PROJECT_SOURCE_DIR}/pass/text/x86.c ${PROJECT_SOURCE_DIR}/pass/text/readings.c)
target_include_directories(rf_gcc_filter PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/pass
                                                 ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(rf_gcc_filter PRIVATE _GNU_SOURCE)
set_target_properties(rf_gcc_filter PROPERTIES OUTPUT_NAME rf-gcc-filter
                                               RUNTIME_OUTPUT_DIRECTORY $<1:${RF_LIB_DIR}/rf/gcc>)
add_dependencies(rf_gcc_hooks rf_gcc_filter)

configure_file(gcc.specs ${RF_LIB_DIR}/rf/gcc/gcc.specs COPYONLY)
