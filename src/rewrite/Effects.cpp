#include "rewrite/Effects.h"
#include "analysis/LibraryModel.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym {

static bool disturbs(const Effects &A, const Effects &B) {
  const bool UsesAnything =
      B.changesAnything() || B.ReadsMemory || B.AsksDevice ||
      llvm::any_of(B.Reads,
                   [](const VarDecl *Var) { return Var->hasGlobalStorage(); });
  return (A.Device && UsesAnything) ||
         (A.WritesMemory && (B.ReadsMemory || B.WritesMemory)) ||
         llvm::any_of(A.Writes, [&](const VarDecl *Var) {
           return B.Reads.contains(Var) || B.Writes.contains(Var);
         });
}

bool Effects::commutesWith(const Effects &Other) const {
  return !disturbs(*this, Other) && !disturbs(Other, *this);
}

Effects &Effects::operator|=(const Effects &Other) {
  Reads.insert(Other.Reads.begin(), Other.Reads.end());
  Writes.insert(Other.Writes.begin(), Other.Writes.end());
  ReadsMemory |= Other.ReadsMemory;
  WritesMemory |= Other.WritesMemory;
  Device |= Other.Device;
  AsksDevice |= Other.AsksDevice;
  return *this;
}

/// Whether \p C lets other threads, or code that cannot be seen, take a turn.
static bool handsOver(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  const StringRef Class = Method ? Method->getParent()->getName() : "";
  // A smart pointer runs the destructor of what it lets go.
  if (Class.ends_with("_ptr") && !Method->isConst() &&
      !isa<CXXConstructorDecl>(Method))
    return true;
  for (const StringRef Word :
       {"thread", "mutex", "lock", "atomic", "future", "condition", "function",
        "barrier", "sleep", "MPI_", "omp_", "sem_", "qsort"})
    if (Class.contains(Word) || (!Method && C.name().contains(Word)))
      return true;
  return false;
}

static bool mayReachDevice(const Call &C, const CodeIndex &Index) {
  if (!C.Callee || C.At->is<CUDAKernelCallExpr>())
    return true;
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  if (C.Callee->isTrivial())
    return false;
  if (!isLibrary(*C.Callee)) {
    const CXXDestructorDecl *Destructor =
        isa<CXXConstructorDecl>(C.Callee) ? Method->getParent()->getDestructor()
                                          : nullptr;
    return !Index.bodyOf(C.Callee) || (Method && Method->isVirtual()) ||
           (Destructor && Destructor->isUserProvided() &&
            !Index.bodyOf(Destructor));
  }
  // Allocating and naming errors leave every variable as it is.
  const RuntimeFunction *Function = runtimeFunction(C.Callee);
  if ((Function && Function->role(0) == Role::Result &&
       !Function->has(Role::Symbol)) ||
      C.name().starts_with("cudaGetError") ||
      C.name() == "__cudaPushCallConfiguration")
    return false;
  return mayLaunch(C) || handsOver(C);
}

static bool isIndirection(const Node &N) {
  const auto *Op = N.as<UnaryOperator>();
  const auto *Member = N.as<MemberExpr>();
  return N.is<ArraySubscriptExpr>() || (Op && Op->getOpcode() == UO_Deref) ||
         (Member && Member->isArrow());
}

EffectAnalysis::EffectAnalysis(const Analysis &A) : A(A) {
  llvm::DenseMap<const Body *, SmallVector<const Node *, 2>> MentionedAt;
  llvm::SetVector<const Body *> Touching, Throwing, Switching, Resetting;
  // A device pointer may point into any device variable.
  for (const Misuse &M : A.misuses())
    if (M.Is == Mistake::DeviceAddressAccessed)
      DeviceCalls.insert(M.At);
  for (const Body &B : A.index().bodies()) {
    if (!B.OnHost)
      continue;
    for (const auto &[At, Target] : B.Mentions)
      if (At->is<CallExpr, CXXConstructExpr, InitListExpr>())
        MentionedAt[Target].push_back(At);
    for (const Node *Root : B.Roots)
      Root->each([&](const Node &N) {
        const VarDecl *Var = N.variable();
        const std::optional<Call> C = Call::at(N);
        if (N.is<CXXDeleteExpr>() || (C && mayReachDevice(*C, A.index())))
          DeviceCalls.insert(&N);
        if (N.is<CXXThrowExpr>() ||
            (C && C->name() == "at" && isLibrary(*C->Callee))) {
          ThrowingCalls.insert(&N);
          Throwing.insert(&B);
        }
        if (C && C->name() == "cudaSetDevice") {
          SwitchingCalls.insert(&N);
          Switching.insert(&B);
        }
        // An error check resets the device only on its way out.
        if (C && C->name() == "cudaDeviceReset" && !N.isConditional()) {
          ResettingCalls.insert(&N);
          Resetting.insert(&B);
        }
        if (Var && !A.usesOf(*Var).empty() && !isFoldable(*Var)) {
          Touching.insert(&B);
          const Node *Load = widestPart(N).outer().Parent;
          if (Load && Load->isCast(CK_LValueToRValue) &&
              Load->type()->isPointerType() && &widestPart(*Load) != Load)
            DeviceCalls.insert(&widestPart(*Load));
        }
        if (DeviceCalls.contains(&N))
          Touching.insert(&B);
      });
  }
  auto SpreadToCallers = [&](llvm::SetVector<const Body *> &Bodies,
                             llvm::DenseSet<const Node *> &Calls) {
    for (size_t I = 0; I < Bodies.size(); ++I)
      for (const Node *At : MentionedAt.lookup(Bodies[I])) {
        Calls.insert(At);
        Bodies.insert(At->In);
      }
  };
  SpreadToCallers(Touching, DeviceCalls);
  SpreadToCallers(Throwing, ThrowingCalls);
  SpreadToCallers(Switching, SwitchingCalls);
  SpreadToCallers(Resetting, ResettingCalls);
}

