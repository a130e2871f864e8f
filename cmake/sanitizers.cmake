# Builds that check the compiler itself as it runs. docs/testing.md says how they are used.
set(NX_SANITIZE "" CACHE STRING "With clang: `address` for ASan, UBSan and libFuzzer, or `thread` for TSan")
if(NOT NX_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "NX_SANITIZE needs -DCMAKE_CXX_COMPILER=clang++")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
if(NX_SANITIZE STREQUAL address)
  # Counters are all that libFuzzer gets: tracing comparisons would slow the tests, which share this build.
  add_compile_options(-fsanitize=address,undefined -fsanitize-coverage=inline-8bit-counters,pc-table)
  # Pools keep spare room, so only the library's own checks see an index that is just too large.
  add_compile_definitions(NX_ADDRESS_SANITIZER _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
elseif(NX_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
else()
  message(FATAL_ERROR "NX_SANITIZE is `address` or `thread`, not `${NX_SANITIZE}`")
endif()
