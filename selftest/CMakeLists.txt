# One program per pass: selftest/LAYER/NAME.cpp becomes selftest_LAYER_NAME, linked with that layer alone.
file(GLOB programs CONFIGURE_DEPENDS */*.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET folder FILENAME layer)
  add_executable(selftest_${layer}_${name} ${program})
  target_link_libraries(selftest_${layer}_${name} PRIVATE nx_${layer})
  add_test(NAME selftest/${layer}/${name} COMMAND selftest_${layer}_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# The optimizer's programs are little more than IR, and share the code that runs it.
add_library(nx_pass_test STATIC opt/harness/pass_test.cpp)
target_link_libraries(nx_pass_test PUBLIC nx_opt)
foreach(program IN LISTS programs)
  if(program MATCHES "/opt/([a-z_]+)\\.cpp$")
    target_link_libraries(selftest_opt_${CMAKE_MATCH_1} PRIVATE nx_pass_test)
  endif()
endforeach()
