find_package(GTest REQUIRED)

add_executable(nx_tests)
nx_add_sources(nx_tests ${CMAKE_CURRENT_SOURCE_DIR}/unit)
target_link_libraries(nx_tests PRIVATE nx_driver GTest::gtest_main)
add_test(NAME unit COMMAND nx_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# A test that runs from the repository's root. Status 77 means that it skipped, and has said why.
# One that is marked FULL runs in `make test-full` only.
function(nx_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "FULL" "" "COMMAND")
  add_test(NAME ${name} COMMAND ${test_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  if(test_FULL)
    set_tests_properties(${name} PROPERTIES LABELS full)
  endif()
endfunction()

# Runs the programs in FOLDERS with nxc's OPTIONS, and compares each with what it expects.
function(nx_add_cases name)
  cmake_parse_arguments(PARSE_ARGV 1 cases "FULL" "" "FOLDERS;OPTIONS")
  set(command tests/run-cases $<TARGET_FILE:nxc> ${cases_FOLDERS} -- ${cases_OPTIONS})
  if(cases_FULL)
    nx_add_test(${name} FULL COMMAND ${command})
  else()
    nx_add_test(${name} COMMAND ${command})
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS *.cmake)
foreach(suite IN LISTS suites)
  include(${suite})
endforeach()

# Drivers and nxc keep compiled kernels on disk, and that must not be in the user's home.
get_property(tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
                                                       CUDA_CACHE_PATH=${CMAKE_CURRENT_BINARY_DIR}/cache/cuda)
