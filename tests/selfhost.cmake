# The compiler in Nx: the self-test of each pass, the bootstrap, and what stage 2 makes of programs.

file(GLOB_RECURSE selfhost_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/selfhost/*.nx)
list(REMOVE_ITEM selfhost_files selfhost/main.nx)
foreach(path IN LISTS selfhost_files)
  file(STRINGS ${PROJECT_SOURCE_DIR}/${path} mains REGEX "^func main\\(")
  if(mains)
    string(REGEX REPLACE "\\.nx$" "" name ${path})
    string(REPLACE "/" "." name ${name})
    nx_add_test(${name} COMMAND nxc run ${path})
  endif()
endforeach()

nx_add_test(selfhost.tables COMMAND scripts/generate-selfhost $<TARGET_FILE:nxc> --check)

set(stages ${PROJECT_BINARY_DIR}/bootstrap)
nx_add_test(selfhost.bootstrap COMMAND scripts/bootstrap $<TARGET_FILE:nxc> ${stages})
set_tests_properties(selfhost.bootstrap PROPERTIES FIXTURES_SETUP stages)

# Runs one class of tests/tools/test_selfhost.py.
function(nx_add_selfhost_test name class)
  nx_add_test(selfhost.${name} ${ARGN} COMMAND python3 -B -m unittest test_selfhost.${class})
  set(environment NXC=$<TARGET_FILE:nxc> NXFUZZ=$<TARGET_FILE:nxfuzz> NX_STAGE2=${stages}/stage2
                  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools)
  set_tests_properties(selfhost.${name} PROPERTIES FIXTURES_REQUIRED stages ENVIRONMENT "${environment}")
endfunction()

nx_add_selfhost_test(command_line CommandLine)
nx_add_selfhost_test(cases Cases)
nx_add_selfhost_test(generated FewGenerated)
nx_add_selfhost_test(generated.long ManyGenerated FULL)
nx_add_selfhost_test(benchmarks Benchmarks FULL)
nx_add_selfhost_test(other_hosts OtherHosts FULL)
