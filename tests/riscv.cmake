# RISC-V under QEMU, on Linux and on bare metal. A unit test compares the encoder with the GNU assembler.

set(rv_programs tests/cases/language tests/cases/pitfalls tests/cases/intrinsics tests/cases/vectorize)
set(rv_linux --target riscv64-linux)
set(rv_crypto --cpu rv64gcv_zba_zbb_zbc_zbs_zbkb_zkne_zknh)
set(rv_data ${PROJECT_SOURCE_DIR}/../shared/data)

nx_add_cases(riscv.O0 FOLDERS ${rv_programs} bench/programs OPTIONS ${rv_linux} -O0)
nx_add_cases(riscv.O2 FOLDERS ${rv_programs} bench/programs OPTIONS ${rv_linux} ${rv_crypto} --verify)
nx_add_cases(riscv.rv64gc FOLDERS ${rv_programs} bench/programs OPTIONS ${rv_linux} --verify --cpu rv64gc)
nx_add_cases(riscv.more FULL FOLDERS bench/more tests/cases/std OPTIONS ${rv_linux} --verify)
nx_add_cases(riscv.rv64gv_zfh FULL FOLDERS ${rv_programs} OPTIONS ${rv_linux} --verify --cpu rv64gv_zfh)

file(GLOB rv_vector_cases CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cases/language/*vector*.nx
     cases/pitfalls/*vector*.nx cases/intrinsics/*vector*.nx cases/intrinsics/*dot*.nx cases/intrinsics/simd*.nx
     cases/intrinsics/quantized*.nx)
foreach(vlen 256 512 1024)
  nx_add_cases(riscv.vlen${vlen} FOLDERS ${rv_vector_cases} OPTIONS ${rv_linux} --vlen ${vlen})
  nx_add_test(riscv.conform.vlen${vlen} FULL COMMAND nxc conform ${rv_linux} --vlen ${vlen})
endforeach()

# A board has no files.
file(GLOB rv_board_cases CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cases/language/*.nx)
list(FILTER rv_board_cases EXCLUDE REGEX "std_os")
nx_add_cases(riscv.board FOLDERS ${rv_board_cases} tests/cases/bare_metal OPTIONS --target riscv64-none --verify)
nx_add_cases(riscv.board.O0 FULL FOLDERS ${rv_board_cases} tests/cases/bare_metal OPTIONS --target riscv64-none -O0)
nx_add_cases(riscv.board.interp FULL FOLDERS ${rv_board_cases} OPTIONS --target riscv64-none --interp)

nx_add_test(riscv.tools COMMAND tests/riscv/tools.py $<TARGET_FILE:nxc>)
nx_add_test(riscv.conform COMMAND nxc conform ${rv_linux} ${rv_crypto})
nx_add_test(riscv.conform.rv64gc FULL COMMAND nxc conform ${rv_linux} --cpu rv64gc)
nx_add_test(riscv.nist COMMAND nxc run ${rv_linux} ${rv_crypto} tests/vectors/crypto.nx -- ${rv_data}/crypto)
nx_add_test(riscv.nist.rv64gc FULL COMMAND nxc run ${rv_linux} --cpu rv64gc
            tests/vectors/crypto.nx -- ${rv_data}/crypto)
nx_add_test(riscv.quant COMMAND nxc run ${rv_linux} tests/vectors/quant.nx -- ${rv_data}/llm/quant)
