#include "facts/KeptValues.h"
#include "cusym/facts/Usage.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// The variable that \p Value is a load or a copy of.
static const VarDecl *copiedVariable(const Node &Value) {
  const std::optional<Call> C = Call::at(Value.core());
  return (C && C->isTrivialCopy() ? *C->Args[0] : Value).core().variable();
}

/// The variable that \p Pointer is, or is the address of.
static const VarDecl *bufferVariable(const Node &Pointer) {
  const Node *Object = Pointer.core().operandOf(UO_AddrOf);
  return (Object ? *Object : Pointer).core().variable();
}

/// The variable whose content \p Write puts in the same place of the shadow.
static const VarDecl *sourceOf(const Use &U, const Sink &Write) {
  if (Write.Kind == Sink::LibraryWrite) {
    const std::optional<Call> C = Call::taking(*Write.At);
    return C && C->has(Trait::CopiesBytes) && C->Args.size() == 3 &&
                   bufferVariable(*C->Args[0]) == U.Ref->variable()
               ? bufferVariable(*C->Args[1])
               : nullptr;
  }
  const Node *Value = accessTo(*Write.At).Value;
  if (Write.Kind != Sink::Write || !Value)
    return nullptr;
  if (&Write.At->inner() == U.Ref)
    return copiedVariable(*Value);
  const Node &To = Write.At->inner(), &From = Value->core();
  const bool IsSameElement =
      To.is<ArraySubscriptExpr>() && From.is<ArraySubscriptExpr>() &&
      &To.Children[0]->core() == U.Ref && To.Children[1]->core().variable() &&
      To.Children[1]->core().variable() == From.Children[1]->core().variable();
  return IsSameElement ? From.Children[0]->core().variable() : nullptr;
}

/// Whether \p Upload runs whenever \p Write does, and sends what that stores.
static bool uploadsSameValue(const SymbolCall &Upload, const Use &U,
                             const Sink &Write, const Facts &F) {
  const Node &At = *Upload.C.At;
  const VarDecl *Buffer =
      Upload.Buffer ? bufferVariable(*Upload.Buffer) : nullptr;
  if (!Upload.isUpload() || !Buffer || Upload.Offset != 0 || Write.Far ||
      At.In != Write.At->In ||
      (Upload.Bytes && Upload.Bytes != sizeOf(U.Var->getType(), F.context())))
    return false;
  const Node &First = At.First < Write.At->First ? At : *Write.At,
             &Last = &First == &At ? *Write.At : At;
  const Invocation &Run = F.execution().general(*At.In);
  const unsigned Since = Run.flow().position(First);
  const Node *Both = &First;
  while (Both->Parent && !Both->contains(Last))
    Both = Both->Parent;
  // A loop over the elements may lie around the store, but no test may.
  if (Run.isAvoidable(Last, Since) ||
      (&First == &At ? At.isConditional(Both) && Run.isAvoidable(At)
                     : Run.isAvoidable(First) && First.isConditional(Both)))
    return false;
  // The buffer may be a copy of the shadow that is made after the store.
  if (const Node *Init = F.index().initialiser(Buffer);
      Init && declaresSameEntity(copiedVariable(*Init), U.Var))
    return Init->In == At.In && Write.At->First < Init->First &&
           F.stores().isReadOnly(Buffer);
  return sourceOf(U, Write) == Buffer &&
         llvm::none_of(F.stores().to(Buffer), [&](const Store &S) {
           return S.At->In == At.In && First.First < S.At->First &&
                  S.At->First < Last.First && !S.At->contains(Last);
         });
}

bool keepsValueInShadow(const VarDecl &Var, const Facts &F) {
  const ArrayRef<const SymbolCall *> Calls = F.callsOf(Var);
  llvm::SmallPtrSet<const SymbolCall *, 4> Paired;
  for (const Use *U : F.usesOf(Var))
    for (const Sink &End : U->Ends.Sinks) {
      if (!End.writes())
        continue;
      const auto *Upload = llvm::find_if(Calls, [&](const SymbolCall *SC) {
        return uploadsSameValue(*SC, *U, End, F);
      });
      if (Upload == Calls.end())
        return false;
      Paired.insert(*Upload);
    }
  if (Paired.empty())
    return false;
  const Usage Does(Var, F);
  return !Does.HostReads ||
         (Does.isSetByHostAlone() && !isLinkedAcrossFiles(Var) &&
          llvm::all_of(Calls, [&](const SymbolCall *SC) {
            return !SC->isUpload() || Paired.contains(SC);
          }));
}

} // namespace cusym
