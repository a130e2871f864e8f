# What `make install` and the Debian package hold. Every path in it is relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS nxc libnx EXPORT Nx RUNTIME DESTINATION bin LIBRARY DESTINATION lib PUBLIC_HEADER DESTINATION include)
install(EXPORT Nx NAMESPACE Nx:: FILE NxTargets.cmake DESTINATION lib/cmake/Nx)
write_basic_package_version_file(NxConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES NxConfig.cmake ../cmake/NxFunctions.cmake ${CMAKE_CURRENT_BINARY_DIR}/NxConfigVersion.cmake
        DESTINATION lib/cmake/Nx)

configure_file(libnx.pc.in libnx.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/libnx.pc DESTINATION lib/pkgconfig)

install(DIRECTORY ../docs ../examples ../editors DESTINATION share/doc/nxc PATTERN node_modules EXCLUDE)
install(FILES ../README.md DESTINATION share/doc/nxc)

add_custom_target(manuals ALL)
function(nx_install_manual form file folder)
  add_custom_command(OUTPUT ${file} COMMAND nxc manual ${form} -o ${file} DEPENDS nxc)
  target_sources(manuals PRIVATE ${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder})
endfunction()
nx_install_manual(man nxc.1 share/man/man1)
nx_install_manual(zsh _nxc share/zsh/vendor-completions)
nx_install_manual(fish nxc.fish share/fish/vendor_completions.d)
nx_install_manual(bash nxc.bash share/bash-completion/completions)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nxc developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler for Nx, a small systems language")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc, qemu-user, qemu-system-misc, nodejs")
include(CPack)
