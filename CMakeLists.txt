cmake_minimum_required(VERSION 3.20)

# pip cannot install LLVM. Where Debian's packages are not there, the build fetches it.
file(GLOB zstd /usr/lib/*/libzstd.a)
if(SKBUILD AND NOT CUSYM_LLVM_CONFIG AND NOT (zstd AND EXISTS /usr/lib/llvm-22/lib/libclangTidy.a))
  set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/cmake/Portable.cmake CACHE FILEPATH "")
endif()

# A run spends its time in LLVM's libraries, so more optimisation would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "Flags for a release build")

project(cusym VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Finds and repairs misuse of CUDA device variables")

option(CUSYM_BUILD_TOOLS "Build cusym itself; without it only the GPU tests are built" ON)
option(CUSYM_BUILD_TESTS "Build the tests" ON)
option(CUSYM_REQUIRE_TESTS "Fail, rather than leave tests out, when a tool they need is missing" OFF)
option(CUSYM_SANITIZE "Build with ASan, UBSan and libFuzzer; needs clang" OFF)
option(CUSYM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

if(CUSYM_BUILD_TOOLS)
  find_package(ClangTidy 19 REQUIRED)
  add_subdirectory(src)
  include(Install)
endif()
if(CUSYM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
