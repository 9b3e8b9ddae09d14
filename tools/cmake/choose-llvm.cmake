# Chooses the one LLVM that the plugin is built for, and sets RF_CLANG and RF_CLANGXX to the compilers that can load it.
# In order: -DLLVM_DIR, the enclosing project's clang, LLVM 19, the newest supported.

set(versions 19 23 22 21 20 18 17 16 15 14)
if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(language CXX C)
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang" AND major IN_LIST versions)
      list(PREPEND versions ${major})
    endif()
  endforeach()
endif()

if(NOT LLVM_DIR)
  foreach(major IN LISTS versions)
    foreach(root /usr/lib/llvm-${major} /usr/lib64/llvm${major} /usr/lib/llvm${major} /usr/lib/llvm/${major})
      if(NOT LLVM_DIR AND EXISTS ${root}/lib/cmake/llvm/LLVMConfig.cmake AND EXISTS ${root}/bin/clang)
        set(LLVM_DIR ${root}/lib/cmake/llvm CACHE PATH "The folder of LLVMConfig.cmake" FORCE)
      endif()
    endforeach()
  endforeach()
endif()

# find_package would go on to some other LLVM.
if(LLVM_DIR AND NOT EXISTS ${LLVM_DIR}/LLVMConfig.cmake)
  message(FATAL_ERROR "LLVM_DIR is ${LLVM_DIR}, which has no LLVMConfig.cmake. Install that LLVM's headers, or correct it.")
endif()
find_package(LLVM CONFIG QUIET)
if(NOT LLVM_FOUND OR NOT LLVM_VERSION_MAJOR IN_LIST versions)
  message(FATAL_ERROR "rf needs clang and LLVM's headers, of one version from 14 to 23. On Debian or Ubuntu install "
                      "clang-19 and llvm-19-dev; elsewhere pass -DLLVM_DIR=<the folder of LLVMConfig.cmake>.")
endif()

set(RF_CLANG ${LLVM_TOOLS_BINARY_DIR}/clang)
set(RF_CLANGXX ${LLVM_TOOLS_BINARY_DIR}/clang++)
if(NOT EXISTS ${RF_CLANG})
  message(FATAL_ERROR "LLVM ${LLVM_PACKAGE_VERSION} has no ${RF_CLANG}. Install clang-${LLVM_VERSION_MAJOR}.")
endif()
message(STATUS "rf: building for LLVM ${LLVM_PACKAGE_VERSION} (${RF_CLANG})")
