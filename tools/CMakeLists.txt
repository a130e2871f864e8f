find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

nx_add_layer(tools/conform driver)

add_executable(nxc)
nx_add_sources(nxc ${CMAKE_CURRENT_SOURCE_DIR}/nxc)
target_link_libraries(nxc PRIVATE nx_tools_conform CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(nxc PRIVATE NX_VERSION="${PROJECT_VERSION}")
# Binding the C++ library at start-up would take longer than compiling a small program.
target_link_options(nxc PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(nxc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS nxc)
