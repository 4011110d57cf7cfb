# Every installed path is relative to another, so the tree can be moved.
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(JOIN SUBVEC_DEPENDENCIES_LDFLAGS " " private_libraries)
configure_file(cmake/subvec.pc.in subvec.pc @ONLY)

install(TARGETS subvec subvec_static)
install(FILES include/subvec.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/subvec.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)

if(TARGET subvec_program)
  set_target_properties(subvec_program PROPERTIES INSTALL_RPATH "$ORIGIN/${bindir_to_libdir}")
  install(TARGETS subvec_program)
endif()
