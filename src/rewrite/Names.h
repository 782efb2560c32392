// Names for new variables, and spellings of their types.
#ifndef CUSYM_REWRITE_NAMES_H
#define CUSYM_REWRITE_NAMES_H

#include "rewrite/Source.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <set>

namespace cusym {

class Names {
public:
  explicit Names(const Source &Src) : Src(Src) {}

  /// A name like \p Wanted for a variable near \p At that is visible in
  /// \p Scope and there hides nothing and is hidden by nothing.
  std::string fresh(llvm::StringRef Wanted, const Node &At, Span Scope);

  /// The name of \p Type without qualifiers, if it is sure to be good at \p At.
  std::optional<std::string> typeName(clang::QualType Type, const Node &At);

  /// The name of \p Type, or else the type of the expression \p Sample.
  std::string typeName(clang::QualType Type, const Node &At,
                       llvm::StringRef Sample, bool IsDependent);

  /// The plain type of the expression \p Sample.
  std::string typeOf(llvm::StringRef Sample, bool MayBeQualified) const;

  /// A name for the global \p Var that is good at \p At, if there is one.
  std::optional<std::string> variableName(const clang::VarDecl &Var,
                                          const Node &At);

  /// Whether a class or namespace around \p At has its own \p Name.
  static bool hidesGlobal(llvm::StringRef Name, const Node &At);

  /// Whether the function around \p At declares something called \p Name.
  bool isLocal(llvm::StringRef Name, const Node &At) {
    return scopeOf(At).Declared.contains(Name);
  }

  /// Whether that function declares \p Name more than once.
  bool isAmbiguous(llvm::StringRef Name, const Node &At) {
    return scopeOf(At).Declared.lookup(Name).size() > 1;
  }

  /// Whether \p Word means at \p At what it does in the statement \p Example.
  /// With no \p At, the place is \p Here, outside all functions.
  bool meansSameAs(llvm::StringRef Word, const Node &Example, const Node *At,
                   clang::SourceLocation Here);

private:
  struct FunctionScope {
    llvm::StringSet<> Mentioned;
    /// Where each local name is declared.
    llvm::StringMap<std::set<clang::SourceLocation>> Declared;
    llvm::StringMap<std::vector<Span>> Given;
    llvm::StringMap<unsigned> NextNumber;
  };

  FunctionScope &scopeOf(const Node &At);
  std::optional<std::string> qualifiedName(const clang::NamedDecl &D,
                                           const Node &At);

  const Source &Src;
  std::map<clang::SourceLocation, FunctionScope> Scopes;
  llvm::DenseSet<const Body *> Visited;
};

/// \p Text with each identifier replaced by what \p New makes of it.
std::string mapWords(llvm::StringRef Text,
                     llvm::function_ref<std::string(llvm::StringRef)> New);

/// "int *" and "p" make "int *p".
std::string declaration(llvm::StringRef Type, llvm::StringRef Name);

} // namespace cusym

#endif
