# Every installed path is relative to another, so the tree can be moved.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# Not Requires.private, which would make static users install all that libarchive was built from.
list(JOIN SUBVEC_LINK_LIBRARIES " " private_libraries)
configure_file(cmake/subvec.pc.in subvec.pc @ONLY)
write_basic_package_version_file(subvec-config-version.cmake COMPATIBILITY SameMajorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME subvec)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/subvec)
install(TARGETS subvec subvec_static EXPORT subvec-targets)
install(EXPORT subvec-targets NAMESPACE subvec:: DESTINATION ${package_folder})
install(FILES cmake/subvec-config.cmake ${PROJECT_BINARY_DIR}/subvec-config-version.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/subvec.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES include/subvec.h TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/subvec)

function(install_program target component)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${bindir_to_libdir}")
  install(TARGETS ${target} COMPONENT ${component})
endfunction()

if(TARGET subvec_program)
  install_program(subvec_program subvec)
  install(FILES docs/subvec.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
if(TARGET subvec_mpi)
  install_program(subvec_mpi mpi)
endif()
