# Targets are made from folders, so that adding a file never means editing the build.

# Adds every .cpp file below `folder` to `target`, with one unity file per folder.
function(nx_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(RELATIVE_PATH parent BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${parent} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NX_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the library nx_<folder> from a folder. Further arguments are the layers that it uses.
function(nx_add_layer folder)
  string(MAKE_C_IDENTIFIER ${folder} name)
  list(TRANSFORM ARGN PREPEND nx_ OUTPUT_VARIABLE lower_layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  if(NOT sources)
    add_library(nx_${name} INTERFACE)
    target_link_libraries(nx_${name} INTERFACE nx_options ${lower_layers})
    return()
  endif()
  add_library(nx_${name} STATIC)
  nx_add_sources(nx_${name} ${PROJECT_SOURCE_DIR}/${folder})
  target_link_libraries(nx_${name} PUBLIC nx_options ${lower_layers})
endfunction()
