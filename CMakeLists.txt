cmake_minimum_required(VERSION 4.4)
project(subvec VERSION 1.1.0 LANGUAGES C
        DESCRIPTION "Learns word vectors with character n-grams, and serves them")

if((CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "libsubvec needs GCC 16 or Clang 22, and ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
endif()

option(SUBVEC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SUBVEC_BUILD_PROGRAM "Build the subvec program" ${PROJECT_IS_TOP_LEVEL})
option(SUBVEC_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SUBVEC_WERROR "Treat warnings as errors" OFF)
set(SUBVEC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# All of these end with this directory, so a parent project's targets are untouched.
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_XOPEN_SOURCE=700)
add_compile_options(-Wall -Wextra -Wconversion -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${SUBVEC_WERROR}>:-Werror>)
if(SUBVEC_SANITIZE)
  # A report needs only the line tables of -g1, which are quicker to make than all of -g.
  add_compile_options(-fsanitize=${SUBVEC_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${SUBVEC_SANITIZE})
endif()

include(GNUInstallDirs)
add_subdirectory(lib)
if(SUBVEC_BUILD_PROGRAM OR SUBVEC_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(SUBVEC_INSTALL)
  include(cmake/install.cmake)
endif()
if(SUBVEC_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
if(SUBVEC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
