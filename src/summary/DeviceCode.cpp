// What device code does with device variables, and which pointers it follows.
// A function is read once for each set of constants that it is called with.
#include "cusym/ast/Access.h"
#include "summary/Builder.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym::summary {

/// Whether \p Var keeps a value from before the launch, as __shared__ does not.
static bool isSetFromOutside(const VarDecl &Var, const Facts &F) {
  return !isLibrary(Var) && (F.spaceOf(Var) == MemorySpace::Device ||
                             F.spaceOf(Var) == MemorySpace::Constant);
}

/// \p N with the parentheses and conversions around it.
static const Node &converted(const Node &N) {
  const Node *Up = &N;
  while (Up->Parent && Up->Parent->is<ParenExpr, CastExpr>())
    Up = Up->Parent;
  return *Up;
}

/// The object that the pointer value \p N is at once followed to, or null.
static const Node *targetOf(const Node &N) {
  const Node &Pointer = converted(N), *Parent = Pointer.Parent;
  if (!Parent || !Pointer.type()->isPointerType())
    return nullptr;
  if (const auto *Op = Parent->as<BinaryOperator>(); Op && Op->isAdditiveOp())
    return targetOf(*Parent);
  // The runtime's own functions, such as atomicAdd, follow what they get.
  auto IsGiven = [](const Node &Argument) {
    const std::optional<Call> C = Call::taking(converted(Argument));
    return C && C->Callee && isLibrary(*C->Callee) && C->At->is<CallExpr>() &&
           !C->Callee->isVariadic() && C->Callee->hasAttr<CUDADeviceAttr>() &&
           libraryOf(*C->Callee) != Library::Standard &&
           !C->Callee->isConstexpr();
  };
  if (!Parent->is<ArraySubscriptExpr, MemberExpr>() &&
      !Parent->operandOf(UO_Deref))
    return IsGiven(Pointer) ? &Pointer : nullptr;
  const Node &Target = widestPart(*Parent);
  return accessTo(Target).Operation ||
                 (Target.Parent && Target.Parent->operandOf(UO_AddrOf) &&
                  IsGiven(*Target.Parent))
             ? &Target
             : nullptr;
}

/// Whether the code only asks if \p Value is set, or goes round that often.
static bool isOnlyTested(const Node &Value, const Facts &F) {
  const Node &Own = converted(Value), *Parent = Own.Parent;
  if (!Parent || Own.Initialises)
    return false;
  const auto *Op = Parent->as<BinaryOperator>();
  if (Op && Op->isRelationalOp())
    return Parent->isRepeated() ||
           F.constant(*Parent->Children[&Own == Parent->Children[0]]) ||
           Parent->Children[&Own == Parent->Children[0]]
               ->core()
               .is<FloatingLiteral>();
  if (Op && Op->getOpcode() == BO_And)
    return isOnlyTested(*Parent, F);
  return Own.type()->isBooleanType() || (Op && Op->isEqualityOp()) ||
         Parent->is<SwitchStmt>() || Own.isDiscarded();
}

/// Whether \p Test is of a variable in \p Element, and not of another table's
/// entry at that index.
static bool boundsIndex(const Node &Test, const Node &Element) {
  if (const VarDecl *Var = Test.variable())
    return Element.any([&](const Node &N) { return N.variable() == Var; });
  return Test.is<ArraySubscriptExpr>()
             ? boundsIndex(*Test.Children[0], Element)
             : llvm::any_of(Test.Children, [&](const Node *Part) {
                 return boundsIndex(*Part, Element);
               });
}

std::vector<EntityId> Builder::testedAt(const Node &N) {
  llvm::SmallSetVector<EntityId, 2> Tested;
  for (const Node *Condition : guardsOf(*N.In).conditionsAt(N))
    Condition->each([&](const Node &Part) {
      const VarDecl *Var = Part.variable();
      if (Var && Var->isLocalVarDecl() && F.stores().isUnchanged(*Var))
        if (const Node *Init = Index.initialiser(Var))
          Var = Init->core().variable();
      if (Var && isSetFromOutside(*Var, F))
        Tested.insert(entity(*Var));
    });
  return {Tested.begin(), Tested.end()};
}

