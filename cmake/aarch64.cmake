# A toolchain file for Debian's cross compiler. PKG_CONFIG_LIBDIR says where the dependencies are.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
