// Runs calls of the user's own functions.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

Value Machine::enter(const Body &Callee, const Value &Object,
                     ArrayRef<Value> Arguments, const Node *At,
                     const Value &Into) {
  const FunctionDecl &Function = *Callee.function();
  const QualType Type = Function.getReturnType();
  const bool IsScalar = !Type->isVoidType() && !Type->isRecordType();
  Entered.insert(&Callee);
  const Value Result = IsScalar ? temporary(Ctx.VoidPtrTy, At) : Into;
  Target Return{nowhere(), Scopes.size()};
  Frame &Own = Frames.emplace_back(&Callee, At, budgetOf(Callee));
  Own.This = Object;
  Own.Result = Result;
  Own.Return = &Return;
  const Conditions Before = Now.Path;
  const size_t OuterScope = std::exchange(StatementScope, Scopes.size());
  for (const auto &[I, Parameter] : llvm::enumerate(Function.parameters()))
    if (I < Arguments.size())
      Own.Addresses[Parameter] = Arguments[I];
    else if (const QualType Given = Parameter->getType();
             Given->isScalarType()) {
      Value Any = Given->isIntegerType() ? unknown() : Value();
      Any.IsInput = !At && !Launch;
      Own.Addresses[Parameter] = temporary(Given, nullptr, Parameter);
      Now.Mem.store(Own.Addresses[Parameter], bytesOf(Given), Any);
    }
  if (Callee.Creator) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> Captures;
    FieldDecl *This = nullptr;
    cast<CXXMethodDecl>(Function).getParent()->getCaptureFields(Captures, This);
    auto Captured = [&](const FieldDecl &Field, bool IsAddress) {
      return IsAddress ? Now.Mem.load(memberAt(Object, Field), 8)
                       : memberAt(Object, Field);
    };
    for (const auto &[Var, Field] : Captures)
      Own.Addresses[Var] =
          Captured(*Field, Field->getType()->isReferenceType());
    Own.This =
        This ? Captured(*This, This->getType()->isPointerType()) : Value();
  }
  if (Unparsed.of(*Callee.Roots.back()).isValid())
    giveUp(*Callee.Roots.back(), Obstacle::Error);
  else if (isa<CXXConstructorDecl>(Function))
    initialiseMembers(Callee);
  execute(*Callee.Roots.back());
  // A jump into a statement is not followed.
  if (!Own.Labels.empty())
    giveUp(*Callee.Roots.back(), Obstacle::Jump);
  Now.join(Return.Arrived);
  Now.Path = Before;
  StatementScope = OuterScope;
  Frames.pop_back();
  return IsScalar ? Now.Mem.load(Result, bytesOf(Type).value_or(1)) : Into;
}

bool Machine::isRunning(const Body &B) const {
  return llvm::any_of(Frames,
                      [&](const Frame &Each) { return Each.Runs == &B; });
}

/// Whether the call at \p At can be followed. If not, notes why.
bool Machine::mayEnter(const FunctionDecl *Callee, const Node &At) const {
  // Each call takes room on cusym's own stack.
  constexpr size_t DeepestCall = 64;
  auto Refuse = [&](const Node &Where, Obstacle What) {
    passOver(Where, What);
    return false;
  };
  const Body *Own = Index.bodyOf(Callee);
  if (!Callee)
    return Refuse(At, Obstacle::UnknownCallee);
  if (!Own || (!Launch && !Own->OnHost))
    return !Callee->isNoReturn() && Refuse(At, Obstacle::OtherFile);
  if (isRunning(*Own))
    return matters(*Own) && Refuse(At, Obstacle::Recursion);
  if (Frames.size() >= DeepestCall)
    return matters(*Own) && Refuse(At, Obstacle::TooDeep);
  // Of code that differs between the passes, the parse shows only one version.
  if (Launch && !Ctx.getLangOpts().CUDAIsDevice &&
      F.conditionals().dependsOnPass(Own->Owner->getSourceRange()))
    return Refuse(*Own->Roots.back(), Obstacle::DevicePass);
  return true;
}

Value Machine::invoke(const FunctionDecl *Callee, const Value &Object,
                      ArrayRef<Value> Arguments, const Node &At,
                      const Value &Into) {
  const Body *Own = Index.bodyOf(Callee);
  const std::optional<CallEffects> Far =
      Launch ? std::nullopt : effectsOf(Callee, Arguments);
  Value Result;
  if (!Far && mayEnter(Callee, At) && attempt(*Own, [&] {
        Result = enter(*Own, Object, Arguments, &At, Into);
      }))
    return Result;
  Result = {};
  for (const Value &Each :
       llvm::concat<const Value>(ArrayRef(Object), ArrayRef(Into), Arguments)) {
    Result.IsPerThread |= Launch && Now.Mem.load(Each, 4).IsPerThread;
    Now.Mem.lose(Each);
  }
  if (Far) {
    Now.Mem.forgetGlobals(/*OnlyExternal=*/true);
    Now.Mem.forgetLost();
    const bool WasAtStake = isOrderAtStake();
    if (stepOver(*Far) && !Callee->isNoReturn() && Now.IsReached)
      Index.unfollowed().add(At, Obstacle::OtherFile, !WasAtStake);
  } else if (Own && !Launch) {
    skip(*Own);
  } else {
    runUnseenCode();
  }
  mayThrow();
  Now.IsReached &= !Callee || !Callee->isNoReturn();
  if (Callee && isStatus(Callee->getReturnType()))
    return Value::of(0);
  return Callee && Callee->getReturnType()->isIntegerType() && !Launch
             ? unknown()
             : Result;
}

