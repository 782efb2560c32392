# Finds LLVM, Clang and clang-tidy's libraries of one version.
#
# Clang's own CMake package is not used: Debian's refuses to load unless every
# tool that it lists is installed.

set(CUSYM_LLVM_VERSION "" CACHE STRING "Major version of LLVM; the newest supported one if empty")
if(CUSYM_LLVM_VERSION)
  set(names llvm-config-${CUSYM_LLVM_VERSION})
else()
  set(names llvm-config-22 llvm-config-19 llvm-config)
endif()
find_program(CUSYM_LLVM_CONFIG NAMES ${names})

if(CUSYM_LLVM_CONFIG)
  foreach(key version includedir libdir bindir)
    execute_process(COMMAND ${CUSYM_LLVM_CONFIG} --${key}
      OUTPUT_VARIABLE LLVM_${key} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  string(REGEX MATCH "^[0-9]+" LLVM_major "${LLVM_version}")
  set(LLVM_resourcedir ${LLVM_libdir}/clang/${LLVM_major})
  find_path(CUSYM_TIDY_INCLUDE clang-tidy/ClangTidyCheck.h PATHS ${LLVM_includedir} NO_DEFAULT_PATH)
  find_library(CUSYM_LLVM_LIBRARY NAMES LLVM-${LLVM_major} LLVM PATHS ${LLVM_libdir} NO_DEFAULT_PATH)
  find_library(CUSYM_CLANG_LIBRARY clang-cpp PATHS ${LLVM_libdir} NO_DEFAULT_PATH)
  find_library(CUSYM_TIDY_LIBRARY clangTidy PATHS ${LLVM_libdir} NO_DEFAULT_PATH)
  find_library(CUSYM_ZLIB libz.a HINTS ${LLVM_libdir})
  find_library(CUSYM_ZSTD libzstd.a HINTS ${LLVM_libdir})
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ClangTidy
  REQUIRED_VARS CUSYM_LLVM_CONFIG CUSYM_TIDY_INCLUDE CUSYM_LLVM_LIBRARY CUSYM_CLANG_LIBRARY CUSYM_TIDY_LIBRARY
    CUSYM_ZLIB CUSYM_ZSTD
  VERSION_VAR LLVM_version
  REASON_FAILURE_MESSAGE
    "On Debian, install clang-22 clang-tidy-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev zlib1g-dev libzstd-dev, or run scripts/run")

if(ClangTidy_FOUND)
  add_library(LLVM::Headers INTERFACE IMPORTED)
  target_include_directories(LLVM::Headers INTERFACE ${LLVM_includedir})

  # The tests use the shared libraries, which link faster.
  add_library(LLVM::Clang INTERFACE IMPORTED)
  target_link_libraries(LLVM::Clang INTERFACE LLVM::Headers ${CUSYM_CLANG_LIBRARY} ${CUSYM_LLVM_LIBRARY})
  add_library(LLVM::Tidy INTERFACE IMPORTED)
  target_link_libraries(LLVM::Tidy INTERFACE ${CUSYM_TIDY_LIBRARY} LLVM::Clang)

  # The programs take what they use from the archives, and then need only the C library.
  file(GLOB archives ${LLVM_libdir}/libclang[A-Zd]*.a ${LLVM_libdir}/libLLVM*.a)
  list(FILTER archives EXCLUDE REGEX "(Plugin|RemoteIndex|Proto|TableGen[A-Za-z]*)\\.a$")
  find_package(Threads REQUIRED)
  add_library(LLVM::Static INTERFACE IMPORTED)
  target_link_libraries(LLVM::Static INTERFACE LLVM::Headers -Wl,--start-group ${archives}
    -Wl,--end-group ${CUSYM_ZLIB} ${CUSYM_ZSTD} Threads::Threads ${CMAKE_DL_LIBS} rt)
  target_link_options(LLVM::Static INTERFACE
    -static-libstdc++ -static-libgcc -Wl,--gc-sections -Wl,--as-needed)
endif()
