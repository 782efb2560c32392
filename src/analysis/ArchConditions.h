// Finds the code that differs between the host pass and the device pass.
#ifndef CUSYM_ANALYSIS_ARCHCONDITIONS_H
#define CUSYM_ANALYSIS_ARCHCONDITIONS_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/StringSet.h"
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// Works from the text of directives, taken or not, because a parse shows only
/// one pass and clangd does not replay its preamble to callbacks.
class ArchConditions {
public:
  explicit ArchConditions(clang::Preprocessor &PP);

  /// Whether the text in \p Range may be different in the other pass.
  bool affect(clang::SourceRange Range);

  /// Whether \p Loc lies in a conditional that tests the pass.
  bool enclose(clang::SourceLocation Loc);

private:
  /// An #if ... #endif group, or a macro definition.
  struct Directive {
    clang::SourceRange Range;
    std::vector<llvm::StringRef> Tests;
    std::vector<llvm::StringRef> Defines;
  };

  void scanUserFiles();
  void scan(clang::FileID File);
  void propagate();

  clang::Preprocessor &PP;
  llvm::DenseSet<clang::FileID> Scanned;
  std::vector<Directive> Undecided;
  std::vector<clang::SourceRange> Regions;
  llvm::StringSet<> Names;
};

} // namespace cusym

#endif
