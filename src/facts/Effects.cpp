#include "cusym/facts/Effects.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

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

/// Whether \p Callee takes numbers and gives one, as std::sqrt does.
static bool isMathematical(const FunctionDecl &Callee) {
  return Callee.getNumParams() > 0 &&
         llvm::all_of(
             Callee.parameters(),
             [](const ParmVarDecl *P) {
               return P->getType().getNonReferenceType()->isArithmeticType();
             }) &&
         (Callee.getReturnType()->isFloatingType() || Callee.isConstexpr() ||
          Callee.hasAttr<CUDADeviceAttr>());
}

/// Whether the library call \p C is known only to compute, so that it lets no
/// other thread and no unseen code take a turn.
static bool onlyComputes(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  // No code that follows can tell what happens once the program has ended.
  if (C.has(Trait::Invokes))
    return C.Callee->isNoReturn();
  switch (libraryOf(*C.Callee)) {
  case Library::C:
    return true;
  case Library::Unlisted:
    return !C.mayLaunch();
  case Library::Standard:
    break;
  default:
    return false;
  }
  if (Method)
    // A smart pointer runs the destructor of what it lets go.
    return hasTrait(Method->getParent(), Trait::Computes) ||
           hasTrait(Method->getParent(), Trait::Stream) ||
           (C.Object && isAlgorithm(C.Object->core().variable())) ||
           (hasTrait(Method->getParent(), Trait::SmartPointer) &&
            Method->isConst());
  if (const TemplateArgumentList *Made =
          C.Callee->getTemplateSpecializationArgs();
      Made && C.has(Trait::Emplaces))
    return Made->get(0).getAsType()->isScalarType();
  return C.Callee->isOverloadedOperator() || isAlgorithm(C.Callee) ||
         llvm::any_of(ArrayRef{Trait::Computes, Trait::Forwards, Trait::Views,
                               Trait::Measures, Trait::Chooses,
                               Trait::Exchanges, Trait::Converts,
                               Trait::MayThrow},
                      [&](Trait T) { return C.has(T); }) ||
         isMathematical(*C.Callee);
}

static bool mayReachDevice(const Call &C, const CodeIndex &Index) {
  if (!C.Callee || C.At->is<CUDAKernelCallExpr>())
    return true;
  if (C.Callee->isTrivial())
    return false;
  if (!isLibrary(*C.Callee)) {
    const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
    const CXXDestructorDecl *Destructor =
        isa<CXXConstructorDecl>(C.Callee) ? Method->getParent()->getDestructor()
                                          : nullptr;
    return !Index.bodyOf(C.Callee) || (Method && Method->isVirtual()) ||
           (Destructor && Destructor->isUserProvided() &&
            !Index.bodyOf(Destructor));
  }
  if (const RuntimeFunction *Api = C.api())
    // These leave every variable as it is.
    return !llvm::is_contained({Operation::AllocateDevice,
                                Operation::AllocateManaged,
                                Operation::AllocatePinned, Operation::Describe,
                                Operation::ConfigureLaunch, Operation::Query},
                               Api->Does);
  return !onlyComputes(C);
}

/// Whether \p N is a call that sets only what kernels or pointers can.
static bool setsNoSymbol(const Node &N) {
  const std::optional<Call> C = Call::at(N);
  if (!C || !C->Callee || N.is<CUDAKernelCallExpr>())
    return N.is<CUDAKernelCallExpr>();
  const RuntimeFunction *Api = C->api();
  return Api ? llvm::is_contained({Operation::Download, Operation::Copy,
                                   Operation::Fill, Operation::Free,
                                   Operation::Wait, Operation::RecordEvent},
                                  Api->Does)
             : libraryOf(*C->Callee) == Library::Cuda && C->Args.empty();
}

static bool isIndirection(const Node &N) {
  const auto *Op = N.as<UnaryOperator>();
  const auto *Member = N.as<MemberExpr>();
  return N.is<ArraySubscriptExpr>() || (Op && Op->getOpcode() == UO_Deref) ||
         (Member && Member->isArrow());
}

