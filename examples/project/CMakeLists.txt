cmake_minimum_required(VERSION 3.20)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
project(blur LANGUAGES CXX CUDA)

add_executable(blur src/main.cpp src/blur.cu)
target_include_directories(blur PRIVATE include)
target_compile_definitions(blur PRIVATE TAPS=3)

# Adds the targets cusym-check and cusym-fix.
find_package(cusym REQUIRED)
cusym_add_targets()
