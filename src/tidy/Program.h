// cusym-clang-tidy: clang-tidy itself, with the checks linked in and turned on,
// and with nvcc's commands translated.
//
// It shares most of its code with clangd, so to keep the packages small it
// lives in the file cusym-clangd, which runs it when started under this name.
#ifndef CUSYM_TIDY_PROGRAM_H
#define CUSYM_TIDY_PROGRAM_H

namespace cusym {

constexpr const char *ClangTidyName = "cusym-clang-tidy";

int runClangTidy(int Argc, char **Argv);

} // namespace cusym

#endif