EffectAnalysis::EffectAnalysis(const Facts &F) : F(F) {
  // A device pointer may point into any device variable.
  for (const SymbolCall &SC : F.symbolCalls())
    for (const Sink &End : SC.Address.Sinks)
      if (End.isHostAccess())
        DeviceCalls.insert(End.At);
  llvm::DenseSet<const Node *> Touching;
  for (const Use &U : F.uses()) {
    if (isFoldable(*U.Var))
      continue;
    Touching.insert(U.Ref);
    const Access A = accessTo(widestPart(*U.Ref));
    if (A.Kind == Access::Load && A.Operation->type()->isPointerType() &&
        &widestPart(*A.Operation) != A.Operation)
      DeviceCalls.insert(&widestPart(*A.Operation));
  }
  auto IsDeviceVariable = [&](const Node &Object) {
    const std::optional<AccessPath> Path =
        objectPath(Object, F, Aliases::Follow);
    return Path && hasShadow(F.spaceOf(*Path->Var));
  };
  for (const Body &B : F.index().bodies())
    if (B.OnHost)
      B.each([&](const Node &N) {
        const std::optional<Call> C = Call::at(N);
        // At these, another thread or a coroutine's caller may take a turn.
        const bool Yields = N.is<CoroutineSuspendExpr, AtomicExpr, AsmStmt>() ||
                            (N.isCast(CK_LValueToRValue) &&
                             N.Children[0]->type().isVolatileQualified() &&
                             !IsDeviceVariable(*N.Children[0]));
        if (Yields || N.is<CXXDeleteExpr>() ||
            (C && mayReachDevice(*C, F.index()))) {
          DeviceCalls.insert(&N);
          if (!setsNoSymbol(N))
            UploadingCalls.insert(&N);
        }
        // The likes of longjmp leave as an exception does.
        if (N.is<CXXThrowExpr>() || (C && C->has(Trait::MayThrow)) ||
            (C && C->Callee && C->Callee->isNoReturn() &&
             isLibrary(*C->Callee) && libraryOf(*C->Callee) != Library::C))
          ThrowingCalls.insert(&N);
      });
  // A call that leads to a use counts, though the use itself is named apart.
  for (llvm::DenseSet<const Node *> *Calls : {&DeviceCalls, &UploadingCalls}) {
    Calls->insert(Touching.begin(), Touching.end());
    addCallsLeadingTo(*Calls);
    for (const Node *Ref : Touching)
      Calls->erase(Ref);
  }
  addCallsLeadingTo(ThrowingCalls);
}

bool EffectAnalysis::reachesDevice(const Node &N) const {
  return N.any([&](const Node &Part) { return DeviceCalls.contains(&Part); });
}

bool EffectAnalysis::mayUpload(const Node &N) const {
  return N.any(
      [&](const Node &Part) { return UploadingCalls.contains(&Part); });
}

static bool isLoaded(const Node &Object) {
  return !accessTo(widestPart(Object)).mayChange();
}

/// Whether only code that names \p Var can get at it.
bool EffectAnalysis::isPrivate(const VarDecl &Var) const {
  if (!Var.hasLocalStorage() || !Var.getType()->isScalarType())
    return false;
  const auto [Entry, IsNew] = Private.try_emplace(&Var);
  if (IsNew)
    Entry->second = llvm::all_of(F.index().references(&Var), [](const Node *N) {
      return !N->as<DeclRefExpr>()->refersToEnclosingVariableOrCapture() &&
             accessAt(N->outer()).Kind != Access::Borrow;
    });
  return Entry->second;
}

void EffectAnalysis::addVariable(const Node &Ref, Effects &E) const {
  const VarDecl *Var = Ref.variable();
  const bool Writes = !isLoaded(Ref);
  (Writes ? E.Writes : E.Reads).insert(Var->getCanonicalDecl());
  if (const std::optional<AccessPath> Path =
          objectPath(Ref, F, Aliases::Follow)) {
    Var = Path->Var;
    (Writes ? E.Writes : E.Reads).insert(Var->getCanonicalDecl());
  }
  const bool IsConstant =
      Var->getType().isConstQualified() && Var->getType()->isScalarType();
  if (!IsConstant && !isPrivate(*Var) && !hasShadow(F.spaceOf(*Var)))
    (Writes ? E.WritesMemory : E.ReadsMemory) = true;
}

void EffectAnalysis::addNode(const Node &N, Effects &E) const {
  E.Device |= DeviceCalls.contains(&N) || ThrowingCalls.contains(&N);
  if (const auto *Declarations = N.as<DeclStmt>())
    for (const Decl *D : Declarations->decls())
      if (const auto *Var = dyn_cast<VarDecl>(D))
        E.Writes.insert(Var);
  if (N.variable()) {
    addVariable(N, E);
  } else if (const std::optional<Call> C = Call::at(N)) {
    if (!C->Callee || C->Callee->isTrivial() ||
        C->performs(Operation::ConfigureLaunch))
      return;
    E.ReadsMemory = true;
    E.WritesMemory |=
        !isLibrary(*C->Callee) ||
        !(C->Callee->hasAttr<ConstAttr>() || C->Callee->hasAttr<PureAttr>() ||
          isMathematical(*C->Callee));
  } else if (isIndirection(N) && N.expr()->isGLValue() &&
             !objectPath(N, F, Aliases::Stop)) {
    (isLoaded(N) ? E.ReadsMemory : E.WritesMemory) = true;
  } else if (N.is<CXXThrowExpr, ReturnStmt, GotoStmt, BreakStmt, ContinueStmt,
                  AsmStmt, CoroutineSuspendExpr, CXXNewExpr, CXXDeleteExpr,
                  AtomicExpr, VAArgExpr>()) {
    E.Device = true;
  }
}

Effects EffectAnalysis::of(const Node &Top) const {
  if (const auto It = Statements.find(&Top); It != Statements.end())
    return It->second;
  Effects E;
  Top.each([&](const Node &N) {
    if (const auto *Var = dyn_cast_or_null<VarDecl>(N.Initialises);
        Var && &N != &Top)
      E.Writes.insert(Var);
    addNode(N, E);
  });
  if (!Top.is<Expr>())
    Statements[&Top] = E;
  return E;
}

} // namespace cusym
