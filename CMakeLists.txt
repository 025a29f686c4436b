# For FetchContent and add_subdirectory: builds the crate with cargo, and defines cdtree::cdtree, which is static
# unless BUILD_SHARED_LIBS is on. To install cdtree, use `make install`.
cmake_minimum_required(VERSION 3.18)
project(cdtree LANGUAGES C)

find_program(CDTREE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(CDTREE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds cdtree")
set(prefix "${CDTREE_TARGET_DIR}/release/libcdtree")
set(shared "${prefix}${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(static "${prefix}${CMAKE_STATIC_LIBRARY_SUFFIX}")

add_custom_target(cdtree_cargo
  COMMAND "${CDTREE_CARGO}" build --release --locked --target-dir "${CDTREE_TARGET_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${shared}" "${static}"
  USES_TERMINAL VERBATIM)

include(packaging/cdtree-import.cmake)
cdtree_import(cdtree_shared SHARED "${shared}" "${CMAKE_CURRENT_SOURCE_DIR}/include" GLOBAL)
cdtree_import(cdtree_static STATIC "${static}" "${CMAKE_CURRENT_SOURCE_DIR}/include" GLOBAL)
set_property(TARGET cdtree_shared PROPERTY IMPORTED_NO_SONAME TRUE)
add_dependencies(cdtree_shared cdtree_cargo)
add_dependencies(cdtree_static cdtree_cargo)

add_library(cdtree::static ALIAS cdtree_static)
if(BUILD_SHARED_LIBS)
  add_library(cdtree::cdtree ALIAS cdtree_shared)
else()
  add_library(cdtree::cdtree ALIAS cdtree_static)
endif()