std::optional<VariableRead> Builder::readAt(const Node &Ref) {
  const VarDecl &Var = *Ref.variable();
  const Node &Part = widestPart(Ref);
  const Access How = accessTo(Part);
  VariableRead Read{entity(Var), locate(Ref)};
  Read.Tested = testedAt(Ref);
  Read.Raises = raises(Ref, F);
  for (const Node *Up = &Ref; Part.contains(*Up); Up = Up->Parent) {
    if (const auto *Member = Up->as<MemberExpr>();
        Member && isa<FieldDecl>(Member->getMemberDecl()) &&
        !isLibrary(*Member->getMemberDecl())) {
      if (const std::optional<AccessPath> Way =
              objectPath(*Up, F, Aliases::Stop);
          Way && Read.Members.empty())
        Read.Offset = Way->offset().value_or(-1);
      Read.Members.push_back(entity(*Member->getMemberDecl()));
    }
    if (Up == &Part)
      break;
  }
  if (Part.type()->isPointerType()) {
    const Node *Target = How.Kind == Access::Load && !How.IsSelected
                             ? targetOf(*How.Operation)
                             : nullptr;
    Read.MayBeZero = !Target;
    if (!Target)
      return Read;
    const auto *Member = Part.as<MemberExpr>();
    Read.Follows =
        Member ? pointerOf(*Member->getMemberDecl()) : pointerOf(Var);
    for (const Node *Condition : guardsOf(*Ref.In).conditionsAt(Ref))
      Read.MayBeZero |= boundsIndex(*Condition, *Target);
  } else {
    const CXXRecordDecl *Class = Part.type()->getAsCXXRecordDecl();
    const Node *Value = How.Operation ? &converted(*How.Operation) : nullptr;
    const auto *Op = Value ? Value->parentAs<BinaryOperator>() : nullptr;
    const bool IsFactor =
        Op && (Op->isMultiplicativeOp() || Op->getOpcode() == BO_MulAssign ||
               Op->getOpcode() == BO_DivAssign);
    // Any other variable may be a counter, or a flag that starts clear.
    const bool NeedsValue = F.spaceOf(Var) == MemorySpace::Constant ||
                            (IsFactor && !Part.type().isVolatileQualified());
    if ((How.Kind == Access::Store && !Read.Raises) || Part.isDiscarded() ||
        (Class && Class->hasDefinition() && Class->isEmpty()))
      return std::nullopt;
    Read.IsFactor = IsFactor;
    Read.MayBeZero =
        !NeedsValue || (How.Operation && isOnlyTested(*How.Operation, F));
    Read.IsOnlyAdded = Var.getType()->isScalarType() && !IsFactor &&
                       !(Op && Op->isComparisonOp());
  }
  return Read;
}

EntityId Builder::deviceFunction(const Invocation &Run) {
  const auto [Entry, IsNew] = OnDevice.insert({&Run, 0});
  if (!IsNew)
    return Entry->second;
  const Body &B = Run.body();
  const EntityId Named = entity(*B.Owner);
  if (&Run == &F.execution().general(B))
    return Entry->second = Named;
  Entity Version = Out.Entities[Named];
  Version.USR.clear();
  Out.Entities.push_back(std::move(Version));
  return Entry->second = Out.Entities.size() - 1;
}

void Builder::addDeviceNode(const Node &N, const Invocation &Run,
                            Function &To) {
  if (const VarDecl *Var = N.variable();
      Var && isSetFromOutside(*Var, F) && Run.reaches(N))
    if (std::optional<VariableRead> Read = readAt(N))
      To.Reads.push_back(std::move(*Read));
  const std::optional<Call> C = Call::at(N);
  if (!C || !C->Callee || isLibrary(*C->Callee) || C->Callee->isTrivial() ||
      C->isDispatched())
    return;
  const Body *Callee = Index.bodyOf(C->Callee);
  if ((Callee && !Reading.contains(Callee)) || !Run.reaches(N))
    return;
  CallSite Site{Callee ? deviceFunction(Run.enter(*C, *Callee))
                       : entity(*C->Callee),
                locate(N)};
  Site.Tested = testedAt(N);
  To.Calls.push_back(std::move(Site));
}