Machine::Values Machine::pass(const Call &C, const FunctionDecl *Callee) {
  Values Addresses;
  for (const auto &[I, Argument] : llvm::enumerate(C.Args))
    if (Argument->expr()->isGLValue()) {
      Addresses.push_back(evaluate(*Argument));
    } else {
      Addresses.push_back(temporary(Argument->type(), Argument,
                                    Callee && I < Callee->getNumParams()
                                        ? Callee->getParamDecl(I)
                                        : nullptr));
      initialise(Addresses.back(), Argument->type(), *Argument);
      if (Callee && I >= Callee->getNumParams())
        Now.Mem.lose(Addresses.back());
    }
  return Addresses;
}

/// The function that \p C runs, or null if that is unknown.
const FunctionDecl *Machine::dispatch(const Call &C, Value &Object) {
  if (C.Callee && !C.isDispatched())
    return C.Callee;
  const auto *Member = C.At->Children[0]->inner().as<MemberExpr>();
  if (C.Callee && Member && Member->hasQualifier())
    return C.Callee;
  if (C.Callee)
    touch(Object, 8, false, *C.At);
  const Value Target =
      C.Callee ? Now.Mem.load(Object, 8) : evaluate(*C.At->Children[0]);
  need(Target, Need::AsPointer);
  if (Target.Kind != (C.Callee ? Value::VTable : Value::Function))
    return nullptr;
  if (Launch)
    announce(&Observer::onKernelCall, Target, *C.At);
  if (Launch && Target.IsOfHost)
    return nullptr;
  if (!C.Callee)
    return cast_or_null<FunctionDecl>(Target.Names);
  const auto *Class = cast<CXXRecordDecl>(Target.Names);
  const CXXMethodDecl *Override =
      cast<CXXMethodDecl>(C.Callee)->getCorrespondingMethodInClass(Class);
  if (Override && Override->getParent() != Class && Class->getNumBases() > 1)
    Object = Object.moved(std::nullopt);
  return Override;
}

Value Machine::call(const Call &C, const Value &Into) {
  if (C.At->is<CUDAKernelCallExpr>()) {
    launch(C);
    return {};
  }
  const bool Constructs = C.At->is<CXXConstructExpr>();
  Value Object = Constructs ? Into : C.Object ? evaluate(*C.Object) : Value();
  if (C.isTrivialCopy()) {
    const QualType Type = C.Args[0]->type();
    const Value From = evaluate(*C.Args[0]);
    if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
        !Class || !Class->isEmpty())
      copyObject(Object, From, bytesOf(Type), *C.At);
    return Object;
  }
  if (C.Callee && C.Callee->isTrivial())
    return Object;
  if (const auto *Conversion = dyn_cast_or_null<CXXConversionDecl>(C.Callee);
      Conversion && Conversion->getParent()->isLambda()) {
    Value V = Value::of(0, Value::Function);
    V.Names = Conversion->getParent()->getLambdaCallOperator();
    return V;
  }
  if (C.Callee && isLibrary(*C.Callee) && !Index.bodyOf(C.Callee)) {
    Values Given;
    for (const Node *Argument : C.Args)
      Given.push_back(evaluate(*Argument));
    return Now.IsReached ? callLibrary(C, Object, Given, Into) : Value();
  }
  const FunctionDecl *Callee = dispatch(C, Object);
  const Values Arguments = pass(C, Callee);
  if (!Now.IsReached)
    return {};
  // A pointer to a method, or to a library's function, is not followed.
  if (!C.Callee &&
      (C.At->is<CXXMemberCallExpr>() || (Callee && isLibrary(*Callee)))) {
    Callee = nullptr;
    markAllSet();
  }
  return invoke(Callee, Object, Arguments, *C.At, Constructs ? Value() : Into);
}

/// Runs \p Inner, which the library makes with the arguments of \p Outer.
Value Machine::invokeForwarded(const Call &Inner, const Call &Outer,
                               ArrayRef<Value> Given, const Value &Object,
                               const Value &Into) {
  Values Addresses;
  for (const auto &[Argument, Parameter] :
       llvm::zip(Inner.Args, Inner.Callee->parameters())) {
    const QualType Type = Parameter->getType(),
                   Bare = Type.getNonReferenceType();
    Value Own = Given[Outer.indexOf(*Argument)];
    const bool IsWrapped =
        isPointerLike(Argument->type()) && !isPointerLike(Bare);
    const bool IsSame = Ctx.hasSameUnqualifiedType(Argument->type(), Bare);
    if (IsWrapped)
      Own = Now.Mem.load(Own, 8);
    if (Type->isReferenceType() &&
        (IsWrapped || (IsSame && Argument->expr()->isGLValue()))) {
      Addresses.push_back(Own);
      continue;
    }
    Addresses.push_back(temporary(Bare, nullptr, Parameter));
    if (Bare->isScalarType() && !IsWrapped &&
        (IsSame || Bare->isPointerType() ||
         (Bare->isIntegerType() && Argument->type()->isIntegerType())))
      Now.Mem.store(Addresses.back(), bytesOf(Bare), valueOf(*Argument, Own));
    else if (IsSame && Bare.isTriviallyCopyableType(Ctx))
      Now.Mem.copy(Addresses.back(), Own, bytesOf(Bare));
    else
      Now.Mem.lose(Own);
  }
  return invoke(Inner.Callee, Object, Addresses, *Outer.At, Into);
}

} // namespace cusym::simulation
