// The shapes of fix. Each rewriter says whether some code has its shape and, if
// so, returns the rewrites to make.
#ifndef CUSYM_REWRITE_REWRITE_H
#define CUSYM_REWRITE_REWRITE_H

#include "rewrite/Editor.h"
#include <functional>

namespace cusym {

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
  /// Where its calls run, if that is further out than At.
  const Node *CallsAt = nullptr;
};

struct Proposal {
  std::vector<Rewrite> Rewrites;
  /// What the fix does, or why there is none and what to do instead.
  std::string Text;
  /// What must hold for the fix to be right, and cannot be seen. A rewriter
  /// says here which of two meanings it has picked, and Certainty adds the
  /// rest.
  std::string Assumes = "";

  bool isGuess() const { return !Assumes.empty(); }
  static Proposal refuse(llvm::StringRef Why) { return {{}, Why.str()}; }
};

/// A load, store or increment of a whole scalar or struct.
/// \p Origin is given if \p Object is reached through a local reference that it
/// initialises.
std::optional<Proposal> rewriteAccess(const Node &Object, const Survey &S,
                                      const Use *Origin = nullptr);
/// The accesses that host code makes through the pointer that \p Load reads
/// from the device. Nothing if there are none.
std::optional<Proposal> rewritePointee(const Node &Load, const Survey &S);
/// A local reference whose every use is such an access.
std::optional<Proposal> rewriteAlias(const Use &U, const Survey &S);
/// An address given directly to cudaMemcpy or memcpy.
std::optional<Proposal> rewriteCopy(const Use &U, const Survey &S);
/// An address that only the device uses.
std::optional<Proposal> rewriteLookup(const Use &U, const Survey &S);

/// \p P, which is right if \p Meaning is what the author had in mind.
Proposal assuming(llvm::StringRef Meaning, Proposal P);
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
/// A variable in which only the host keeps a value becomes the host's own.
std::optional<Proposal> rewriteHostOnly(const Use &U, const Survey &S);

/// The host waits before \p Later, for \p Stream or with none for the device.
/// \p Sites are the call that queued the work, and those that lead to it.
Proposal waitBefore(const Node &Later, const clang::VarDecl *Stream,
                    llvm::ArrayRef<const Node *> Sites, const Survey &S);

/// The const data that the host reads at \p U becomes readable on both sides.
Proposal rewriteConstData(const Use &U, const Survey &S);
Proposal dropConst(const clang::VarDecl &Var, const Node &At, const Survey &S);

/// Runs of statements, loops and calls that work on a host copy of \p Var, for
/// each use in them.
llvm::DenseMap<const Use *, Proposal> rewriteMirrors(const clang::VarDecl &Var,
                                                     const Survey &S);

/// Whether \p Object is loaded or stored in a way that a copy can stand in for.
bool isCopyable(const Node &Object);

/// Where the copies for that access can go.
Placement placeAccess(const Node &Object, const Survey &S);

/// Whether host code follows the pointer that \p Load reads from the device.
bool isFollowedOnHost(const Node &Load, const Survey &S);

} // namespace cusym

#endif
