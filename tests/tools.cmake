# The tools as a user meets them: the command line, the formatter, linking with C, debuggers, editors and packages.

function(nx_add_tool_test name tests)
  nx_add_test(tools.${name} ${ARGN} COMMAND python3 -B -m unittest ${tests})
  set(environment NXC=$<TARGET_FILE:nxc> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools)
  if(ARGN STREQUAL FULL)
    list(APPEND environment NX_TEST_FULL=1)
  endif()
  set_tests_properties(tools.${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

foreach(topic command_line format linking abi debugger docs llama)
  nx_add_tool_test(${topic} test_${topic})
endforeach()
nx_add_tool_test(installed test_packages.Installed)
nx_add_tool_test(fetched test_packages.Fetched FULL)
nx_add_tool_test(abi.more test_abi FULL)
nx_add_test(tools.lsp COMMAND node tests/tools/lsp.mjs $<TARGET_FILE:nxc>)

# OpenCL C, CUDA C, Metal and PTX, and the devices `opencl` (PoCL, where there is no GPU) and `cuda`.
nx_add_tool_test(compute test_compute)
nx_add_tool_test(ptx test_ptx)
nx_add_tool_test(compute.more test_compute FULL)
nx_add_tool_test(hosts test_hosts)
