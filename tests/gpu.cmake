# Kernels as WGSL: on Dawn with whatever adapter there is, which without a GPU is SwiftShader, and on a second driver.

nx_add_cases(webgpu.cases FOLDERS tests/cases/gpu OPTIONS --device webgpu --verify)
nx_add_cases(webgpu.cases.O0 FULL FOLDERS tests/cases/gpu OPTIONS --device webgpu -O0 --interp)
nx_add_test(webgpu.conform COMMAND nxc conform --device webgpu)
nx_add_test(kernels.conform FULL COMMAND nxc conform --device interp)
nx_add_test(webgpu.own_host COMMAND node tests/gpu/own_host.mjs $<TARGET_FILE:nxc>)
nx_add_test(webgpu.errors COMMAND node tests/gpu/errors.mjs $<TARGET_FILE:nxc>)
nx_add_test(webgpu.naga FULL COMMAND node tests/gpu/naga.mjs $<TARGET_FILE:nxc>)
foreach(lanes 8 16)
  nx_add_test(webgpu.lavapipe.lanes${lanes} FULL COMMAND tests/gpu/on-lavapipe $<TARGET_FILE:nxc> ${lanes})
endforeach()
