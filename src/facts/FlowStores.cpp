// Follows a value into a variable, and on to the references that it reaches.
#include "facts/Tracer.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym {

void Tracer::initialise(const State &S) {
  const auto *Field = dyn_cast<FieldDecl>(S.At->Initialises);
  if (!Field)
    return assign(S, *S.At->Initialises, S.At);
  const Decl &Constructor = *S.At->In->Owner;
  const State This =
      S.behind(Selector::member(Field)).behind({Selector::Deref, 0});
  if (!Field->getType()->isReferenceType())
    return assign(This, Constructor, S.At);
  // No store can bind a reference anew, so the object has it from start to end.
  assign(This, Constructor, nullptr);
  leave(This, &Constructor);
}

/// The global that the function called at \p N always returns, or points to.
static const VarDecl *singletonAt(const Node &N, const CodeIndex &Index) {
  const std::optional<Call> C = Call::at(N.core());
  const Body *Callee = C ? Index.calleeOf(*C) : nullptr;
  SmallVector<const Node *, 1> Results;
  if (Callee)
    Callee->each([&](const Node &Part) {
      if (Part.is<ReturnStmt>())
        llvm::append_range(Results, Part.Children);
    });
  if (Results.size() != 1)
    return nullptr;
  const Node *Object = N.core().expr()->isGLValue()
                           ? Results[0]
                           : Results[0]->core().operandOf(UO_AddrOf);
  const VarDecl *Var = Object ? Object->core().variable() : nullptr;
  return Var && Var->hasGlobalStorage() && Var->getType()->isRecordType()
             ? Var
             : nullptr;
}

/// Records that the expression at S.At puts its value in the object that
/// \p Target designates or points to.
void Tracer::store(const State &S, const Node &Target) {
  const std::optional<Cell> Where = cellOf(Target, [&](const Node &N) {
    return S.Run->valueOf(N).exact().value_or(Selector::AnyIndex);
  });
  if (const VarDecl *One = Where ? nullptr : singletonAt(Target, Index)) {
    Result.Escapes = Result.Kept = true;
    end(S, Sink::Untracked);
    return assignHeld(S.mixed(), *One, S.At);
  }
  if (!Where)
    return storeInHolder(S, Target) || storeBehindPointer(S, Target)
               ? void()
               : end(S, Sink::Unknown);

  // Once that store reaches the device, the address is there for kernels to
  // use.
  if (const VarDecl *Var = Where->variable();
      Var && hasShadow(F.spaceOf(*Var)) && !Where->isIndirect() &&
      S.R.isPointer() && S.At->is<BinaryOperator>() &&
      !Target.type()->isVoidPointerType())
    return end(S.at(*S.At->Children[1]), Sink::Device);
  assign(S.with(Where->Path + S.R), *Where->Holder, S.At);
  const VarDecl *Var = Where->variable();
  if (!Var || isa<ParmVarDecl>(Var) || !Where->isIndirect())
    return;
  // What is stored through a local alias is stored in the object behind it.
  const Node *Init =
      F.stores().isAlias(*Var) ? Index.initialiser(Var) : nullptr;
  const bool IsPointer = !Var->getType()->isReferenceType();
  if (!Init || Init->In != S.At->In || Init->contains(Target) ||
      Init->First > Target.First ||
      (IsPointer && !Where->Path.startsWith(Selector::Deref)) ||
      !cellOf(*Init)) {
    Result.Escapes = true;
    return;
  }
  const bool IsElsewhere =
      IsPointer && (Where->Path[0].Index != 0 || !F.stores().isUnchanged(*Var));
  store(S.with(Where->Path.rest(IsPointer) + S.R).mixed(IsElsewhere), *Init);
}

void Tracer::reachElsewhere(const State &S, const Node &Reference,
                            bool KeepsFrame) {
  Result.Escapes |= !S.In || !KeepsFrame;
  for (const Invocation *Run : F.execution().onHost(*Reference.In))
    reach({&Reference, S.R, Run, KeepsFrame ? S.In : nullptr, std::nullopt,
           S.Mixed || S.Joined});
}

/// Goes on at \p Reference, which the value from \p Store may reach.
void Tracer::reachUse(const State &S, const Node &Reference,
                      const Reaching &Known, const Node *Store) {
  const ArrayRef<const Node *> Aliases = F.definitions().aliases(Reference);
  const Node *const Itself = &Reference;
  State Next = S.at(Reference);
  for (const Node *Read : Aliases.empty() ? ArrayRef(Itself) : Aliases) {
    const ArrayRef<Definition> All = Known.at(*Read);
    const auto *Own = llvm::find_if(
        All, [&](const Definition &D) { return D.at() == Store; });
    if (Own == All.end()) {
      Next.Mixed = true;
      continue;
    }
    // The function of another file that has set it is not taken to keep its
    // address as well.
    if (Own->MayBeReplaced || Own->IsLost)
      end(Next, !Own->MayBeReplaced && Store && Index.isIndirectCall(*Store)
                    ? Sink::Untracked
                    : Sink::Unknown);
    // A report needs a path that is seen.
    if (!Own->Survives)
      return;
    Next.Mixed |= (Own->IsExposed && Aliases.empty()) ||
                  (Own->IsUpdated && !S.R.isPointer());
    // A pointer that moves comes to each element in turn.
    if (Own->IsUpdated && S.R.startsWith(Selector::Deref))
      Next.R[0].Index = Selector::AnyIndex;
    const VarDecl *Var = Reference.variable();
    const ControlFlow &Order = S.Run->flow();
    const unsigned Since = Store ? Order.position(*Store) : 0;
    for (const Definition &D : All) {
      // A local has no value before its first store.
      if (&D == Own || (D.By ? D.By->isNull() : Var && Var->isLocalVarDecl()))
        continue;
      Next = Next.joined(
          Since < Order.position(*Read) ? *S.At : *S.Run->body().Roots.front());
      // The test that lets a later store replace the value may be about it.
      Next.Mixed |= D.By && Order.position(*D.at()) > Since;
    }
  }
  // A loop has brought the value to text that no stretch from its start holds.
  Result.Escapes |= !S.In && Store && Reference.Last < Store->First;
  reach(Next);
}

