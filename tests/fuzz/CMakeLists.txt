# Each fuzz_*.c is an ordinary test, and with SUBVEC_FUZZ (see run.sh) a libFuzzer program as well.
option(SUBVEC_FUZZ "Build the libFuzzer programs" OFF)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name}_objects OBJECT ${source} fuzz.c)
  target_link_libraries(${name}_objects PUBLIC test_support)
  target_link_options(${name}_objects INTERFACE LINKER:--wrap=fsync)

  add_executable(test_${name} replay.c)
  target_link_libraries(test_${name} PRIVATE ${name}_objects)
  string(REPLACE fuzz_ "" subject ${name})
  target_compile_definitions(test_${name} PRIVATE FOUND="${CMAKE_CURRENT_SOURCE_DIR}/found/${subject}-*")
  add_test(NAME test_${name} COMMAND test_${name})

  if(SUBVEC_FUZZ)
    add_executable(${name} engine.c)
    target_link_libraries(${name} PRIVATE ${name}_objects -fsanitize=fuzzer)
  endif()
endforeach()
