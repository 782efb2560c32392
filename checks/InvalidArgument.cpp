// cuda-symbol-invalid-argument: a symbol function is given something that is
// not a symbol.
#include "checks/Checks.h"

using namespace clang;

namespace cusym {

static std::string argument(const Misuse &M, const Analysis &A) {
  const std::string Name = M.Var ? quoted(*M.Var) : "";
  switch (M.Is) {
  case Mistake::SymbolIsString:
    return M.Var ? "a string that names " + described(*M.Var, A) : "a string";
  case Mistake::SymbolIsAddress:
    return "a temporary pointer to " + Name;
  case Mistake::SymbolIsPart:
    return "a later part of " + described(*M.Var, A);
  case Mistake::SymbolIsValue:
    return "the value of pointer " + Name;
  case Mistake::SymbolIsShared:
    return described(*M.Var, A);
  case Mistake::SymbolIsHidden:
    return "a local that hides " + described(*M.Var, A);
  case Mistake::SymbolIsSwapped:
    return "the host buffer, and not " + described(*M.Var, A) + ",";
  case Mistake::SymbolIsParameter:
    return "by-value parameter " + Name;
  case Mistake::SymbolIsHolder:
    return "a host pointer that holds the address of " + Name;
  case Mistake::SymbolIsDeviceAddress:
    if (const VarDecl *Pointer = M.Var ? nullptr : M.At->core().variable())
      return "device pointer " + quoted(*Pointer);
    return "the device address of " + Name;
  default:
    if (const auto *Member = M.At->inner().as<MemberExpr>(); Member && !M.Var)
      return "host member " + quoted(*Member->getMemberDecl());
    return M.Var ? "host variable " + Name : "a temporary host value";
  }
}

void describeInvalidArgument(const Misuse &M, const Analysis &A, Report &R) {
  const bool MayBeFirst =
      M.Is == Mistake::SymbolIsPart && M.In->Key && !M.In->Key->offset();
  R.Text = calleeOf(M.In->C) + " is given " + argument(M, A) +
           " as its symbol; the call fails with cudaErrorInvalidSymbol" +
           (MayBeFirst ? " unless the index is 0" : "");
}

} // namespace cusym
