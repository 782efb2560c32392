// Finds the statements that constant conditions keep from running, as is common
// in templates and in code that is configured by macros.
#ifndef CUSYM_ANALYSIS_DEADCODE_H
#define CUSYM_ANALYSIS_DEADCODE_H

#include "cusym/CodeIndex.h"

namespace cusym {

/// Calls \p Visit with each child of \p N's statement, and whether it can run.
void eachChild(const Node &N,
               llvm::function_ref<void(const clang::Stmt *, bool Runs)> Visit);

/// Whether \p N is behind a test of a parameter that no caller outside device
/// code lets through.
bool isSwitchedOff(const Node &N, const CodeIndex &Index);

/// Whether \p N is part of a value that the compiler must work out.
bool isCompileTime(const Node &N);

/// Whether the code before \p Copy asks for a symbol's size and compares sizes,
/// and so may keep a copy that is too large from running.
bool isSizeChecked(const Node &Copy);

} // namespace cusym

#endif
