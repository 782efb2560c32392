// Calls of libraries, whose bodies are never run.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

/// The scalar that a library gets for \p Argument, by value or by reference. An
/// array and an iterator give a pointer.
Value Machine::valueOf(const Node &Argument, const Value &Given) {
  const QualType Type = Argument.type();
  if (isPointerLike(Type))
    return Now.Mem.load(Given, 8);
  return Argument.expr()->isGLValue() && Type->isScalarType()
             ? load(Given, Type, Argument)
             : Given;
}

std::optional<Value> Machine::callC(const Call &C, ArrayRef<Value> Given) {
  if (C.has(Trait::Allocates) && !Given.empty())
    return Value::at(allocate(Launch ? Region::Unknown : Region::Malloc, C.At,
                              Given.size() == 1
                                  ? Given[0]
                                  : compute(BO_Mul, Given[0], Given[1],
                                            *C.Args[0], Ctx.getSizeType())));
  if (C.has(Trait::Frees) && Given.size() == 1) {
    release(Given[0], *C.At, *C.Args[0], Region::Malloc);
    return Value();
  }
  if (C.has(Trait::CopiesBytes) && Given.size() == 3) {
    if (Given[2].integer() != 0)
      copyObject(Given[0], Given[1], Given[2].integer(), *C.At);
    return Given[0];
  }
  if (C.Callee->getBuiltinID() == Builtin::BI__builtin_expect)
    return Given[0];
  return std::nullopt;
}

bool isPlain(const Call &C, Library In) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  if (In == Library::C || C.has(Trait::Idles) ||
      (In == Library::Unlisted && C.Callee->hasAttr<CUDADeviceAttr>()))
    return true;
  if (In != Library::Standard)
    return false;
  return !Method || C.Callee->isConstexpr() ||
         llvm::any_of(
             ArrayRef{Trait::Computes, Trait::Stream, Trait::SmartPointer},
             [&](Trait T) { return hasTrait(Method->getParent(), T); });
}

/// Whether \p C makes one of CUDA's vectors from its members, as make_int2 and
/// the constructor of dim3 do.
static bool makesVector(const Call &C) {
  const RecordDecl *Vector = C.At->type()->getAsRecordDecl();
  return Vector && Vector->getIdentifier() &&
         (C.Callee->getIdentifier()
              ? C.Callee->hasAttr<CUDADeviceAttr>() &&
                    C.Callee->getName() == ("make_" + Vector->getName()).str()
              : C.At->is<CXXConstructExpr>() && isExtents(C.At->type())) &&
         std::equal(Vector->field_begin(), Vector->field_end(), C.Args.begin(),
                    C.Args.end(),
                    [](const FieldDecl *Field, const Node *Given) {
                      return Field->getType()->isArithmeticType() &&
                             Given->expr()->isPRValue() &&
                             Field->getASTContext().hasSameType(
                                 Field->getType(), Given->type());
                    });
}

/// Whether \p Argument is the name of a function such as std::endl.
static bool namesStandardFunction(const Node &Argument) {
  return llvm::any_of(callTargets(Argument), [](const FunctionDecl *Each) {
    return isLibrary(*Each) && libraryOf(*Each) == Library::Standard;
  });
}

