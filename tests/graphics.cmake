# Vertex and fragment stages, drawn through WebGPU.

set(draw tests/graphics/run $<TARGET_FILE:nxc>)
nx_add_test(graphics.mesh COMMAND ${draw} mesh --verify)
nx_add_test(graphics.features COMMAND ${draw} features --verify)
nx_add_test(graphics.features.O0 COMMAND ${draw} features -O0)
nx_add_test(graphics.odd COMMAND ${draw} odd --verify)
nx_add_test(graphics.refused COMMAND ${draw} refused)
