# The standard library and the examples: `test` blocks, published vectors, and comparisons with other implementations.

set(std_data ${PROJECT_SOURCE_DIR}/../shared/data)

function(nx_skip_std_test name reason)
  nx_add_test(${name} COMMAND sh -c "echo 'skipped: ${reason}' && exit 77")
endfunction()

file(GLOB std_modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/std/*.nx
     ${PROJECT_SOURCE_DIR}/runtime/std/crypto/*.nx ${PROJECT_SOURCE_DIR}/runtime/std/hash/*.nx)
nx_add_test(std.modules.O0 COMMAND nxc test -O0 ${std_modules})
nx_add_test(std.modules.interp COMMAND nxc test --interp ${std_modules})

# `native` takes the hardware paths that this processor has, and `x86-64` the portable ones.
foreach(cpu native x86-64)
  set(run nxc run --verify --cpu ${cpu})
  nx_add_test(std.modules.${cpu} COMMAND nxc test --verify --cpu ${cpu} ${std_modules})
  nx_add_test(std.crypto.${cpu} COMMAND ${run} tests/vectors/crypto.nx -- ${std_data}/crypto)
  nx_add_test(std.hmac.${cpu} COMMAND ${run} tests/vectors/hmac.nx)
  nx_add_test(std.quant.${cpu} COMMAND ${run} tests/vectors/quant.nx -- ${std_data}/llm/quant)
  nx_add_test(std.q8_matvec.${cpu} COMMAND ${run} examples/q8_matvec.nx -- 64 256)
  nx_add_test(std.sha256sum.${cpu} COMMAND tests/oracles/sha256sum $<TARGET_FILE:nxc> --cpu ${cpu})
endforeach()

nx_add_test(std.floats COMMAND nxc run -l m tests/oracles/floats.nx -- 10000)
nx_add_test(std.floats.million FULL COMMAND nxc run -l m tests/oracles/floats.nx)

nx_add_test(std.math COMMAND nxc run -l mpfr tests/oracles/math.nx -- 20000)
nx_add_test(std.math.million FULL COMMAND nxc run -l mpfr tests/oracles/math.nx)

if(NX_SANITIZE)
  nx_skip_std_test(std.constant_time "valgrind cannot run a program that has a sanitizer")
  return()
endif()
enable_language(C)
add_library(nx_secrets SHARED ${CMAKE_CURRENT_LIST_DIR}/oracles/secrets.c)
set(check valgrind -q $<TARGET_FILE:nxc> run -L $<TARGET_FILE_DIR:nx_secrets> -l nx_secrets
          tests/oracles/constant_time.nx)
# Valgrind cannot run the SHA instructions.
nx_add_test(std.constant_time.portable COMMAND ${check} --cpu x86-64)
nx_add_test(std.constant_time.hardware COMMAND ${check} --cpu x86-64-v3,+aes,+pclmul)
nx_add_test(std.constant_time.portable.O0 FULL COMMAND ${check} -O0 --cpu x86-64)
nx_add_test(std.constant_time.hardware.O0 FULL COMMAND ${check} -O0 --cpu x86-64-v3,+aes,+pclmul)
