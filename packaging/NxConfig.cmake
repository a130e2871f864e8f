# find_package(Nx): the targets Nx::nxc and Nx::libnx, and the functions nx_add_library and nx_add_executable.
include("${CMAKE_CURRENT_LIST_DIR}/NxTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/NxFunctions.cmake")
