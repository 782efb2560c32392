// The shapes of fix. Each rewriter says whether some code has its shape and, if
// so, returns the rewrites to make.
#ifndef CUSYM_REWRITE_REWRITE_H
#define CUSYM_REWRITE_REWRITE_H

#include "rewrite/Editor.h"
#include <functional>

namespace cusym {

/// What a fix assumes if it uploads more than the program writes.
constexpr llvm::StringLiteral NoOtherWriter =
    "no other thread or kernel writes the rest of the variable meanwhile";

struct Rewrite {
  enum Shape {
    Wait,
    Access,
    MirrorCopy,
    MirrorScope,
    Copy,
    Lookup,
    Argument,
    Declaration
  };

  Shape Kind;
  /// The code that it changes. Rewrites of one shape and place are the same.
  const Node *At;
  std::function<void(Editor &)> Apply;
  /// Where instantiations disagree, the more cautious rewrite serves them all.
  unsigned Caution = 0;
  bool AddsCalls = true;
  /// Set where At alone does not tell what is changed.
  std::optional<Span> Extent = std::nullopt;
  /// Tells apart rewrites of one place that serve different variables.
  clang::SourceLocation Subject = {};
};

struct Proposal {
  std::vector<Rewrite> Rewrites;
  /// What the fix does, or why there is none and what to do instead.
  std::string Text;
  /// Whether the fix guesses at what the author meant.
  bool IsGuess = false;
  /// What must hold for the fix to be right, and cannot be seen. It is then a
  /// guess.
  std::string Assumes = "";

  static Proposal refuse(llvm::StringRef Why) { return {{}, Why.str()}; }
};

/// A load, store or increment of a whole scalar or struct.
/// \p Origin is given if \p Object is reached through a local reference that it
/// initialises.
std::optional<Proposal> rewriteAccess(const Node &Object, const Survey &S,
                                      const Use *Origin = nullptr);
/// A local reference whose every use is such an access.
std::optional<Proposal> rewriteAlias(const Use &U, const Survey &S);
/// An address given directly to cudaMemcpy or memcpy.
std::optional<Proposal> rewriteCopy(const Use &U, const Survey &S);
/// An address that only the device uses.
std::optional<Proposal> rewriteLookup(const Use &U, const Survey &S);
/// Whether \p U goes to a memset statement, which can become cudaMemset.
bool isPlainMemset(const Use &U, const Survey &S);

/// \p P as a guess.
Proposal guess(Proposal P);
/// A change to \p At, an argument or a call, that adds no call.
Proposal changeArgument(const Node &At, llvm::StringRef What,
                        std::function<void(Editor &)> Apply);
/// The symbol of \p SC becomes the name of \p Var.
Proposal nameVariable(const SymbolCall &SC, const clang::VarDecl *Var);
/// "&x", "array + 2" and "s.member" become \p Var and an offset.
Proposal splitOffset(const SymbolCall &SC, const clang::VarDecl &Var,
                     const Survey &S);
/// A symbol copy that is given a device address, of \p Var if that is not null,
/// becomes a plain copy.
Proposal copyToAddress(const SymbolCall &SC, const clang::VarDecl *Var,
                       const Survey &S);
/// The copy is redirected to the buffer that the symbol points to.
Proposal copyPointee(const SymbolCall &SC, const Survey &S);
/// The count becomes the size of the symbol.
Proposal measureSymbol(const SymbolCall &SC, const Survey &S);

/// A table that nothing writes becomes an ordinary array for the host.
std::optional<Proposal> rewriteTable(const Use &U, const Survey &S);
/// Makes \p P, the fix for \p U, wait for work that a blocking copy would
/// overtake.
void addWait(Proposal &P, const Use &U, const Survey &S);

/// The host waits before \p Later, for \p Stream or with none for the device.
/// \p Sites are the call that queued the work, and those that lead to it.
Proposal waitBefore(const Node &Later, const clang::VarDecl *Stream,
                    llvm::ArrayRef<const Node *> Sites, const Survey &S);
/// The host waits for the stream of \p Copy, straight after it.
Proposal waitAfter(const Node &Copy, const Survey &S);

/// The const data that the host reads at \p U becomes readable on both sides.
Proposal rewriteConstData(const Use &U, const Survey &S);
Proposal dropConst(const clang::VarDecl &Var, const Node &At, const Survey &S);

/// Runs of statements, loops and calls that work on a host copy of \p Var, for
/// each use in them.
llvm::DenseMap<const Use *, Proposal> rewriteMirrors(const clang::VarDecl &Var,
                                                     const Survey &S);

/// Whether \p Object is loaded or stored in a way that a copy can stand in for.
bool isCopyable(const Node &Object);

/// Whether host code follows the pointer that \p Load reads from the device.
bool isFollowedOnHost(const Node &Load, const Survey &S);

} // namespace cusym

#endif
