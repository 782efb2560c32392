// cuda-symbol-suspicious-copy: a symbol copy moves other bytes than the ones
// meant.
#include "checks/Checks.h"

using namespace clang;

namespace cusym {

static std::string elementType(QualType Type, const Analysis &A) {
  if (Type->isPointerType())
    Type = Type->getPointeeType();
  return "'" +
         A.context().getBaseElementType(Type).getUnqualifiedType().getAsString(
             A.context().getPrintingPolicy()) +
         "'";
}

void describeSuspiciousCopy(const Misuse &M, const Analysis &A, Report &R) {
  const std::string Var = described(*M.Var, A);
  switch (M.Is) {
  case Mistake::PointerSizedAsBuffer:
    R.Text = Var + " is a pointer, but is copied with the size of its buffer; "
                   "the call fails with cudaErrorInvalidValue";
    break;
  case Mistake::PointerTakenForBuffer:
    R.Text = Var + " is a pointer, but is copied as if it were its buffer; the "
                   "call copies the pointer's own bytes, or fails";
    break;
  case Mistake::PointerAddressAsBuffer:
    R.Text = Var +
             " is a pointer, but its device address is used as its buffer; "
             "that is where the pointer is stored, not where it points";
    R.Notes.push_back(
        {M.In->C.At->S->getBeginLoc(), "the address is looked up here"});
    break;
  case Mistake::MissingAmpersand:
    R.Text =
        "missing '&' in a copy of " + Var +
        "; the call copies what the host's pointer points to, not the pointer";
    break;
  case Mistake::MissingResultAmpersand:
    R.Text = "missing '&' in a look-up of " + Var +
             "; the address is stored through a pointer that is not set, and "
             "the program crashes";
    break;
  case Mistake::ExtraAmpersand:
    R.Text = "extra '&' in a copy of " + Var +
             "; the call copies the host's pointer, not the data it points to";
    break;
  case Mistake::CountNotBytes:
    R.Text = "an element count is given as the size in a copy of " + Var +
             "; only that many bytes are copied";
    break;
  case Mistake::WrongSizeOf:
    R.Text = "'sizeof' measures something other than the data in a copy of " +
             Var + "; " + bytes(M.In->Bytes.value_or(0)) + " would be copied";
    break;
  default:
    R.Text = Var + " holds " + elementType(M.Var->getType(), A) +
             ", but the host's side holds " +
             elementType(M.In->Buffer->core().type(), A) +
             "; the bytes are copied without conversion";
  }
}

} // namespace cusym
