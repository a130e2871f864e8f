# Random programs against the interpreter.

nx_add_test(fuzz COMMAND nxfuzz --count 400 --verify x86_64-linux x86_64-linux:x86-64 riscv64-linux wasm32-wasi)
nx_add_test(fuzz.long FULL COMMAND nxfuzz --seed 1000 --count 20000)

# Random kernels against the reference device. Drivers that run on the CPU take most of a second to compile one.
set(validate_kernels tests/oracles/generated-kernels $<TARGET_FILE:nxc> $<TARGET_FILE:nxfuzz>)
nx_add_test(fuzz.kernels COMMAND nxfuzz --kernels --count 12 --level 2 --verify interp vulkan webgpu opencl)
nx_add_test(fuzz.kernels.valid COMMAND ${validate_kernels} 40)
nx_add_test(fuzz.kernels.long FULL COMMAND nxfuzz --kernels --seed 100 --count 200 vulkan vulkan-glsl webgpu opencl)
nx_add_test(fuzz.kernels.valid.long FULL COMMAND ${validate_kernels} 500)

# The unit tests plant a bug by standing between the back ends and the allocator.
set(allocator
    _ZN2nx18allocate_registersERKNS_15MachineFunctionERKNS_12RegisterFileENS_16AllocationEffortERNS_5ArenaERNS_10AllocationE)
target_compile_definitions(nx_tests PRIVATE NX_ALLOCATOR_SYMBOL="${allocator}")
target_link_options(nx_tests PRIVATE LINKER:--wrap=${allocator})
target_link_libraries(nx_tests PRIVATE nx_tools_fuzz)

foreach(target x86_64-linux riscv64-linux wasm32-wasi)
  foreach(level O0 O2)
    nx_add_cases(reduced.${target}.${level} FOLDERS tests/cases/reduced OPTIONS -${level} --verify --target ${target})
  endforeach()
endforeach()
nx_add_cases(reduced.x86-64 FOLDERS tests/cases/reduced OPTIONS --verify --cpu x86-64)
