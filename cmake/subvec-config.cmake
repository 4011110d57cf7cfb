# Defines subvec::subvec and subvec::subvec_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/subvec-targets.cmake)
