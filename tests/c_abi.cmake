# Arguments and results across `extern` and `export`, against gcc.

nx_add_test(c_abi.x86 FULL COMMAND tests/oracles/c-abi $<TARGET_FILE:nxc> x86_64-linux -O2 --verify)
nx_add_test(c_abi.x86.O0 FULL COMMAND tests/oracles/c-abi $<TARGET_FILE:nxc> x86_64-linux -O0)
nx_add_test(c_abi.riscv FULL COMMAND tests/oracles/c-abi $<TARGET_FILE:nxc> riscv64-linux -O2 --verify)
