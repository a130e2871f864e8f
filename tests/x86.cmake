# The cases and the benchmark programs on the host, compiled and interpreted.

set(programs tests/cases/language tests/cases/pitfalls tests/cases/intrinsics tests/cases/vectorize)
nx_add_cases(cases.errors FOLDERS tests/cases/errors)
nx_add_cases(cases.interp FOLDERS ${programs} OPTIONS --interp)
nx_add_cases(cases.interp.O2 FOLDERS ${programs} OPTIONS --interp -O2)
nx_add_cases(cases.O0 FOLDERS ${programs} bench/programs bench/more OPTIONS -O0)
nx_add_cases(cases.O2 FOLDERS ${programs} bench/programs bench/more OPTIONS -O2 --verify)
nx_add_cases(cases.x86-64 FOLDERS ${programs} bench/programs bench/more OPTIONS --verify --cpu x86-64)
nx_add_cases(cases.x86-64-v2 FOLDERS ${programs} OPTIONS --verify --cpu x86-64-v2)
nx_add_cases(cases.O0.x86-64 FULL FOLDERS ${programs} bench/programs bench/more OPTIONS -O0 --verify --cpu x86-64)
nx_add_cases(cases.O1 FULL FOLDERS ${programs} bench/programs bench/more OPTIONS -O1 --verify)
nx_add_cases(cases.unchecked FULL FOLDERS bench/programs bench/more OPTIONS --unchecked --verify)
nx_add_cases(cases.interp.benchmarks FULL FOLDERS bench/programs bench/more OPTIONS --interp)

nx_add_test(assembly.native COMMAND tests/oracles/assembly $<TARGET_FILE:nxc> -O2)
nx_add_test(assembly.x86-64 FULL COMMAND tests/oracles/assembly $<TARGET_FILE:nxc> -O0 --cpu x86-64)
