# The rf command, its manual page and its completion.

# The assembler embeds the page, which the compiler's list of dependencies does not show.
set(report ${PROJECT_SOURCE_DIR}/runtime/supervisor/report)
set_source_files_properties(${report}/render_html.c TARGET_DIRECTORY rf_supervisor PROPERTIES
                            OBJECT_DEPENDS "${report}/page.html;${report}/page.css;${report}/page.js")

# As an archive, so that a program takes the supervisor and leaves the worker and the interposers.
add_library(rf_command STATIC $<TARGET_OBJECTS:rf_supervisor> $<TARGET_OBJECTS:rf_base> $<TARGET_OBJECTS:rf_arch>)
set_target_properties(rf_command PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(rf_command PUBLIC rf_runtime_flags)

add_executable(rf main.c)
target_link_libraries(rf PRIVATE rf_command)

add_executable(rf_describe describe.c)
target_link_libraries(rf_describe PRIVATE rf_command)
set_target_properties(rf_describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(manual ${PROJECT_BINARY_DIR}/share/man/man1/rf.1)
set(completion ${PROJECT_BINARY_DIR}/share/bash-completion/completions/rf)
add_custom_command(OUTPUT ${manual} ${completion}
                   COMMAND rf_describe ${CMAKE_CURRENT_SOURCE_DIR}/completion.bash ${manual} ${completion}
                   DEPENDS rf_describe completion.bash VERBATIM)
add_custom_target(rf_manual ALL DEPENDS ${manual} ${completion})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES ${manual} DESTINATION share/man/man1)
  install(FILES ${completion} DESTINATION share/bash-completion/completions)
endif()
