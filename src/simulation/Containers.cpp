// The standard library's classes that programs keep buffers and streams in.
// Each is kept as a pointer and, behind that, a length or a function.
#include "simulation/Machine.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym::simulation {

SmallVector<QualType, 2> typeArguments(const CXXRecordDecl *Class) {
  SmallVector<QualType, 2> Types;
  if (const auto *Instance =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class))
    for (const TemplateArgument &Argument :
         Instance->getTemplateArgs().asArray())
      for (const TemplateArgument &Each :
           Argument.getKind() == TemplateArgument::Pack
               ? Argument.getPackAsArray()
               : ArrayRef(Argument))
        if (Each.getKind() == TemplateArgument::Type)
          Types.push_back(Each.getAsType());
  return Types;
}

/// The class whose method \p C calls, or else that of the object it makes.
static const CXXRecordDecl *classOf(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  return Method ? Method->getParent() : C.At->type()->getAsCXXRecordDecl();
}

/// Whether \p Class takes its memory from the standard allocator.
static bool usesHeap(const CXXRecordDecl *Class) {
  const SmallVector<QualType, 2> Types = typeArguments(Class);
  return Types.size() == 2 && !Types[0]->isBooleanType() &&
         hasTrait(Types[1], Trait::Allocator);
}

void Machine::destroyHolder(const Value &Address, QualType Type,
                            const Node &At) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (Launch)
    return;
  if (hasTrait(Class, Trait::Locks))
    return changeLocks(-1);
  if (libraryOf(*Class) != Library::Standard || runsUserCode(Type)) {
    passOver(At, libraryOf(*Class) == Library::Standard
                     ? Obstacle::CalledByLibrary
                     : Obstacle::UnknownLibrary);
    Now.Mem.lose(Address);
    return runUnseenCode();
  }
  // The destructor of a future or of a jthread waits for it.
  if (hasTrait(Class, Trait::JoinsThread))
    synchroniseUnseen();
  if (const Value Data = Now.Mem.load(Address, 8);
      usesHeap(Class) && Data.offset() == 0)
    release(Data, At, At, {Region::Container, Region::New});
}

/// Makes an element at \p Address from the arguments of \p C.
void Machine::emplace(const Call &C, const Value &Address, QualType Type,
                      ArrayRef<Value> Given) {
  const SmallVector<Call, 2> Inner = Index.forwardedBy(C);
  if (C.startsThread())
    return Now.Mem.store(Address, 8, startThread(C, Given));
  if (!Inner.empty()) {
    invokeForwarded(Inner[0], C, Given, Address);
  } else if (Given.size() == 1 &&
             Ctx.hasSameUnqualifiedType(C.Args[0]->type(), Type) &&
             (Type.isTriviallyCopyableType(Ctx) ||
              hasTrait(Type, Trait::StartsThread))) {
    copyObject(Address, Given[0], bytesOf(Type), *C.At);
  } else {
    Now.Mem.store(Address, bytesOf(Type), {});
    Call Plain = C;
    Plain.Object = nullptr;
    callUnlisted(Plain, {}, Given, {});
    if (runsUserCode(Type)) {
      passOver(*C.At, Obstacle::CalledByLibrary);
      runUnseenCode();
    }
  }
}

void Machine::constructVector(const Call &C, ArrayRef<Value> Given,
                              const Value &Into) {
  const QualType Element = typeArguments(classOf(C))[0];
  if (cast<CXXConstructorDecl>(C.Callee)->isMoveConstructor()) {
    Now.Mem.copy(Into, Given[0], 16);
    return Now.Mem.store(Given[0], 16, {});
  }
  const Value Data = Value::at(allocate(Region::Container, C.At));
  Value Length = Given.empty() ? Value::of(0) : Value();
  if (!Given.empty() && C.Args[0]->type()->isIntegerType()) {
    Length = Given[0];
    if (runsUserCode(Element) || elementConstructor(C))
      callUnlisted(C, {}, Given, {});
  } else if (!Given.empty() && hasTrait(C.Args[0]->type(), Trait::FixedArray) &&
             Element.isTriviallyCopyableType(Ctx)) {
    Length = Now.Mem.load(Given[0].moved(8), 8);
    Now.Mem.copy(Data, Now.Mem.load(Given[0], 8),
                 advance(Data, Length, Element).offset());
  } else if (!Given.empty()) {
    callUnlisted(C, {}, Given, {});
  }
  Now.Mem.store(Into, 8, Data);
  Now.Mem.store(Into.moved(8), 8, Length);
  Blocks[Data.block()].Size =
      Length.integer() == 0 ? Value() : bytesFor(Length, Element);
  Blocks[Data.block()].HostWrote = ++Counter;
}

