# The linker sends the library's calls of these through faults.c.
set(wrapped calloc aligned_alloc realloc malloc free archive_read_new archive_read_free iconv_open
            iconv_close pthread_create pthread_join open mkstemp fcntl close stat fstat scandir mmap munmap
            read pread write fsync linkat rename json_tokener_new_ex json_tokener_free)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} digest.c)
  target_link_libraries(${name} PRIVATE test_support)
  if(name STREQUAL test_threads AND SUBVEC_SANITIZE MATCHES thread)
    # ThreadSanitizer cannot lay out its memory where addresses are very random.
    add_test(NAME ${name} COMMAND setarch -R $<TARGET_FILE:${name}>)
  else()
    add_test(NAME ${name} COMMAND ${name})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 300) # A fault can show as a deadlock.
endforeach()

target_sources(test_sweeps PRIVATE faults.c recycling.c)
target_link_options(test_sweeps PRIVATE ${wrapped})
# As recycling.c does for AddressSanitizer, these make glibc keep large blocks for the next attempt.
set_tests_properties(test_sweeps PROPERTIES ENVIRONMENT
                     "MALLOC_MMAP_THRESHOLD_=33554432;MALLOC_TRIM_THRESHOLD_=268435456;${with_many_threads}")
set_tests_properties(test_sweeps PROPERTIES COST 100) # The longest test starts first.
target_include_directories(test_sweeps SYSTEM PRIVATE ${SUBVEC_DEPENDENCIES_INCLUDE_DIRS})
target_include_directories(test_host SYSTEM PRIVATE ${SUBVEC_openblas_INCLUDE_DIR})

set_tests_properties(test_threads PROPERTIES LABELS threads)
add_custom_target(thread_tests DEPENDS test_threads)

# Each build of OpenBLAS has its own way with threads and with forks.
foreach(library ${openblas_builds})
  get_filename_component(folder ${library} DIRECTORY)
  get_filename_component(build ${folder} NAME)
  add_test(NAME test_host_${build} COMMAND test_host)
  set_tests_properties(test_host_${build} PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${folder})
endforeach()
