// What makes a variable a device variable.
#ifndef CUSYM_FACTS_MEMORYSPACES_H
#define CUSYM_FACTS_MEMORYSPACES_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseMap.h"
#include <string>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {
class Conditionals;

enum class MemorySpace {
  Host,
  Device,
  Constant,
  Shared,
  Managed,
  /// Depends on the compile pass, or on a definition in another file.
  Unknown,
};

/// Whether host code that names a variable of this space gets a shadow.
inline bool hasShadow(MemorySpace Space) {
  return Space == MemorySpace::Device || Space == MemorySpace::Constant ||
         Space == MemorySpace::Shared;
}

/// The keyword that puts a variable in \p Space.
llvm::StringRef keywordOf(MemorySpace Space);

/// Whether \p Var is const and initialised, so that a compiler may fold it.
bool isFoldable(const clang::VarDecl &Var);

/// Whether \p Var is more than `extern` in this file.
inline bool isDefinedHere(const clang::VarDecl &Var) {
  return Var.getDefinition() || Var.getTemplateInstantiationPattern();
}

/// Whether all files that declare \p Var share one object on the device.
bool isLinkedAcrossFiles(const clang::VarDecl &Var);

/// The initialiser that the text gives \p Var, or null.
const clang::Expr *writtenInitialiser(const clang::VarDecl &Var);

/// Whether this file defines \p Var with no value, or as a null pointer.
bool startsUnset(const clang::VarDecl &Var);

/// Whether a header lets code outside the project link with \p Var.
bool isPublished(const clang::VarDecl &Var);

/// A name for \p Var that is the same in every file that declares it. That of
/// a linked variable ends in "#FILE" where its definition in FILE is seen,
/// since two programs may each define one.
std::string identityOf(const clang::VarDecl &Var);

/// Tells the memory space of variables, as nvcc would see it.
class MemorySpaces {
public:
  MemorySpaces(clang::Preprocessor &PP, Conditionals &Ifs) : PP(PP), Ifs(Ifs) {}

  MemorySpace of(const clang::VarDecl &Var);

private:
  MemorySpace classify(const clang::VarDecl &Var);

  clang::Preprocessor &PP;
  Conditionals &Ifs;
  llvm::DenseMap<const clang::VarDecl *, MemorySpace> Known;
};

} // namespace cusym

#endif
