find_package(GTest REQUIRED)

add_executable(nx_tests)
nx_add_sources(nx_tests ${CMAKE_CURRENT_SOURCE_DIR}/unit)
target_link_libraries(nx_tests PRIVATE nx_driver GTest::gtest_main)
add_test(NAME unit COMMAND nx_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
