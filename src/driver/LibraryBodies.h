// The checks never read the body of a library's function. Such a body matters
// only if it may instantiate the user's templates, and the others are left out.
#ifndef CUSYM_DRIVER_LIBRARYBODIES_H
#define CUSYM_DRIVER_LIBRARYBODIES_H

#include "driver/Harmless.h"
#include "driver/Prelude.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class Decl;
class DeclContext;
class FunctionDecl;
class NamedDecl;
class QualType;
class Sema;
class TemplateArgument;
} // namespace clang

namespace cusym {

/// Whether the function \p D is a library's, and no template.
bool isSkippable(const clang::Decl &D);

/// Keeps clang from instantiating library functions that have nothing of the
/// user's among their template arguments. thrust::sort on a vector of int is
/// held back; with a lambda to compare, it is not.
class InstantiationFilter {
public:
  /// To be called when \p S has just queued \p Function.
  void consider(clang::Sema &S, clang::FunctionDecl &Function);

  /// To be called at the end of the file, which had \p Words after \p Used.
  /// Queues the functions again if a library has a way to the user's code that
  /// needs no argument, such as a specialisation of std::less<int *>.
  void finish(clang::Sema &S, llvm::ArrayRef<Word> Words, const Prelude *Used);

  /// Whether the user's \p D adds to a library's namespace, class or template,
  /// in a way that the library can meet without being given a type of the
  /// user's.
  bool extendsLibrary(const clang::NamedDecl &D);

private:
  bool involvesUser(const clang::Decl &D);
  bool involvesUser(clang::QualType Type);
  bool involvesUser(llvm::ArrayRef<clang::TemplateArgument> Arguments);

  llvm::DenseMap<const clang::Decl *, bool> Known;
  std::vector<std::pair<clang::FunctionDecl *, clang::SourceLocation>> Held;
  bool IsOff = false;
};

} // namespace cusym

#endif
