file(GLOB program_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(subvec_program ${program_sources})
set_target_properties(subvec_program PROPERTIES OUTPUT_NAME subvec
                                                RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(subvec_program PRIVATE subvec m)
