// The one place that decides whether a fix is certain. It is if it keeps what
// the text says, and changes only where the bytes live. So it is a guess if
//
//   - it picks one of two things that the author may have meant, or adds a
//   wait;
//   - the program may work as it is, by keeping a value in the shadow or
//     because a call fails;
//   - a new call may hang, fail, go to another device, or run very often.
//
// A guess says what it assumes.
#ifndef CUSYM_REWRITE_CERTAINTY_H
#define CUSYM_REWRITE_CERTAINTY_H

#include "cusym/facts/Workload.h"

namespace cusym {
struct Proposal;
struct Survey;

class Certainty {
public:
  explicit Certainty(const Survey &S);

  /// What \p P takes for granted; nothing if it is certain. \p Converts is the
  /// use that it makes reach the device, or null.
  std::string assumptionOf(const Proposal &P, const Use *Converts) const;

  /// Why another file must make no new calls in \p Function, or what it would
  /// assume in doing so, to judge by the calls of it in this one.
  llvm::StringRef forCallee(const clang::FunctionDecl &Function) const;

  /// What a new call to the runtime at \p N would assume.
  llvm::StringRef aboutCallAt(const Node &N) const;

private:
  llvm::StringRef aboutVariable(const clang::VarDecl &Var) const;
  llvm::StringRef aboutUse(const Use &U) const;
  llvm::StringRef aboutCallers(const Body &B) const;
  bool isMeantToFail(const Node &N) const;
  int64_t timesRun(const Node &N, int Depth = 0) const;

  const Survey &S;
  Workload Load;
  /// The calls through pointers and function objects.
  std::vector<const Node *> IndirectCalls;
  /// The functions that name one of the runtime's errors.
  llvm::DenseSet<const Body *> ExpectsErrors;
  bool Captures = false, Forks = false, ReadsErrno = false;
  /// Whether a symbol call gets a value that may be any variable's address.
  bool HasUntracedSymbol = false;
  mutable llvm::DenseMap<const clang::VarDecl *, llvm::StringRef> ByVariable;
  mutable llvm::DenseMap<const Body *, llvm::StringRef> ByBody;
  mutable llvm::DenseMap<const Body *, int64_t> TimesCalled;
};

} // namespace cusym

#endif