/// What is taken for a function of which the tables say no more than its
/// library.
Value Machine::callUnlisted(const Call &C, const Value &Object,
                            ArrayRef<Value> Given, const Value &Into) {
  const Library In = libraryOf(*C.Callee);
  const bool IsPlain = isPlain(C, In), Prints = C.has(Trait::Prints);
  const bool IsOfGpu = In == Library::Cuda || In == Library::Gpu;
  // A kernel's view or algorithm follows its pointer only if it has a length.
  const bool TakesLength =
      Launch && (C.At->is<CXXConstructExpr>() || isAlgorithm(C.Callee));
  std::optional<int64_t> Length;
  for (const auto &[Argument, Own] : llvm::zip(C.Args, Given))
    if (TakesLength && !Length && Argument->type()->isIntegerType())
      Length = Own.integer();
  const llvm::SaveAndRestore Unsure(
      Now.Path.MayBeEmpty, Now.Path.MayBeEmpty || (TakesLength && !Length));
  const bool UsesPointers = (Launch && Length != 0) || In == Library::C ||
                            (!Launch && In == Library::Standard &&
                             isAlgorithm(C.Callee) && !C.hasExecutionPolicy());
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  Value Result = Launch ? Value() : unknown();
  Result.IsPerThread = Launch && Given.empty();
  // A file, or a variable of the environment, may or may not be there.
  Result.IsInput =
      !Launch && (C.has(Trait::Scans) ||
                  (Method && hasTrait(Method->getParent(), Trait::Stream)) ||
                  (In == Library::C && C.At->type()->isPointerType()));
  bool MayCall = !Launch && In == Library::Standard && runsUserMembers(C);
  auto Use = [&](const Node &Argument, Value Own, QualType Type, int Position) {
    const bool IsObject =
        Argument.expr()->isGLValue() || Argument.type()->isRecordType();
    const bool IsIterator = hasTrait(Argument.type(), Trait::Iterator);
    if (IsIterator ||
        (IsObject && Type->isScalarType() && Type.isConstQualified()))
      Own = valueOf(Argument, Own);
    else if (IsObject && !hasTrait(Type, Trait::Stream) &&
             !Type.isConstQualified())
      Now.Mem.store(Own, bytesOf(Type), {}, Type->isArithmeticType());
    Result.IsPerThread |= Own.IsPerThread;
    Result.IsInput |= Own.IsInput;
    if (namesStandardFunction(Argument))
      return;
    MayCall |= hasTrait(Type, Trait::Callable) || Type->isFunctionPointerType();
    if (!Type->isPointerType() && !IsIterator) {
      need(Own, Prints ? Need::AsTerm : Need::AsValue);
      if (!hasTrait(Type, Trait::Stream) &&
          (Type->isRecordType() || !Type.isConstQualified()))
        Now.Mem.lose(Own);
      return;
    }
    const QualType Pointee = IsIterator ? Ctx.IntTy : Type->getPointeeType();
    const bool IsVariadic =
        Position >= static_cast<int>(C.Callee->getNumParams());
    if (In == Library::Standard && C.takesRange(Argument)) {
      if (Position == 0 || !C.takesRange(*C.Args[Position - 1]))
        touch(Own, std::nullopt, false, Argument);
      return Now.Mem.lose(Own);
    }
    const bool Writes = !Pointee.isConstQualified() &&
                        !(Prints && IsVariadic) && !C.has(Trait::ReadsRange) &&
                        !(C.has(Trait::CopiesRange) && Position < 2) &&
                        !(Pointee->isRecordType() && In == Library::C &&
                          !C.has(Trait::AccessesBytes));
    // The second pointer of an algorithm only ends its range.
    if (UsesPointers && !(Prints && IsVariadic) &&
        !(Position == 1 && isAlgorithm(C.Callee)) &&
        (!Pointee->isVoidType() || C.has(Trait::AccessesBytes)))
      touch(Own, std::nullopt, Writes, Argument);
    if (Writes && !ordersWork(Type) && Own.integer() != 0 &&
        (Own.block() || !Launch))
      Now.Mem.store(Own, std::nullopt, {},
                    Pointee->isArithmeticType() && !Pointee->isCharType());
    if ((!UsesPointers && !IsOfGpu && !Prints) || C.At->type()->isPointerType())
      Now.Mem.lose(Own);
    // It may have been unpinned.
    if (In == Library::Cuda &&
        Now.Mem.regionOf(Own.block()) != Blocks[Own.block()].Where)
      Now.Mem.setRegion(Own.block(), Region::Unknown);
  };
  for (const auto &[I, Argument] : llvm::enumerate(C.Args))
    Use(*Argument, Given[I], Argument->type(), static_cast<int>(I));
  if (C.Object && !hasTrait(Method->getParent(), Trait::Stream)) {
    if (!Method->isConst())
      Now.Mem.store(Object, bytesOf(Method->getFunctionObjectParameterType()),
                    {});
    if (!C.At->type()->isArithmeticType() || C.At->expr()->isGLValue())
      Now.Mem.lose(Object);
  }
  if (Into.block())
    Now.Mem.store(Into, bytesOf(C.At->type()), {});
  Now.IsReached &= !C.Callee->isNoReturn();
  if (Launch)
    return Result;

  for (const CallEdge &E : C.At->In->Outgoing)
    if (E.At == C.At && mayAct(*E.To)) {
      passOver(*C.At, Obstacle::CalledByLibrary);
      skip(*E.To);
    } else if (E.At == C.At && E.To->OnHost) {
      Now.Mem.forgetGlobals();
      Now.Mem.forgetLost();
    }
  const bool IsRuntime = In == Library::Cuda && C.Callee->getIdentifier() &&
                         isStatus(C.Callee->getReturnType());
  if (MayCall || (!IsPlain && (In == Library::Unlisted ||
                               (In == Library::Cuda && !IsRuntime)))) {
    passOver(*C.At,
             MayCall ? Obstacle::CalledByLibrary : Obstacle::UnknownLibrary);
    runUnseenCode();
    // The driver can have a stream wait for a value in memory.
    Now.MayHoldStream |=
        In == Library::Cuda && !C.Args.empty() && isStream(C.Args[0]->type());
  } else if (!IsPlain && (In == Library::System || In == Library::Standard)) {
    synchroniseUnseen();
  } else if (!IsPlain &&
             (!IsRuntime || llvm::any_of(C.Args, [](const Node *Each) {
               return ordersWork(Each->type());
             }))) {
    Now.Streams.finishAll();
    afterKernel(nullptr);
  }
  if (Method && hasTrait(Method->getParent(), Trait::String) &&
      C.At->type()->isPointerType())
    return Value::at(allocate(Region::Container, C.At));
  // A library's call is taken to succeed.
  if (IsOfGpu && C.At->type()->isEnumeralType())
    return Value::of(0);
  if (!C.At->type()->isIntegerType() || !C.At->expr()->isPRValue())
    std::tie(Result.Id, Result.Number, Result.IsPerThread) =
        std::tuple(0, 0, false);
  return Result;
}

