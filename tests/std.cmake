# The standard library and the examples: `test` blocks, published vectors, and comparisons with other implementations.

set(std_data ${PROJECT_SOURCE_DIR}/../shared/data)

# A test that runs from the repository's root. Status 77 means that it skipped, and has said why.
function(nx_add_std_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "FULL" "" "COMMAND")
  add_test(NAME std.${name} COMMAND ${test_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(std.${name} PROPERTIES SKIP_RETURN_CODE 77)
  if(test_FULL)
    set_tests_properties(std.${name} PROPERTIES LABELS full)
  endif()
endfunction()

function(nx_skip_std_test name reason)
  nx_add_std_test(${name} COMMAND sh -c "echo 'skipped: ${reason}' && exit 77")
endfunction()

file(GLOB std_modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/std/*.nx
     ${PROJECT_SOURCE_DIR}/runtime/std/crypto/*.nx ${PROJECT_SOURCE_DIR}/runtime/std/hash/*.nx)
nx_add_std_test(modules.O0 COMMAND nxc test -O0 ${std_modules})
nx_add_std_test(modules.interp COMMAND nxc test --interp ${std_modules})

# `native` takes the hardware paths that this processor has, and `x86-64` the portable ones.
foreach(cpu native x86-64)
  set(run nxc run --verify --cpu ${cpu})
  nx_add_std_test(modules.${cpu} COMMAND nxc test --verify --cpu ${cpu} ${std_modules})
  nx_add_std_test(crypto.${cpu} COMMAND ${run} tests/vectors/crypto.nx -- ${std_data}/crypto)
  nx_add_std_test(hmac.${cpu} COMMAND ${run} tests/vectors/hmac.nx)
  nx_add_std_test(quant.${cpu} COMMAND ${run} tests/vectors/quant.nx -- ${std_data}/llm/quant)
  nx_add_std_test(q8_matvec.${cpu} COMMAND ${run} examples/q8_matvec.nx -- 64 256)
  nx_add_std_test(sha256sum.${cpu} COMMAND tests/oracles/sha256sum $<TARGET_FILE:nxc> --cpu ${cpu})
endforeach()

nx_add_std_test(floats COMMAND nxc run -l m tests/oracles/floats.nx -- 10000)
nx_add_std_test(floats.million FULL COMMAND nxc run -l m tests/oracles/floats.nx)

find_library(NX_MPFR mpfr)
if(NX_MPFR)
  nx_add_std_test(math COMMAND nxc run -l mpfr tests/oracles/math.nx -- 20000)
  nx_add_std_test(math.million FULL COMMAND nxc run -l mpfr tests/oracles/math.nx)
else()
  nx_skip_std_test(math "MPFR is missing (package libmpfr-dev)")
endif()

find_program(NX_VALGRIND valgrind)
if(NX_VALGRIND)
  enable_language(C)
  add_library(nx_secrets SHARED ${CMAKE_CURRENT_LIST_DIR}/oracles/secrets.c)
  set(check ${NX_VALGRIND} -q $<TARGET_FILE:nxc> run -L $<TARGET_FILE_DIR:nx_secrets> -l nx_secrets
            tests/oracles/constant_time.nx)
  # Valgrind cannot run the SHA instructions.
  nx_add_std_test(constant_time.portable COMMAND ${check} --cpu x86-64)
  nx_add_std_test(constant_time.hardware COMMAND ${check} --cpu x86-64-v3,+aes,+pclmul)
  nx_add_std_test(constant_time.portable.O0 FULL COMMAND ${check} -O0 --cpu x86-64)
  nx_add_std_test(constant_time.hardware.O0 FULL COMMAND ${check} -O0 --cpu x86-64-v3,+aes,+pclmul)
else()
  nx_skip_std_test(constant_time "valgrind is missing (package valgrind)")
endif()
