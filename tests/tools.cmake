# The tools as a user meets them: the command line, the formatter, linking with C, debuggers, editors and packages.

function(nx_add_tool_test name tests)
  nx_add_test(tools.${name} ${ARGN} COMMAND python3 -B -m unittest ${tests})
  set(environment NXC=$<TARGET_FILE:nxc> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools NX_SANITIZE=${NX_SANITIZE})
  if(ARGN STREQUAL FULL)
    list(APPEND environment NX_TEST_FULL=1)
  endif()
  set_tests_properties(tools.${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

foreach(topic command_line saved_files limits nothing_lost safe_output threads format linking abi debugger docs llama)
  nx_add_tool_test(${topic} test_${topic})
endforeach()
nx_add_tool_test(installed test_packages.Installed)
nx_add_tool_test(fetched test_packages.Fetched FULL)
nx_add_tool_test(abi.more test_abi FULL)
nx_add_test(tools.lsp COMMAND node tests/tools/lsp.mjs $<TARGET_FILE:nxc>)

# The devices `opencl` (PoCL, where there is no GPU) and `cuda`.
nx_add_tool_test(compute test_compute)
nx_add_tool_test(ptx test_ptx)
nx_add_tool_test(hosts test_hosts)
nx_add_test(opencl.conform COMMAND nxc conform --device opencl)
set_tests_properties(opencl.conform PROPERTIES FAIL_REGULAR_EXPRESSION refused)

# Every kernel under each GPU language's own compilers, and the support matrix.
add_executable(write_kernels gpu/write_kernels.cpp)
target_link_libraries(write_kernels PRIVATE nx_tools_conform)
nx_add_tool_test(gpu_languages test_gpu_languages)
nx_add_tool_test(gpu_languages.more test_gpu_languages FULL)
set_property(TEST tools.gpu_languages tools.gpu_languages.more APPEND
             PROPERTY ENVIRONMENT WRITE_KERNELS=$<TARGET_FILE:write_kernels>)
