# Installation and packages. The programs find their files relative to themselves,
# so the folders below the prefix are fixed and the whole can be moved.

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/cusym)
configure_file(cmake/cusymConfig.cmake ${package}/cusymConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/cusymConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(TARGETS cusym cusym-clangd DESTINATION bin)
install(TARGETS cusym-tidy cusym-plugin DESTINATION lib)
install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/cusym DESTINATION share)
install(FILES docs/cusym.1 DESTINATION share/man/man1)
install(FILES README.md LICENSE DESTINATION share/doc/cusym)
install(DIRECTORY docs DESTINATION share/doc/cusym PATTERN cusym.1 EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cusym maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A static analyser, clang-tidy module and language server.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Parsing needs clang's own headers and those of the C++ library. The CUDA Toolkit
# is often installed outside the package manager, so it cannot be required.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_major}-dev, g++ | libstdc++-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-tidy-${LLVM_major}")
include(CPack)