/// Whether \p Kernel follows the pointer \p Holder, with no test of a mode.
bool Builder::follows(const Body &Kernel, const ValueDecl &Holder,
                      DeclSet &Met) {
  BodySet &Code = KernelCode[&Kernel];
  if (Code.insert(&Kernel))
    addCallees(Code, [&](const CallEdge &E) {
      return E.Kind == CallEdge::Direct &&
             guardsOf(*E.At->In).at(*E.At).Kind != Guard::Mode;
    });
  // A pointer that the kernel sets itself need not be the one that it got.
  const ArrayRef<const Node *> All = Index.references(&Holder);
  if (!Met.insert(&Holder) || llvm::any_of(All, [&](const Node *Ref) {
        return Ref->In->Declared != Side::Host &&
               accessTo(*Ref).Kind == Access::Store;
      }))
    return false;
  return llvm::any_of(All, [&](const Node *Ref) {
    return Code.contains(Ref->In) &&
           guardsOf(*Ref->In).at(*Ref).Kind != Guard::Mode &&
           F.execution().general(*Ref->In).reaches(*Ref) &&
           isFollowed(*Ref, Kernel, Met);
  });
}

bool Builder::isFollowed(const Node &Pointer, const Body &Kernel,
                         DeclSet &Met) {
  const Node &Value = converted(Pointer);
  if (!Value.type()->isPointerType() || targetOf(Pointer))
    return Value.type()->isPointerType();
  if (const auto *Op = Value.parentAs<BinaryOperator>())
    return Op->isAdditiveOp() && isFollowed(*Value.Parent, Kernel, Met);
  if (const Node *Element = Value.Parent;
      Element && Element->is<ArraySubscriptExpr>() && Element->Parent &&
      Element->Parent->operandOf(UO_AddrOf))
    return isFollowed(*Element->Parent, Kernel, Met);
  if (isa_and_nonnull<VarDecl>(Value.Initialises))
    return follows(Kernel, *Value.Initialises, Met);
  const std::optional<Call> C = Call::taking(Value);
  const Body *Callee = C ? Index.bodyOf(C->Callee) : nullptr;
  const auto Position = static_cast<unsigned>(C ? C->indexOf(Value) : -1);
  return Callee && Position < Callee->function()->getNumParams() &&
         follows(Kernel, *Callee->function()->getParamDecl(Position), Met);
}

void Builder::addDeviceCode() {
  Function &Anywhere = Out.Functions.front();
  for (const VarDecl *Var : F.variables())
    for (const Node *Ref : Index.references(Var))
      if (Ref->In->Declared != Side::Host && hasShadow(F.spaceOf(*Var)) &&
          (!Ref->In->function() || (F.spaceOf(*Var) == MemorySpace::Device &&
                                    accessTo(widestPart(*Ref)).mayChange())))
        Anywhere.Writes.emplace_back(VariableWrite{entity(*Var), locate(*Ref)})
            .Raises = raises(*Ref, F);

  for (const Body &B : Index.bodies())
    if (B.Declared != Side::Host && B.function() && !B.Creator &&
        (B.Owner->hasAttr<CUDAGlobalAttr>()
             ? B.Live
             : Ctx.getLangOpts().GPURelocatableDeviceCode &&
                   !isDiscardableGVALinkage(
                       Ctx.GetGVALinkageForFunction(B.function()))))
      deviceFunction(F.execution().general(B));
  // The list grows with the callees.
  for (size_t I = 0; I < OnDevice.size(); ++I) {
    const auto [Run, Id] = OnDevice.begin()[static_cast<long>(I)];
    const Body &B = Run->body();
    Function Made{Id};
    Made.IsOnDevice = true;
    // Of code that differs between the passes, the parse shows one version.
    if (Reading.contains(&B))
      B.each([&, Run = Run](const Node &N) { addDeviceNode(N, *Run, Made); });
    if (B.Owner->hasAttr<CUDAGlobalAttr>() && Run == &F.execution().general(B))
      for (const ParmVarDecl *Each : B.function()->parameters())
        if (DeclSet Met;
            Each->getType()->isPointerType() && follows(B, *Each, Met))
          Made.Follows.push_back(
              static_cast<int>(Each->getFunctionScopeIndex()));
    Out.Functions.push_back(std::move(Made));
  }
}

} // namespace cusym::summary
