# Compiles the GPU hosts once more, into the archive that a built program with `launch` is linked with, and puts that
# into `target`. See runtime/host/compute/standalone.h.
function(nx_embed_launcher target)
  file(GLOB sources CONFIGURE_DEPENDS runtime/host/compute/*.cpp runtime/host/vulkan/*.cpp)
  add_library(nx_launcher STATIC ${sources} ir/device/kernel_times.cpp ir/device/launch_request.cpp)
  target_include_directories(nx_launcher PRIVATE ${PROJECT_SOURCE_DIR})
  # It must link with the C and C++ libraries alone, however nxc itself is built.
  target_link_libraries(nx_launcher PRIVATE fmt::fmt-header-only)
  set_property(TARGET nx_launcher PROPERTY COMPILE_OPTIONS
               -g0 -fno-lto -fno-sanitize=all -ffunction-sections -fdata-sections)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  # The expression keeps generators from adding a folder for each configuration.
  set_target_properties(nx_launcher PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF
                                               ARCHIVE_OUTPUT_DIRECTORY $<1:${folder}> DEBUG_POSTFIX "")

  set(source ${folder}/embedded_launcher.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_launcher.cpp.in ${source} COPYONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${folder}/libnx_launcher.a
                                                   COMPILE_OPTIONS "-Wa,-I${folder}")
  target_sources(${target} PRIVATE ${source})
  add_dependencies(${target} nx_launcher)
endfunction()
