# Declares a SHARED or STATIC library that cargo built. Further arguments go to add_library.
function(cdtree_import target kind library headers)
  add_library(${target} ${kind} IMPORTED ${ARGN})
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${library}" INTERFACE_INCLUDE_DIRECTORIES "${headers}")
  if(kind STREQUAL "STATIC")
    target_link_libraries(${target} INTERFACE pthread ${CMAKE_DL_LIBS} m)
  endif()
  # Only the C++ headers need Eigen, so a C project works without it.
  if(NOT TARGET Eigen3::Eigen)
    find_package(Eigen3 QUIET NO_MODULE)
  endif()
  if(TARGET Eigen3::Eigen)
    # Its folders, since the target itself is not visible to a parent project.
    get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
    target_include_directories(${target} INTERFACE ${eigen_headers})
  endif()
endfunction()
