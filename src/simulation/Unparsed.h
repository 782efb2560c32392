// The text of a file with errors that the AST does not show as it is written.
#ifndef CUSYM_SIMULATION_UNPARSED_H
#define CUSYM_SIMULATION_UNPARSED_H

#include "cusym/facts/Facts.h"
#include "llvm/ADT/StringSet.h"

namespace cusym::simulation {

class UnparsedText {
public:
  /// With no \p Errors, all text is taken to be parsed.
  UnparsedText(const Facts &F, llvm::ArrayRef<clang::SourceLocation> Errors);

  /// The text of the statement \p N if it cannot be run, or an invalid range.
  clang::SourceRange of(const Node &N) const { return Broken.lookup(&N); }
  /// The same for what clang dropped before the statement \p N, and for what it
  /// dropped at the end of \p Block.
  clang::SourceRange before(const Node &N) const { return Before.lookup(&N); }
  clang::SourceRange atEndOf(const Node &Block) const {
    return AtEnd.lookup(&Block);
  }
  /// The bodies that have any such text.
  const BodySet &holders() const { return Holders; }

  /// Whether such text in the function \p Owner has a word that \p Matches.
  bool mentionsIn(const clang::ValueDecl &Owner,
                  llvm::function_ref<bool(llvm::StringRef)> Matches) const;
  /// Whether such text may set \p Var, or call one of its \p Writers.
  bool maySet(const clang::VarDecl &Var, const BodySet &Writers) const;

private:
  struct Text {
    clang::SourceRange Range;
    bool IsOnHost;
  };

  clang::SourceRange wordsBetween(clang::SourceLocation After,
                                  clang::SourceLocation Before) const;
  bool hasError(clang::SourceRange In, const Node &Outside) const;
  bool isBroken(const Node &N);
  void scanBlock(const Node &Block);
  void keep(llvm::DenseMap<const Node *, clang::SourceRange> &Into,
            const Node &At, clang::SourceRange Range);

  const Facts &F;
  const clang::SourceManager &SM;
  /// In order.
  std::vector<clang::SourceLocation> Errors;
  llvm::DenseMap<const Node *, clang::SourceRange> Broken, Before, AtEnd;
  BodySet Holders;
  std::vector<Text> Texts;
  /// The #includes of the project's own headers that were not found.
  std::vector<clang::SourceLocation> MissingHeaders;
};

} // namespace cusym::simulation

#endif
