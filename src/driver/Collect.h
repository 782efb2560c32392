// Turns what the checks say about a parsed file into plain data.
#ifndef CUSYM_DRIVER_COLLECT_H
#define CUSYM_DRIVER_COLLECT_H

#include "driver/Outcome.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class ASTContext;
class Preprocessor;
class SourceManager;
namespace tidy {
struct ClangTidyOptions;
} // namespace tidy
} // namespace clang

namespace cusym {

void collectFindings(clang::ASTContext &Ctx, clang::Preprocessor &PP,
                     const clang::tidy::ClangTidyOptions &Options,
                     Outcome &Result);

llvm::StringSet<> deviceVariableNames(const clang::ASTContext &Ctx);

void collectSources(const clang::SourceManager &SM, Outcome &Result);

} // namespace cusym

#endif
