# The optimizer's file tests: their remarks and IR, and their expectations on each CPU target and in the interpreter.

set(file_tests tests/run-file-tests $<TARGET_FILE:nxc> tests/opt)
nx_add_test(opt COMMAND ${file_tests})
nx_add_test(opt.reference COMMAND ${file_tests} -- --interp -O0)
nx_add_test(opt.riscv COMMAND ${file_tests} -- --target riscv64-linux)
nx_add_test(opt.wasm FULL COMMAND ${file_tests} -- --target wasm32-wasi)
