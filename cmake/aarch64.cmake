# A toolchain file for Clang, with Debian's cross libc and linker.
# PKG_CONFIG_LIBDIR says where the dependencies are.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
