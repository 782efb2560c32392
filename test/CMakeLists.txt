if(CUSYM_REQUIRE_TESTS)
  set(required REQUIRED)
endif()

add_subdirectory(gpu)
if(NOT CUSYM_BUILD_TOOLS)
  return()
endif()

find_package(GTest ${required})
if(GTest_FOUND)
  file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
  # A program's own files are compiled with -fPIE, and could not share the precompiled header.
  add_library(cusym-unit-cases OBJECT ${unit_tests})
  target_precompile_headers(cusym-unit-cases REUSE_FROM cusym-runtime)
  target_compile_definitions(cusym-unit-cases PRIVATE CUSYM_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(cusym-unit-cases PUBLIC cusym-driver GTest::gtest)
  add_executable(cusym-unit-tests)
  target_link_libraries(cusym-unit-tests PRIVATE cusym-unit-cases LLVM::Tidy GTest::gtest_main)
  foreach(shard RANGE 3)
    add_test(NAME unit/${shard} COMMAND cusym-unit-tests)
    set_tests_properties(unit/${shard} PROPERTIES LABELS unit COST 100 ENVIRONMENT
      "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard};UBSAN_OPTIONS=print_stacktrace=1")
  endforeach()
endif()

if(CUSYM_SANITIZE)
  add_executable(cusym-fuzz-flags fuzz/Flags.cpp)
  target_compile_options(cusym-fuzz-flags PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(cusym-fuzz-flags PRIVATE cusym-toolchain LLVM::Clang -fsanitize=fuzzer)
  add_test(NAME fuzz COMMAND cusym-fuzz-flags -seed=1 -runs=30000 -max_len=256
    -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/flags.dict)
  set_tests_properties(fuzz PROPERTIES LABELS unit)
  return()
endif()

# scripts/test sets this to a Python that has the packages of requirements.txt.
set(CUSYM_PYTHON "" CACHE FILEPATH "The Python for the integration tests")
if(NOT CUSYM_PYTHON)
  message(STATUS "The integration tests are left out; scripts/test sets them up")
  return()
endif()
file(GLOB modules CONFIGURE_DEPENDS integration/test_*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  string(REPLACE "test_" "integration/" name ${name})
  add_test(NAME ${name} COMMAND ${CUSYM_PYTHON} -B -m pytest -q ${module}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS integration COST 100 ENVIRONMENT
    "CUSYM_BUILD_DIR=${PROJECT_BINARY_DIR};CUSYM_LLVM_VERSION=${LLVM_major}")
endforeach()
