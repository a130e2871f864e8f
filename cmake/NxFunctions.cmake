# Builds Nx as a part of a CMake project. `find_package(Nx)` and FetchContent both provide these two functions.
#
#   nx_add_library(NAME [STATIC | SHARED] FILE... [TARGET target] [CPU cpu] [IMPORT_DIRS folder...] [OPTIONS option...])
#     A library of what the files export. Whatever links it can include STEM.h for each STEM.nx.
#   nx_add_executable(NAME FILE [TARGET target] [CPU cpu] [IMPORT_DIRS folder...] [OPTIONS option...])
#     A program from a file with `main`. C libraries go to target_link_libraries, as for any executable.
#
# Both need C or C++ to be enabled, for linking. An output is made again when anything that it imports changes.

function(_nx_compile name source emit output)
  cmake_parse_arguments(PARSE_ARGV 4 nx "" "TARGET;CPU" "IMPORT_DIRS;OPTIONS")
  set(options "$<$<CONFIG:Debug>:-O0>" "$<$<CONFIG:Debug,RelWithDebInfo>:-g>")
  if(nx_TARGET)
    list(APPEND options --target ${nx_TARGET})
  endif()
  if(nx_CPU)
    list(APPEND options --cpu ${nx_CPU})
  endif()
  foreach(folder IN LISTS nx_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND options -I "${folder}")
  endforeach()
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND Nx::nxc build "${source}" --emit ${emit} -o "${output}" --depfile "${output}.d" ${options} ${nx_OPTIONS}
    DEPENDS "${source}" Nx::nxc
    DEPFILE "${output}.d"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${name} PRIVATE "${output}")
endfunction()

function(_nx_link_as_c name)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CMAKE_C_COMPILER_LOADED)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  elseif("CXX" IN_LIST languages)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  else()
    message(FATAL_ERROR "${name}: Nx objects are linked by the C or C++ compiler; enable one in project()")
  endif()
endfunction()

function(nx_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 nx "STATIC;SHARED" "TARGET;CPU" "SOURCES;IMPORT_DIRS;OPTIONS")
  if(nx_SHARED)
    add_library(${name} SHARED)
  else()
    add_library(${name} STATIC)
  endif()
  _nx_link_as_c(${name})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.nx.dir")
  set(settings TARGET ${nx_TARGET} CPU ${nx_CPU} IMPORT_DIRS ${nx_IMPORT_DIRS} OPTIONS ${nx_OPTIONS})
  foreach(source IN LISTS nx_UNPARSED_ARGUMENTS nx_SOURCES)
    cmake_path(GET source STEM LAST_ONLY stem)
    _nx_compile(${name} "${source}" obj "${folder}/${stem}.o" ${settings})
    _nx_compile(${name} "${source}" header "${folder}/${stem}.h" ${settings})
  endforeach()
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

function(nx_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 nx "" "TARGET;CPU" "SOURCES;IMPORT_DIRS;OPTIONS")
  set(sources ${nx_UNPARSED_ARGUMENTS} ${nx_SOURCES})
  list(LENGTH sources count)
  if(NOT count EQUAL 1)
    message(FATAL_ERROR "${name}: name the one file that has `main`; it finds the others by its imports")
  endif()
  add_executable(${name})
  _nx_link_as_c(${name})
  _nx_compile(${name} "${sources}" obj "${CMAKE_CURRENT_BINARY_DIR}/${name}.nx.dir/${name}.o" TARGET ${nx_TARGET}
              CPU ${nx_CPU} IMPORT_DIRS ${nx_IMPORT_DIRS} OPTIONS ${nx_OPTIONS})
endfunction()
