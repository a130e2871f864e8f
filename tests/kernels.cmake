# Kernels on the reference device. Only that device finds the races and missed barriers in tests/cases/gpu_checked.

set(kernel_cases tests/cases/gpu tests/cases/gpu_f64 tests/cases/gpu_checked)
nx_add_cases(kernels.lanes4 FOLDERS ${kernel_cases} OPTIONS --lanes 4 --interp --verify)
nx_add_cases(kernels.lanes32 FOLDERS ${kernel_cases} OPTIONS --lanes 32)
nx_add_cases(kernels.lanes64 FOLDERS ${kernel_cases} OPTIONS --lanes 64 -O0)
nx_add_cases(kernels.wasm_host FULL FOLDERS ${kernel_cases} OPTIONS --target wasm32-wasi --interp -O2)
