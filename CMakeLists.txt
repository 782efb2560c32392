cmake_minimum_required(VERSION 3.20)
project(cusym VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Finds and repairs misuse of CUDA device variables")

option(CUSYM_BUILD_TOOLS "Build cusym itself; without it only the GPU tests are built" ON)
option(CUSYM_BUILD_TESTS "Build the tests" ON)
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
endif()
