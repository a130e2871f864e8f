nx_add_layer(tools/conform driver)
nx_add_layer(tools/lsp driver)

add_executable(nxc)
add_executable(Nx::nxc ALIAS nxc)
nx_add_sources(nxc ${CMAKE_CURRENT_SOURCE_DIR}/nxc)
target_link_libraries(nxc PRIVATE nx_tools_conform nx_tools_lsp CLI11::CLI11)
set_target_properties(nxc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(libnx SHARED libnx/nx.cpp)
add_library(Nx::libnx ALIAS libnx)
target_link_libraries(libnx PRIVATE nx_driver)
target_include_directories(libnx INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/libnx>
                                           $<INSTALL_INTERFACE:include>)
set_target_properties(libnx PROPERTIES OUTPUT_NAME nx VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                       PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/libnx/nx.h
                                       LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(nxc PRIVATE NX_VERSION="${PROJECT_VERSION}")
target_compile_definitions(libnx PRIVATE NX_VERSION="${PROJECT_VERSION}")

if(NX_TESTS)
  nx_add_layer(tools/fuzz driver)
  add_executable(nxfuzz nxfuzz/main.cpp)
  target_link_libraries(nxfuzz PRIVATE nx_tools_fuzz)
  set_target_properties(nxfuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
