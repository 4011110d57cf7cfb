file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main.c$")
add_library(subvec_commands OBJECT ${command_sources})
target_link_libraries(subvec_commands PUBLIC subvec m)

function(add_program target name main)
  add_executable(${target} ${main})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE subvec_commands ${ARGN})
endfunction()

add_program(subvec_program subvec cli/main.c)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_program(subvec_mpi subvec-mpi mpi/main.c MPI::MPI_C)
  target_compile_definitions(subvec_mpi PRIVATE _GNU_SOURCE) # for the affinity calls
endif()

# The tests build these against an installed copy. This target only tells tools how to read them.
file(GLOB short_examples CONFIGURE_DEPENDS *.c)
add_library(subvec_examples OBJECT EXCLUDE_FROM_ALL ${short_examples})
target_link_libraries(subvec_examples PRIVATE subvec)
