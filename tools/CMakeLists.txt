# The commands, and what an install tree needs besides.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${RF_BIN_DIR}>)

# Pulls in the runtime even if every instrumented module refers to it weakly, and offers it to libraries that are
# opened later. The linker itself exports the functions of libc that the runtime interposes.
set(RF_LINK_FLAGS -Wl,-u,__rf_register)
foreach(pattern __rf_* rf_* __cxa_guard_* __tsan_* __lsan_* Annotate*)
  string(APPEND RF_LINK_FLAGS ,--export-dynamic-symbol=${pattern})
endforeach()

# Lets rf list the cases of a program that uses Check, and run one alone.
string(APPEND RF_LINK_FLAGS ,--wrap=_tcase_add_test)

# Puts the runtime between libFuzzer and the harness, and between the program's comparisons and libFuzzer.
set(RF_FUZZER_LINK_FLAGS -Wl,-u,LLVMFuzzerTestOneInput)
foreach(name TestOneInput Initialize CustomMutator CustomCrossOver)
  string(APPEND RF_FUZZER_LINK_FLAGS ,--wrap=LLVMFuzzer${name})
endforeach()
foreach(name cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8 switch)
  string(APPEND RF_FUZZER_LINK_FLAGS ,--wrap=__sanitizer_cov_trace_${name})
endforeach()
foreach(name memcmp memmem strcmp strncmp strstr strcasecmp strncasecmp strcasestr)
  string(APPEND RF_FUZZER_LINK_FLAGS ,--wrap=${name})
endforeach()

# From version 17 on, clang tells the plugin of no_sanitize("thread") if it is asked for this metadata. The list then
# keeps it from making any.
if(LLVM_VERSION_MAJOR GREATER_EQUAL 17)
  set(RF_METADATA_FLAG -fexperimental-sanitize-metadata=atomics)
  set(RF_METADATA_LIST_FLAG -fexperimental-sanitize-metadata-ignorelist=)
  set(RF_METADATA_LIST /lib/rf/no-metadata.txt)
  set(RF_METADATA_FLAGS "${RF_METADATA_FLAG} ${RF_METADATA_LIST_FLAG}\${prefix}${RF_METADATA_LIST}")
  set(metadata_definitions RF_METADATA_FLAG="${RF_METADATA_FLAG}" RF_METADATA_LIST="${RF_METADATA_LIST}"
                           RF_METADATA_LIST_FLAG="${RF_METADATA_LIST_FLAG}")
endif()
file(CONFIGURE OUTPUT ${RF_LIB_DIR}/rf/no-metadata.txt CONTENT "[metadata]\nsrc:*\n")

add_subdirectory(gcc)

function(rf_add_wrapper name compiler)
  string(MAKE_C_IDENTIFIER ${name} target)
  add_executable(${target} rf-cc/rf-cc.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE RF_COMPILER_NAME="${compiler}" ${ARGN}
                                               RF_LLVM_VERSION="${LLVM_VERSION_MAJOR}" RF_LINK_FLAGS="${RF_LINK_FLAGS}"
                                               RF_FUZZER_LINK_FLAGS="${RF_FUZZER_LINK_FLAGS}" ${metadata_definitions})
  add_dependencies(${target} rf_pass rf_rt rf_gcc_hooks)
endfunction()
rf_add_wrapper(rf-cc clang RF_COMPILER_PATH="${RF_CLANG}")
rf_add_wrapper(rf-c++ clang++ RF_COMPILER_PATH="${RF_CLANGXX}")
rf_add_wrapper(rf-gcc gcc RF_GCC_VARIABLE="RF_GCC")
rf_add_wrapper(rf-g++ g++ RF_GCC_VARIABLE="RF_GXX")

add_subdirectory(rf)

# The CMake package is whole in the build tree too. An enclosing project loads it from there.
include(CMakePackageConfigHelpers)
set(package ${RF_LIB_DIR}/cmake/rf)
configure_file(cmake/rfConfig.cmake.in ${package}/rfConfig.cmake @ONLY)
configure_file(cmake/rfFunctions.cmake ${package}/rfFunctions.cmake COPYONLY)
configure_file(cmake/rfDiscover.cmake ${package}/rfDiscover.cmake COPYONLY)
write_basic_package_version_file(${package}/rfConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/rf.pc.in ${RF_LIB_DIR}/pkgconfig/rf.pc @ONLY)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(${package}/rfConfig.cmake)
  add_custom_target(rf_tools)
  add_dependencies(rf_tools rf_pass rf_rt rf_preload rf_gcc_hooks rf)
  return()
endif()

# Always lib, never lib64: the tools find each other by these paths.
install(PROGRAMS ${RF_BIN_DIR}/rf ${RF_BIN_DIR}/rf-cc ${RF_BIN_DIR}/rf-c++ ${RF_BIN_DIR}/rf-gcc ${RF_BIN_DIR}/rf-g++
        DESTINATION bin)
install(FILES ${RF_LIB_DIR}/librf.so ${RF_LIB_DIR}/librf_rt.a ${RF_LIB_DIR}/librf_gcc.a DESTINATION lib)
install(DIRECTORY ${RF_LIB_DIR}/cmake ${RF_LIB_DIR}/pkgconfig ${RF_LIB_DIR}/rf DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/rf DESTINATION include)
install(PROGRAMS rf.sbatch DESTINATION share/rf)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/rf OPTIONAL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME rf-${PROJECT_VERSION}-llvm${LLVM_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The rf developers")
set(CPACK_PACKAGE_VENDOR rf)
set(CPACK_PACKAGE_DESCRIPTION "Searches the schedules of unmodified threaded programs, and replays those that fail.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, clang-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-${LLVM_VERSION_MAJOR}, libclang-rt-${LLVM_VERSION_MAJOR}-dev, gdb")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
