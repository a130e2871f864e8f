# Every opcode against the interpreter, and arithmetic against the WebAssembly specification, on each CPU target.
# riscv.cmake has more runs of `conform`.

target_link_libraries(nx_tests PRIVATE nx_tools_conform GTest::gmock Zydis)

nx_add_test(conform.native COMMAND nxc conform)
nx_add_test(conform.x86-64 COMMAND nxc conform --cpu x86-64)
nx_add_test(conform.wasm32 COMMAND nxc conform --target wasm32-wasi)
nx_add_test(conform.x86-64-v2 FULL COMMAND nxc conform --verify --seed 2 --cpu x86-64-v2,+aes,+pclmul)
nx_add_test(conform.x86-64-v3 FULL COMMAND nxc conform --verify --seed 3 --cpu x86-64-v3)
nx_add_test(conform.rv64gcv FULL COMMAND nxc conform --verify --seed 5 --target riscv64-linux --cpu rv64gcv_zfh)

nx_add_test(baseline.qemu64 COMMAND tests/oracles/baseline $<TARGET_FILE:nxc>)

set(numerics tests/vectors/wasm_numerics.nx -- ${PROJECT_SOURCE_DIR}/../shared/data/wasm-spec)
nx_add_test(numerics.interp COMMAND nxc run --interp ${numerics})
nx_add_test(numerics.x86-64 COMMAND nxc run --cpu x86-64 ${numerics})
foreach(target x86_64-linux riscv64-linux wasm32-wasi)
  nx_add_test(numerics.${target} COMMAND nxc run --target ${target} ${numerics})
endforeach()
