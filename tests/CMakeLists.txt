find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC support ../lib)
target_compile_definitions(test_support PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC subvec_static PkgConfig::CMOCKA)

# Each of these files is one CMocka program.
file(GLOB c_tests CONFIGURE_DEPENDS */test_*.c)
list(FILTER c_tests EXCLUDE REGEX "/(faults|fuzz)/[^/]*$")
foreach(source ${c_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Debian lets a system swap in any of three builds of OpenBLAS, which fail in different ways.
file(GLOB openblas_builds /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-*/libopenblas.so.0)
if(openblas_builds) # The system's own choice has the ordinary run of each test.
  file(REAL_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libopenblas.so.0 chosen)
  cmake_path(REPLACE_FILENAME chosen libopenblas.so.0)
  list(REMOVE_ITEM openblas_builds ${chosen})
endif()
foreach(library ${openblas_builds})
  get_filename_component(folder ${library} DIRECTORY)
  get_filename_component(build ${folder} NAME)
  foreach(name test_providers test_equations test_trainer)
    add_test(NAME ${name}_${build} COMMAND ${name})
    set_tests_properties(${name}_${build} PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${folder})
  endforeach()
endforeach()

# Debian's interpreter comes first, because it is the one that has Debian's NumPy.
find_program(SUBVEC_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB python_tests CONFIGURE_DEPENDS program/test_*.py train/test_*.py)
if(NOT SUBVEC_SANITIZE) # A sanitized library cannot be loaded into an ordinary host.
  file(GLOB host_tests CONFIGURE_DEPENDS hosts/test_*.py)
endif()
set(python_environment SUBVEC_BUILD=${PROJECT_BINARY_DIR} SUBVEC_LIBRARY=$<TARGET_FILE:subvec>
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${PROJECT_SOURCE_DIR}/examples/python)
foreach(script ${python_tests} ${host_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND ${SUBVEC_PYTHON} -B ${script} -v)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${python_environment}")
endforeach()

# A fresh build has no timings to go by, and a long test that started last would finish alone.
foreach(name test_install test_emulated test_abi test_mpi test_fasttext test_classifiers
             test_robustness test_local_sgd test_damage)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES COST 50)
  endif()
endforeach()

# AddressSanitizer maps megabytes for each thread to find uses of a returned function's variables.
# This and the fault sweeps start threads by the thousand, and other tests reach the same code.
set(with_many_threads ASAN_OPTIONS=detect_stack_use_after_return=0)
set_tests_properties(test_local_sgd PROPERTIES ENVIRONMENT ${with_many_threads})

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_include_directories(bench_${name} PRIVATE ../lib)
  target_link_libraries(bench_${name} PRIVATE subvec_static)
endforeach()

add_subdirectory(faults)
add_subdirectory(fuzz)
