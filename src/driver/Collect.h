// Turns what the checks say about a parsed file into plain data.
#ifndef CUSYM_DRIVER_COLLECT_H
#define CUSYM_DRIVER_COLLECT_H

#include "driver/Outcome.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace clang {
class ASTContext;
class Preprocessor;
class SourceManager;
namespace tidy {
struct ClangTidyOptions;
} // namespace tidy
} // namespace clang

namespace cusym {

/// Whether a file with no device variable and no symbol call may have findings.
bool needsEveryFile(const clang::tidy::ClangTidyOptions &Options);

/// Returns the places that the findings and their fixes concern.
std::vector<clang::SourceLocation>
collectFindings(clang::ASTContext &Ctx, clang::Preprocessor &PP,
                const clang::tidy::ClangTidyOptions &Options,
                llvm::ArrayRef<clang::SourceLocation> Errors, LinkedFile Linked,
                const std::set<std::string> &Undecided, Outcome &Result);

llvm::StringSet<> deviceVariableNames(const clang::ASTContext &Ctx);

void collectSources(const clang::SourceManager &SM, Outcome &Result);

} // namespace cusym

#endif
