# examples/llama: real models against llama.cpp's results on every CPU target, and the program as a user meets it.

set(llama_models ${PROJECT_SOURCE_DIR}/../shared/data/llm/models)
set(same_bits tests/llama/same-bits $<TARGET_FILE:nxc> ${llama_models})

nx_add_test(llama.units COMMAND nxc test examples/llama/sampler.nx examples/llama/vectors.nx)
nx_add_test(llama.models COMMAND nxc run --verify tests/llama/expected.nx -- ${llama_models})
nx_add_test(llama.models.wasm COMMAND ${same_bits} --target wasm32-wasi)
nx_add_test(llama.models.baseline FULL COMMAND ${same_bits} --cpu x86-64)
nx_add_test(llama.models.O0 FULL COMMAND ${same_bits} -O0)
nx_add_test(llama.models.riscv FULL COMMAND ${same_bits} --target riscv64-linux)
