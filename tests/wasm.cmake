# WebAssembly: the cases and the standard library under Node, the formats under wabt, and the JavaScript side.

set(wasi --target wasm32-wasi)
set(wasm_cases tests/cases/language tests/cases/pitfalls tests/cases/intrinsics tests/cases/vectorize bench/programs)
nx_add_cases(wasm.cases.O2 FOLDERS ${wasm_cases} OPTIONS ${wasi} -O2 --verify)
nx_add_cases(wasm.cases.O0 FOLDERS ${wasm_cases} OPTIONS ${wasi} -O0 --verify)
nx_add_cases(wasm.cases.no_simd FULL FOLDERS ${wasm_cases} OPTIONS ${wasi} --cpu -simd128 --verify)
nx_add_cases(wasm.cases.interp FULL FOLDERS ${wasm_cases} OPTIONS ${wasi} --interp)

set(wasm_data ${PROJECT_SOURCE_DIR}/../shared/data)
nx_add_test(wasm.std.crypto COMMAND nxc run ${wasi} tests/vectors/crypto.nx -- ${wasm_data}/crypto)
nx_add_test(wasm.std.quant COMMAND nxc run ${wasi} tests/vectors/quant.nx -- ${wasm_data}/llm/quant)
nx_add_test(wasm.std.system COMMAND nxc test ${wasi} runtime/std/mem.nx runtime/std/os.nx runtime/std/thread.nx)

nx_add_test(wasm.modules.O2 COMMAND node tests/wasm/modules.mjs $<TARGET_FILE:nxc> -O2)
nx_add_test(wasm.modules.O0 FULL COMMAND node tests/wasm/modules.mjs $<TARGET_FILE:nxc> -O0)
foreach(part wasi bindings browser)
  nx_add_test(wasm.${part} COMMAND node tests/wasm/${part}.mjs $<TARGET_FILE:nxc>)
endforeach()
