# Vertex and fragment stages, drawn through WebGPU and through Vulkan.

find_package(Vulkan REQUIRED)
add_executable(draw_spirv)
nx_add_sources(draw_spirv ${CMAKE_CURRENT_SOURCE_DIR}/graphics)
target_link_libraries(draw_spirv PRIVATE nx_options Vulkan::Vulkan)

set(draw tests/graphics/run $<TARGET_FILE:nxc> $<TARGET_FILE:draw_spirv>)
nx_add_test(graphics.mesh COMMAND ${draw} mesh --verify)
nx_add_test(graphics.features COMMAND ${draw} features --verify)
nx_add_test(graphics.features.O0 COMMAND ${draw} features -O0)
nx_add_test(graphics.odd COMMAND ${draw} odd --verify)
nx_add_test(graphics.refused COMMAND ${draw} refused)
