# A toolchain file for programs that run on any Linux with glibc 2.17 or later. It
# fetches LLVM, a compiler and an old C library from conda-forge, into the build folder.

# CMake reads this file again for each of its trial builds.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CUSYM_TOOLCHAIN)
set(CUSYM_TOOLCHAIN ${CMAKE_BINARY_DIR}/toolchain CACHE PATH "Where conda-forge's LLVM goes")
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/conda toolchain ${CUSYM_TOOLCHAIN}
  COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_CXX_COMPILER ${CUSYM_TOOLCHAIN}/bin/clang++)
set(CUSYM_LLVM_CONFIG ${CUSYM_TOOLCHAIN}/bin/llvm-config CACHE FILEPATH "")
# conda-forge's own configuration of clang would give each program a path to this folder.
file(GLOB sysroot ${CUSYM_TOOLCHAIN}/*-conda-linux-gnu/sysroot)
set(CMAKE_CXX_FLAGS_INIT "--no-default-config \"--sysroot=${sysroot}\"")
