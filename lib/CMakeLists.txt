find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SUBVEC_DEPENDENCIES REQUIRED libarchive libisal liblzma libzstd libutf8proc json-c)
pkg_check_modules(SUBVEC_XXHASH REQUIRED libxxhash) # used as a header alone

# Not every system has pkg-config files for these. Fedora has none for OpenBLAS.
set(libraries ${SUBVEC_DEPENDENCIES_LDFLAGS})
foreach(name openblas bz2 csv)
  find_library(SUBVEC_${name}_LIBRARY ${name} REQUIRED)
  list(APPEND libraries ${SUBVEC_${name}_LIBRARY})
endforeach()
set(SUBVEC_LINK_LIBRARIES ${libraries} CACHE INTERNAL "")
# Every BLAS has a cblas.h, so look for a header that only OpenBLAS keeps beside it.
find_path(SUBVEC_openblas_INCLUDE_DIR openblas_config.h REQUIRED
          PATH_SUFFIXES openblas openblas-pthread openblas-openmp openblas-serial)

# Both libraries are made from the same objects.
function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE . ../include)
  target_include_directories(${name} SYSTEM PRIVATE ${SUBVEC_openblas_INCLUDE_DIR}
                                                    ${SUBVEC_DEPENDENCIES_INCLUDE_DIRS}
                                                    ${SUBVEC_XXHASH_INCLUDE_DIRS})
  target_compile_definitions(${name} PRIVATE SV_VERSION="${PROJECT_VERSION}" XXH_INLINE_ALL)
  # Unoptimised, training is thirty times slower, whatever a parent project's build type.
  target_compile_options(${name} PRIVATE -fno-math-errno $<$<NOT:$<CONFIG:Debug>>:-O3>)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

macro(add_vector_kernels target)
  add_objects(subvec_${target} ${vector_sources})
  target_compile_definitions(subvec_${target} PRIVATE SV_TARGET=${target} SV_TARGET_NAME="${target}")
  target_compile_options(subvec_${target} PRIVATE -ffp-contract=fast ${ARGN})
endmacro()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB vector_sources CONFIGURE_DEPENDS kernels/vector*.c)
list(REMOVE_ITEM sources ${vector_sources})
add_objects(subvec_portable ${sources})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_vector_kernels(avx2 -mavx2 -mfma -mprfchw)
  add_vector_kernels(avx512 -mavx512f -mavx512bw -mfma -mprfchw)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_vector_kernels(neon)
endif()

add_library(subvec SHARED ${objects})
add_library(subvec_static STATIC ${objects})
foreach(library subvec subvec_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME subvec)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${SUBVEC_LINK_LIBRARIES} Threads::Threads m)
  add_library(subvec::${library} ALIAS ${library})
endforeach()

set(version_script ${PROJECT_SOURCE_DIR}/cmake/subvec.map)
set_target_properties(subvec PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                                        LINK_DEPENDS ${version_script})
target_link_options(subvec PRIVATE LINKER:--version-script=${version_script})
