# Mutated input for all that reads text. Only a build with ASan has libFuzzer.

add_executable(fuzzer)
nx_add_sources(fuzzer ${CMAKE_CURRENT_SOURCE_DIR}/fuzzers)
target_link_libraries(fuzzer PRIVATE nx_tools_lsp)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NX_SANITIZE STREQUAL address)
  # -fsanitize=fuzzer would bring its own `main`.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-x86_64.a
                  OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_libraries(fuzzer PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${libfuzzer}>)
endif()

# Each subject accepts a sound input, so that a search does not spend its time on a harness that refuses everything.
function(nx_add_replay subject input)
  nx_add_test(fuzzer.${subject} COMMAND fuzzer --subject=${subject} --replay ${input})
  set_tests_properties(fuzzer.${subject} PROPERTIES FAIL_REGULAR_EXPRESSION refused)
endfunction()

nx_add_replay(source examples/sha256sum.nx)
nx_add_replay(format examples/sha256sum.nx)
nx_add_replay(ir tests/ir/version1.nxir)
nx_add_replay(lsp tests/fuzzers/session.txt)

foreach(subject source format ir lsp)
  set(finding ${CMAKE_CURRENT_BINARY_DIR}/finding.${subject})
  nx_add_test(fuzzer.${subject}.walks FULL COMMAND fuzzer --subject=${subject} --walk 1 100 ${finding})
endforeach()
