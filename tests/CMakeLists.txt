add_executable(bench_kernels bench/kernels.c)
target_include_directories(bench_kernels PRIVATE ../lib)
target_link_libraries(bench_kernels PRIVATE subvec_static)
