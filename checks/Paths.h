// What the checks that observe a Simulation have in common.
#ifndef CUSYM_CHECKS_PATHS_H
#define CUSYM_CHECKS_PATHS_H

#include "checks/Check.h"

namespace cusym {

class PathCheck : public Observer {
public:
  PathCheck(const Simulation &S, Reporter R) : S(S), F(S.facts()), R(R) {}

  bool hasReported(const clang::VarDecl &Var) const override {
    return Variables.contains(&Var);
  }

protected:
  using Block = simulation::Block;
  using BlockId = simulation::BlockId;
  using MemoryAccess = simulation::MemoryAccess;
  using Need = simulation::Need;

  /// A report on \p At that any other on that call supersedes.
  Report &reportAt(const Node &At, const clang::VarDecl *Var, std::string Text);
  /// The running launch, whose kernel is at \p Inside.
  Step kernelStep(const Node *Inside) const;
  /// Whether no other code can set \p Var before \p Launch, in a program that
  /// runs \p Entry.
  bool isSetOnlyHere(const clang::VarDecl &Var, const Step &Launch,
                     const Body &Entry) const;

  const Simulation &S;
  const Facts &F;
  Reporter R;

private:
  llvm::DenseSet<const clang::VarDecl *> Variables;
};

/// A check of the addresses that a kernel uses, and that only the host can.
class HostAddressCheck : public PathCheck {
public:
  using PathCheck::PathCheck;

protected:
  /// \p Address is a pointer, a function or a table of virtual functions.
  virtual void onHostAddress(const Value &Address, const Node &At) = 0;
  /// Whether the program may have made it so that kernels can follow it.
  bool mayBeShared(const Value &Address) const;

private:
  void onKernelAccess(const Access &Event) final;
  void onKernelCall(const Value &Target, const Node &At) final;
};

/// Two uses of the same bytes, of which one writes, and that nothing orders.
struct Conflict {
  const clang::VarDecl *Var;
  Step Earlier, Later;
  /// A variable of the function of Later that holds the stream of Earlier.
  const clang::VarDecl *Stream = nullptr;

  /// Whether an upload in one stream replaces the value that is another's.
  bool isOverwrite() const {
    return Later.Writes && !Later.Inside && Later.Stream &&
           Earlier.Writes != (Earlier.Inside != nullptr);
  }
  /// Has the host wait for the first step before it takes the second.
  Proposal wait(const Survey &Code) const;
};

/// The conflicts of \p Use with unfinished work, where one of them is a copy.
llvm::SmallVector<Conflict, 0> conflictsOf(const simulation::MemoryAccess &Use,
                                           const Simulation &S);

/// Whether the program replaces the `operator new` behind such memory.
bool mayBeManaged(Region Where, const Facts &F);

/// "'cudaMemcpy'" or "kernel 'scale'", for the call that \p Did is.
std::string nameOf(const Step &Did);
/// "pinned memory", "memory from malloc".
llvm::StringRef nameOf(Region Where);

/// Shows the calls that lead to \p Did.
Report &noteCalls(Report &Made, const Step &Did);
/// Shows \p Did with the words \p Text, and then what leads there.
Report &noteStep(Report &Made, const Step &Did, std::string Text);
/// Shows where memory comes from: \p Var if that is given, or else \p Origin.
Report &noteOrigin(Report &Made, const Node *Origin,
                   const clang::VarDecl *Var = nullptr);

constexpr llvm::StringLiteral UnlessShared =
    "; that is an illegal address, unless the system has HMM or ATS";

} // namespace cusym

#endif