static bool isLoaded(const Node &Object) {
  const Node *N = &widestPart(Object).outer();
  while (N->parentAs<ConditionalOperator>() && N->Parent->expr()->isGLValue())
    N = &N->Parent->outer();
  return N->type().isConstQualified() ||
         (N->Parent && N->Parent->isCast(CK_LValueToRValue));
}

/// Whether only code that names \p Var can get at it.
bool EffectAnalysis::isPrivate(const VarDecl &Var) const {
  if (!Var.hasLocalStorage() || !Var.getType()->isScalarType())
    return false;
  const auto [Entry, IsNew] = Private.try_emplace(&Var);
  if (IsNew)
    Entry->second = llvm::all_of(A.index().references(&Var), [](const Node *N) {
      const Node &Use = N->outer();
      const auto *Unary = Use.parentAs<UnaryOperator>();
      const auto *Binary = Use.parentAs<BinaryOperator>();
      return !N->as<DeclRefExpr>()->refersToEnclosingVariableOrCapture() &&
             Use.Parent &&
             (Use.Parent->isCast(CK_LValueToRValue) ||
              (Unary && Unary->isIncrementDecrementOp()) ||
              (Binary && Binary->isAssignmentOp()));
    });
  return Entry->second;
}

void EffectAnalysis::addVariable(const Node &Ref, Effects &E) const {
  const VarDecl *Var = Ref.variable();
  const bool Writes = !isLoaded(Ref);
  (Writes ? E.Writes : E.Reads).insert(Var->getCanonicalDecl());
  if (const std::optional<AccessPath> Path =
          objectPath(Ref, A.index(), Aliases::Follow)) {
    Var = Path->Var;
    (Writes ? E.Writes : E.Reads).insert(Var->getCanonicalDecl());
  }
  const bool IsConstant =
      Var->getType().isConstQualified() && Var->getType()->isScalarType();
  if (!IsConstant && !isPrivate(*Var) && !hasShadow(A.spaceOf(*Var)))
    (Writes ? E.WritesMemory : E.ReadsMemory) = true;
}

/// Whether the library function \p Callee only computes a result.
static bool isPure(const FunctionDecl &Callee) {
  return Callee.hasAttr<ConstAttr>() || Callee.hasAttr<PureAttr>() ||
         (Callee.getNumParams() > 0 && Callee.hasAttr<CUDADeviceAttr>() &&
          llvm::all_of(
              Callee.parameters(),
              [](const ParmVarDecl *P) {
                return P->getType().getNonReferenceType()->isArithmeticType();
              })) ||
         (Callee.getNumParams() > 0 &&
          Callee.getReturnType()->isFloatingType() &&
          Callee.getParamDecl(0)->getType()->isArithmeticType());
}

Effects EffectAnalysis::of(const Node &Top) const {
  Effects E;
  Top.each([&](const Node &N) {
    E.Device |= DeviceCalls.contains(&N);
    if (const auto *Declarations = N.as<DeclStmt>())
      for (const Decl *D : Declarations->decls())
        if (const auto *Var = dyn_cast<VarDecl>(D))
          E.Writes.insert(Var);
    if (const auto *Var = dyn_cast_or_null<VarDecl>(N.Initialises);
        Var && &N != &Top)
      E.Writes.insert(Var);
    if (N.variable()) {
      addVariable(N, E);
    } else if (const std::optional<Call> C = Call::at(N)) {
      if (!C->Callee || C->Callee->isTrivial() ||
          C->name() == "__cudaPushCallConfiguration")
        return;
      E.ReadsMemory = true;
      E.WritesMemory |= !isLibrary(*C->Callee) || !isPure(*C->Callee);
    } else if (isIndirection(N) && N.expr()->isGLValue() &&
               !objectPath(N, A.index(), Aliases::Stop)) {
      (isLoaded(N) ? E.ReadsMemory : E.WritesMemory) = true;
    } else if (N.is<CXXThrowExpr, ReturnStmt, GotoStmt, BreakStmt, ContinueStmt,
                    AsmStmt, CoroutineSuspendExpr, CXXNewExpr, CXXDeleteExpr,
                    AtomicExpr, VAArgExpr>()) {
      E.Device = true;
    }
  });
  return E;
}

} // namespace cusym
