// The conditions on macros and context that all rewrites share. Each function
// gives the reason against a rewrite, with advice, or nothing.
#ifndef CUSYM_REWRITE_GUARD_H
#define CUSYM_REWRITE_GUARD_H

#include "rewrite/Editor.h"

namespace cusym {

constexpr llvm::StringLiteral InMacroBody =
    "the code is in a macro's definition, which other code may share; change "
    "the macro, or write this use of it out";

constexpr llvm::StringLiteral NoRoom =
    "there is no place for the copies around this use; move it into a "
    "statement of its own";

/// Why the text of the reference \p Ref cannot change.
llvm::StringRef textObstacle(const Node &Ref, const Survey &S);

/// Why the text of \p Ref cannot change, given that \p Other comes from it too
/// and needs no fix.
llvm::StringRef sharingObstacle(const Node &Ref, const Node &Other);

/// The names that host functions use in conditional code that was not parsed.
llvm::StringSet<> namesInOtherConfigurations(
    const Survey &S, llvm::function_ref<bool(clang::SourceLocation)> IsParsed);

/// Why new calls to the runtime cannot be made at \p N.
llvm::StringRef callObstacle(const Node &N, const Survey &S);

/// Whether a macro around \p N may measure its argument or take its type.
bool isMeasuredByMacro(const Node &N, const Survey &S);

/// Why the shadow of \p Var may be in use in ways that draw no report.
llvm::StringRef hiddenUse(const clang::VarDecl &Var, const Survey &S);

/// Whether another build may make the variable of \p U an ordinary one, and
/// compile that use without CUDA.
bool mayLackRuntime(const Use &U, const Survey &S);

/// Whether OpenMP or OpenACC runs \p N in several threads.
bool isInParallelRegion(const Node &N, const Survey &S);

bool readsErrno(const Node &N);
/// Whether errno is read after \p N, before any other statement calls a
/// function.
bool isErrnoReadAfter(const Node &N, const Survey &S);

} // namespace cusym

#endif