/// The result of min() or max() on two integers.
std::optional<Value> Machine::callExtremum(const Call &C,
                                           ArrayRef<Value> Given) {
  const QualType Type = C.At->type();
  if (Launch || !C.has(Trait::Chooses) || Given.size() != 2 ||
      !Type->isIntegerType() || !C.Args[1]->type()->isIntegerType())
    return std::nullopt;
  const Value L = valueOf(*C.Args[0], Given[0]),
              R = valueOf(*C.Args[1], Given[1]);
  const Range A = Now.Mem.numbers().rangeOf(L),
              B = Now.Mem.numbers().rangeOf(R);
  const Range Within =
      C.Callee->getName().ends_with("min")
          ? Range{std::min(A.Low, B.Low), std::min(A.High, B.High)}
          : Range{std::max(A.Low, B.Low), std::max(A.High, B.High)};
  const bool MayWrap =
      Type->isUnsignedIntegerType() && (A.High < 0 || B.High < 0);
  Value Result = MayWrap          ? unknown()
                 : Within.exact() ? Value::of(Within.Low)
                                  : unknown(Within);
  Result.IsInput = L.IsInput || R.IsInput;
  if (C.At->expr()->isPRValue())
    return Result;
  const Value Address = temporary(Type, nullptr);
  Now.Mem.store(Address, bytesOf(Type), Result);
  return Address;
}

Value Machine::callLibrary(const Call &C, const Value &Object,
                           ArrayRef<Value> Given, const Value &Into) {
  tick(4);
  announce(&Observer::onLibraryCall, C, Given);
  if (C.has(Trait::MayThrow))
    mayThrow();
  if (const RuntimeFunction *Api = C.api();
      Api && !Launch && Given.size() >= Api->Roles.size())
    return callRuntime(C, Given);
  if (C.isIdentity() ||
      (C.has(Trait::Views) && !C.Object && Given.size() == 1 &&
       C.At->type()->isPointerType() && C.Callee->getBuiltinID()))
    return Given[0];
  if (const QualType Type = C.isSwap() ? C.Args[0]->type() : QualType();
      !Type.isNull() && (Type.isTriviallyCopyableType(Ctx) ||
                         hasTrait(Type, Trait::OwnsElements))) {
    const Value Spare = temporary(Type, nullptr);
    copyObject(Spare, Given[0], bytesOf(Type), *C.At);
    copyObject(Given[0], Given[1], bytesOf(Type), *C.At);
    copyObject(Given[1], Spare, bytesOf(Type), *C.At);
    return {};
  }
  if (!Launch && Into.block() && makesVector(C)) {
    for (const auto &[Field, Own] :
         llvm::zip(C.At->type()->getAsRecordDecl()->fields(), Given))
      Now.Mem.store(memberAt(Into, *Field), bytesOf(Field->getType()), Own);
    return Into;
  }
  std::optional<Value> Result = callC(C, Given);
  if (!Result)
    Result = callExtremum(C, Given);
  if (const Library In = libraryOf(*C.Callee);
      In == Library::Standard || In == Library::System)
    for (const auto Model : {&Machine::callSequence, &Machine::callPointerLike,
                             &Machine::callStored, &Machine::callThreads})
      if (!Result)
        Result = (this->*Model)(C, Object, Given, Into);
  return Result ? *Result : callUnlisted(C, Object, Given, Into);
}

} // namespace cusym::simulation