/// The address of a new last element.
Value Machine::append(const Value &Vector, QualType Element) {
  const Value Length = Now.Mem.load(Vector.moved(8), 8);
  Now.Mem.store(Vector.moved(8), 8,
                Length.integer() ? Value::of(Length.Number + 1) : Value());
  return advance(Now.Mem.load(Vector, 8), Length, Element);
}

std::optional<Value> Machine::callSequence(const Call &C, const Value &Object,
                                           ArrayRef<Value> Given,
                                           const Value &Into) {
  const CXXRecordDecl *Class =
      isa<CXXMethodDecl>(C.Callee) ? classOf(C) : nullptr;
  const bool IsVector = hasTrait(Class, Trait::Vector) && usesHeap(Class);
  if (!IsVector && !(hasTrait(Class, Trait::FixedArray) && C.Object))
    return std::nullopt;
  if (!C.Object) {
    constructVector(C, Given, Into);
    return Into;
  }
  const QualType Element = typeArguments(Class)[0];
  const TemplateArgumentList &Shape =
      cast<ClassTemplateSpecializationDecl>(Class)->getTemplateArgs();
  const bool IsInPlace =
      Shape.size() == 2 && Shape[1].getKind() == TemplateArgument::Integral;
  if (!IsInPlace)
    touch(Object, 16, false, *C.At);
  const Value Data = IsInPlace ? Object : Now.Mem.load(Object, 8);
  const Value Length = IsInPlace
                           ? Value::of(Shape[1].getAsIntegral().getExtValue())
                           : Now.Mem.load(Object.moved(8), 8);
  const StringRef Name = C.Callee->getIdentifier() ? C.Callee->getName() : "";
  if (C.isOperator(OO_Subscript) || C.has(Trait::Selects))
    return !Given.empty() ? advance(Data, Given[0], Element)
           : Name == "back"
               ? advance(advance(Data, Length, Element), Value::of(-1), Element)
               : Data;
  if (C.has(Trait::Measures))
    return Name == "size"                        ? Length
           : Name == "empty" && Length.integer() ? Value::of(Length.Number == 0)
                                                 : Value();
  if (C.has(Trait::Views)) {
    const Value Position =
        Name.ends_with("end") ? advance(Data, Length, Element) : Data;
    if (Into.block())
      Now.Mem.store(Into, 8, Position);
    return Position;
  }
  if (IsVector && C.has(Trait::Appends)) {
    const Value Last = append(Object, Element);
    emplace(C, Last, Element, Given);
    return Last;
  }
  if (!IsVector || !Data.block() || C.isOperator(OO_Equal) || Name == "swap")
    return std::nullopt;
  if (Name == "reserve")
    return Value();
  // It keeps its memory, or gets more of the same kind.
  Call Plain = C;
  Plain.Object = nullptr;
  const Value Result = callUnlisted(Plain, {}, Given, Into);
  if (!cast<CXXMethodDecl>(C.Callee)->isConst()) {
    Now.Mem.store(Data, std::nullopt, {});
    Blocks[Data.block()].Size = {};
    Blocks[Data.block()].HostWrote = ++Counter;
    Now.Mem.store(Object.moved(8), 8,
                  C.has(Trait::Resizes) ? Given[0] : Value());
  }
  if (!C.At->type()->isVoidType() && !C.At->type()->isArithmeticType())
    Now.Mem.lose(Data);
  return Result;
}

