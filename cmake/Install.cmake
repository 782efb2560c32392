# Installation and packages. The programs find their files relative to themselves,
# so the folders below the prefix are fixed and the whole can be moved.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/cusym)
configure_file(cmake/cusymConfig.cmake ${package}/cusymConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/cusymConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

foreach(program cusym cusym-clang-tidy cusym-clangd)
  install(TARGETS ${program} DESTINATION bin)
  # conda-forge's compilers give a program a path to their own libraries, which it does not use.
  install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/${program}\")")
endforeach()
# A module is of use only beside an LLVM, so the wheel leaves this component out.
install(TARGETS cusym-tidy cusym-plugin DESTINATION lib COMPONENT modules)
install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/cusym DESTINATION share)
install(FILES docs/cusym.1 DESTINATION share/man/man1)
install(FILES README.md LICENSE DESTINATION share/doc/cusym)
install(DIRECTORY docs licenses DESTINATION share/doc/cusym PATTERN cusym.1 EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME Linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cusym maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A static analyser, with its own clang-tidy and language server.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${architecture})
# Parsing needs the headers of the C++ library. The CUDA Toolkit is often installed
# outside the package manager, so it cannot be required.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, g++ | libstdc++-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy-${LLVM_major}")
include(CPack)
