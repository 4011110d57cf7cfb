# `cpack` makes one tarball, and a .deb for each component, so that only subvec-mpi needs MPI.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME subvec-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The libsubvec authors" CACHE STRING "The maintainer that packages name")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_SUBVEC_PACKAGE_NAME subvec)
set(CPACK_DEBIAN_SUBVEC_DESCRIPTION "The libraries, the header and the subvec program.")
set(CPACK_DEBIAN_SUBVEC_PACKAGE_SUGGESTS
    "libopenblas-dev, libarchive-dev, libisal-dev, libbz2-dev, liblzma-dev, libzstd-dev, libcsv-dev, libjson-c-dev, libutf8proc-dev")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The subvec-mpi program, which trains on many machines.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "subvec (= ${PROJECT_VERSION})")

include(CPack)