/// What a library's class holds is not told apart store by store, so every
/// reference to its holder may have the value.
void Tracer::assignHeld(const State &S, const Decl &Holder, const Node *Store) {
  const auto *Var = dyn_cast<VarDecl>(&Holder);
  const bool MayChange =
      llvm::any_of(F.stores().to(&Holder), [](const cusym::Store &Each) {
        return Each.Kind != cusym::Store::Initialises;
      });
  if (MayChange)
    end(S, Sink::Untracked);
  const State Own = S.mixed(MayChange);
  for (const Node *Reference : F.stores().references(&Holder))
    if (Reference->In == S.At->In)
      reach(Own.at(*Reference));
    else
      reachElsewhere(Own, *Reference, !Var || !Var->hasGlobalStorage());
  if (Store &&
      (!Var || (isa<ParmVarDecl>(Var) && (Var->getType()->isReferenceType() ||
                                          Var->getType()->isPointerType()))))
    leave(Own, &Holder);
}

/// Follows the value that \p Holder gets at \p Store, or has on entry if that
/// is null.
void Tracer::assign(const State &S, const Decl &Holder, const Node *Store) {
  const auto *Var = dyn_cast<VarDecl>(&Holder);
  const bool IsGlobal = Var && Var->hasGlobalStorage();
  if (IsGlobal) {
    Result.Escapes = Result.Kept = true;
    if (Var->hasAttr<CUDADeviceAttr>() && !Var->getType().isConstQualified())
      return end(S, Sink::Unknown);
    if (!Var->isStaticLocal())
      cross(S.mixed(llvm::count_if(F.stores().to(Var),
                                   [](const auto &Each) {
                                     return Each.Kind !=
                                                cusym::Store::Initialises &&
                                            !Each.isNull();
                                   }) > 1),
            {Crossing::Global, Var, Crossing::Returned, S.R});
  }
  if (S.R.has(Selector::Held))
    return assignHeld(S, Holder, Store);
  // The cell that holds the address, and so the one that a store can replace.
  Cell Slot{Holder.getCanonicalDecl(), S.R};
  while (!Slot.Path.empty() && Slot.Path.pop_back_val().Kind != Selector::Deref)
    ;
  // A reference cannot be bound anew.
  if (!S.R.followsPointer()) {
    for (const Node *Reference : F.stores().references(&Holder))
      if (Reference->In == S.At->In)
        reach(S.at(*Reference));
      else
        reachElsewhere(S, *Reference, !IsGlobal);
    return;
  }
  const Reaching &Known = F.definitions().of(Slot, *S.Run);
  if (!Known.isDefinedAt(Store))
    return end(S, Sink::Unknown);
  Stored.insert(Store);

  // What other bodies store, they may store at any time.
  const Node *Init =
      Var ? Index.initialiser(Var->getInitializingDeclaration()) : nullptr;
  auto IsRival = [&](const Node *Other) {
    return Other != Store && !(IsGlobal && Other == Init);
  };
  const bool IsShared = llvm::any_of(Known.Foreign, IsRival);
  if (IsShared)
    end(S, Sink::Unknown);
  for (const Node *Reference : Known.usesOf(Store))
    reachUse(S.mixed(IsShared), *Reference, Known, Store);
  // A lambda may run after any of the stores. Other files may use a global.
  const bool HasRival = IsShared || (!Known.Elsewhere.empty() &&
                                     llvm::any_of(Known.Own, IsRival));
  if (!Known.Elsewhere.empty() && HasRival && (IsShared || IsGlobal))
    end(S, Sink::Unknown);
  else
    for (const Node *Reference : Known.Elsewhere)
      reachElsewhere(
          S.mixed(HasRival ||
                  (Init != Store && llvm::is_contained(Known.Foreign, Init))),
          *Reference, !IsGlobal);

  if (!Store || (Var && !(isa<ParmVarDecl>(Var) && Slot.isIndirect())))
    return;
  const bool MayLeaveOther =
      llvm::any_of(Known.atExit(), [&](const Definition &D) {
        return D.By && D.at() != Store && !D.By->isNull();
      });
  for (const Definition &D : Known.atExit())
    if (D.at() == Store && D.MayBeReplaced)
      end(S, Sink::Unknown);
    else if (D.at() == Store)
      leave(S.mixed(MayLeaveOther), &Holder);
}

} // namespace cusym
