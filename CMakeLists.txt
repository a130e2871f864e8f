cmake_minimum_required(VERSION 3.25)
project(nxc VERSION 0.1.0 LANGUAGES CXX)

option(NX_UNITY "Compile each folder as one file" ON)
option(NX_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

# A project that fetches this one keeps its own build type.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# libnx holds the same code as nxc, and shows only its C API.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/embed_scripts.cmake)
include(cmake/embed_std.cmake)
include(cmake/folders.cmake)
include(cmake/NxFunctions.cmake)
include(cmake/sanitizers.cmake)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_library(nx_options INTERFACE)
target_include_directories(nx_options INTERFACE ${PROJECT_SOURCE_DIR})
# The reference semantics round after every float operation, so the host compiler must not fuse any.
target_compile_options(nx_options INTERFACE -Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)
# A unity file includes the others, so GCC takes their anonymous namespaces for those of headers.
target_compile_options(nx_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_link_libraries(nx_options INTERFACE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

# The layers, lowest first. Each includes only from those before it.
nx_add_layer(support)
nx_add_layer(ir support)
nx_add_layer(frontend ir)
nx_add_layer(opt ir)
nx_add_layer(regalloc ir)
nx_add_layer(backends opt regalloc)
nx_add_layer(runtime backends)
nx_add_layer(driver frontend runtime)
nx_embed_scripts(nx_runtime)
nx_embed_std(nx_runtime)

add_subdirectory(tools)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()
if(NX_TESTS)
  enable_testing()
  add_subdirectory(selftest)
  add_subdirectory(tests)
endif()
