# Builds the crate with cargo, and installs it. Under FetchContent or add_subdirectory it defines cdtree::static and
# cdtree::cdtree, which is static unless BUILD_SHARED_LIBS is on.
cmake_minimum_required(VERSION 3.18)
project(cdtree LANGUAGES C)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
file(READ Cargo.toml manifest)
foreach(key version abi)
  string(REGEX MATCH "\n${key} = \"([^\"]*)\"" line "${manifest}")
  string(TOUPPER ${key} name)
  set(${name} ${CMAKE_MATCH_1})
endforeach()

include(packaging/cdtree-import.cmake)
include(packaging/rust-target.cmake)
cdtree_platform(${ABI})
cdtree_rust_target(rust_target)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(CDTREE_INSTALL "Install cdtree's libraries and headers" ${is_top_level})
find_program(CDTREE_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(CDTREE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds cdtree")
set(CDTREE_RUST_TARGET "${rust_target}" CACHE STRING "Rust's name of the platform; empty for cargo's own")
get_filename_component(built "${CDTREE_TARGET_DIR}/${CDTREE_RUST_TARGET}/release" ABSOLUTE)

set(cargo_flags --release --locked --lib --target-dir "${CDTREE_TARGET_DIR}")
set(rustc_flags "")
set(add_soname_link "")
if(CDTREE_RUST_TARGET)
  list(APPEND cargo_flags --target ${CDTREE_RUST_TARGET})
endif()
if(CMAKE_CROSSCOMPILING AND NOT CDTREE_RUST_TARGET MATCHES "msvc")
  list(APPEND rustc_flags "-Clinker=${CMAKE_C_COMPILER}")
endif()
if(APPLE)
  list(APPEND rustc_flags -Clink-arg=-Wl,-install_name,${cdtree_soname})
elseif(NOT WIN32)
  list(APPEND rustc_flags -Clink-arg=-Wl,-soname,${cdtree_soname})
  set(add_soname_link COMMAND "${CMAKE_COMMAND}" -E create_symlink libcdtree.so "${built}/${cdtree_soname}")
endif()

set(outputs ${cdtree_static_file} ${cdtree_shared_file} ${cdtree_import_file})
list(TRANSFORM outputs PREPEND "${built}/")
add_custom_target(cdtree_cargo
  COMMAND "${CDTREE_CARGO}" rustc ${cargo_flags} -- ${rustc_flags}
  ${add_soname_link}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS ${outputs}
  USES_TERMINAL VERBATIM)

cdtree_import(cdtree_shared cdtree_static ${ABI} "${built}" "${built}" "${CMAKE_CURRENT_SOURCE_DIR}/include" GLOBAL)
add_dependencies(cdtree_shared cdtree_cargo)
add_dependencies(cdtree_static cdtree_cargo)

add_library(cdtree::static ALIAS cdtree_static)
if(BUILD_SHARED_LIBS)
  add_library(cdtree::cdtree ALIAS cdtree_shared)
else()
  add_library(cdtree::cdtree ALIAS cdtree_static)
endif()

if(CDTREE_INSTALL)
  add_custom_target(cdtree_libraries ALL)
  add_dependencies(cdtree_libraries cdtree_cargo)
  include(packaging/install.cmake)
endif()
