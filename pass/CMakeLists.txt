# librf.so, the plugin. It links against nothing: the clang that loads it supplies LLVM.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp ${PROJECT_SOURCE_DIR}/common/*.c)
add_library(rf_pass MODULE ${sources})
target_include_directories(rf_pass PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(rf_pass SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(rf_pass PRIVATE _GNU_SOURCE RF_VERSION="${PROJECT_VERSION}")
# The C++ only forwards, and LLVM's headers are slow to optimize and to describe.
set_source_files_properties(plugin.cpp ir/shim.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1;-fno-rtti;-fno-exceptions")
set_target_properties(rf_pass PROPERTIES OUTPUT_NAME rf LIBRARY_OUTPUT_DIRECTORY $<1:${RF_LIB_DIR}>
                                         C_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
