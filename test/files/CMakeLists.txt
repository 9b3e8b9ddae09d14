# --files=undo, against the real kernel. Every script here but lib.sh tests whole commands.

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(REMOVE_ITEM scripts lib.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME files/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(files/${name} PROPERTIES LABELS files TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
