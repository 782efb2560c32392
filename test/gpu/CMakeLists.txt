# The half of the corpus tests that needs nvcc but not LLVM.

find_program(CUSYM_NVCC nvcc PATHS /usr/local/cuda/bin ${required})
if(NOT CUSYM_NVCC)
  message(STATUS "The GPU tests are left out: there is no nvcc")
  return()
endif()

set(corpus ${PROJECT_SOURCE_DIR}/test/corpus)
function(add_case name expectation case)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/case ${expectation} ${corpus}/${case})
  string(REGEX MATCH "^[a-z]+" label ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${label}
    ENVIRONMENT NVCC=${CUSYM_NVCC})
endfunction()

# These faults do not show when nvcc builds the program.
set(unnoticed core/const-table-both-sides.cu report-only/pointer-used-only-on-host.cu
  shapes/const-through-address.cu)

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${corpus} ${corpus}/*/*)
list(FILTER cases EXCLUDE REGEX "^(repaired|suggested)/")
foreach(case ${cases})
  if(case MATCHES "^([a-z]*-?legal|near-miss|dialect|working)/" OR case IN_LIST unnoticed)
    add_case(gpu/original-passes/${case} passes ${case})
  else()
    add_case(gpu/original-fails/${case} fails ${case})
  endif()
  foreach(result repaired suggested)
    if(EXISTS ${corpus}/${result}/${case})
      add_case(nvcc/${result}-compiles/${case} compiles ${result}/${case})
      add_case(gpu/${result}-passes/${case} passes ${result}/${case})
    endif()
  endforeach()
endforeach()