std::optional<Value> Machine::callPointerLike(const Call &C,
                                              const Value &Object,
                                              ArrayRef<Value> Given,
                                              const Value &Into) {
  const CXXRecordDecl *Class = classOf(C);
  const bool IsSmart = hasTrait(Class, Trait::SmartPointer);
  if (!C.Object && Given.size() == 2 &&
      (C.isOperator(OO_ExclaimEqual) || C.isOperator(OO_EqualEqual)) &&
      hasTrait(C.Args[0]->type(), Trait::Iterator)) {
    const Value A = valueOf(*C.Args[0], Given[0]),
                B = valueOf(*C.Args[1], Given[1]);
    return A.offset() && B.offset()
               ? Value::of(A.isSame(B) == C.isOperator(OO_EqualEqual))
               : Value();
  }
  if (!hasTrait(Class, Trait::Points) && !hasTrait(Class, Trait::Iterator))
    return std::nullopt;
  const QualType First = typeArguments(Class)[0];
  const QualType Element =
      hasTrait(Class, Trait::Iterator) ? First->getPointeeType()
      : First->isArrayType() ? Ctx.getAsArrayType(First)->getElementType()
                             : First;
  if (!C.Object && IsSmart && C.has(Trait::Emplaces)) {
    const CXXRecordDecl *Made = Element->getAsCXXRecordDecl();
    // A class's own operator may hand out managed memory.
    const bool HasOperator =
        Made &&
        (Made->getNumBases() > 0 ||
         !Made->lookup(Ctx.DeclarationNames.getCXXOperatorName(OO_New))
              .empty() ||
         !Made->lookup(Ctx.DeclarationNames.getCXXOperatorName(OO_Array_New))
              .empty());
    const Value Data = Value::at(
        allocate(HasOperator ? Region::Unknown : Region::Container, C.At));
    if (!First->isArrayType() || runsUserCode(Element))
      emplace(C, First->isArrayType() ? Data.moved(std::nullopt) : Data,
              Element, Given);
    Now.Mem.store(Into, 8, Data);
    return Into;
  }
  if (!C.Object) {
    // It is made from a pointer, from another of its kind, or as by std::ref.
    const bool Refers = !IsSmart && !isa<CXXMethodDecl>(C.Callee) &&
                        Given.size() == 1 &&
                        Ctx.hasSameUnqualifiedType(C.Args[0]->type(), Element);
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(C.Callee);
    if (!Refers && !(Constructor && IsSmart && !Given.empty() &&
                     (Constructor->isCopyOrMoveConstructor() ||
                      C.Args[0]->type()->isPointerType())))
      return std::nullopt;
    Now.Mem.store(Into, 8, Refers ? Given[0] : valueOf(*C.Args[0], Given[0]));
    if (Constructor && Constructor->isMoveConstructor())
      Now.Mem.store(Given[0], 8, Value::of(0));
    return Into;
  }
  const Value Data = Now.Mem.load(Object, 8);
  if (C.isOperator(OO_PlusPlus) && Given.empty()) {
    Now.Mem.store(Object, 8, advance(Data, Value::of(1), Element));
    return Object;
  }
  if (!cast<CXXMethodDecl>(C.Callee)->isConst() || hasTrait(Class, Trait::Text))
    return std::nullopt;
  if (C.isOperator(OO_Subscript))
    return advance(Data, Given[0], Element);
  if (isa<CXXConversionDecl>(C.Callee) && C.At->type()->isBooleanType() &&
      C.At->expr()->isPRValue())
    return convert(Data, Ctx.BoolTy);
  if (C.isOperator(OO_Star) || C.isOperator(OO_Arrow) ||
      isa<CXXConversionDecl>(C.Callee) ||
      (C.has(Trait::Views) &&
       (IsSmart || C.At->type()->isPointerType() || C.At->expr()->isGLValue())))
    return C.At->type()->isRecordType() && C.At->expr()->isPRValue()
               ? std::nullopt
               : std::optional(Data);
  return std::nullopt;
}

/// A std::function.
std::optional<Value> Machine::callStored(const Call &C, const Value &Object,
                                         ArrayRef<Value> Given,
                                         const Value &Into) {
  if (!isa<CXXMethodDecl>(C.Callee) || !hasTrait(classOf(C), Trait::Callable))
    return std::nullopt;
  if (C.At->is<CXXConstructExpr>() && !Given.empty()) {
    const SmallVector<const FunctionDecl *, 2> Targets =
        callTargets(*C.Args[0]);
    if (hasTrait(C.Args[0]->type(), Trait::Callable)) {
      Now.Mem.copy(Into, Given[0], 16);
      return Into;
    }
    if (Targets.size() != 1)
      return std::nullopt;
    const Value Closure = Value::at(allocate(Region::Unknown, C.At));
    Value Function = Value::of(0, Value::Function);
    Function.Names = Targets[0];
    if (C.Args[0]->type()->isRecordType())
      Now.Mem.copy(Closure, Given[0], bytesOf(C.Args[0]->type()));
    Now.Mem.store(Into, 8, Closure);
    Now.Mem.store(Into.moved(8), 8, Function);
    return Into;
  }
  if (!C.isOperator(OO_Call))
    return std::nullopt;
  const auto *Target =
      cast_or_null<FunctionDecl>(Now.Mem.load(Object.moved(8), 8).Names);
  if (Target && Target->getNumParams() == Given.size() &&
      Ctx.hasSameType(Target->getReturnType(), C.Callee->getReturnType()))
    return invokeForwarded({C.At, Target, nullptr, C.Args}, C, Given,
                           Now.Mem.load(Object, 8), Into);
  passOver(*C.At, Obstacle::UnknownCallee);
  const Value Result = callUnlisted(C, Object, Given, Into);
  runUnseenCode();
  return Result;
}

} // namespace cusym::simulation
