// Follows a value through a call of a library, by what the tables say of it.
#include "facts/Tracer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

/// The effect of a function that only computes an address.
constexpr LibraryEffect ReturnsAddress{std::nullopt, true};

static Sink::KindTy accessThrough(QualType Pointee, const Call &C) {
  return C.Callee->getASTContext()
                 .getBaseElementType(Pointee)
                 .isConstQualified()
             ? Sink::LibraryRead
             : Sink::LibraryWrite;
}

static const CXXRecordDecl *classOf(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  return Method ? Method->getParent() : nullptr;
}

/// \p Position counts from the first iterator.
static LibraryEffect algorithmEffect(const Call &C, const Node &Pointer,
                                     int Position) {
  const bool IsInput =
      C.has(Trait::ReadsRange) || (C.has(Trait::CopiesRange) && Position < 2);
  return {IsInput ? Sink::LibraryRead
                  : accessThrough(Pointer.type()->getPointeeType(), C),
          C.Callee->getASTContext().hasSameType(C.At->type(), Pointer.type()) ||
              hasTrait(C.At->type(), Trait::HoldsValues)};
}

/// The conversion in \p Format that takes the argument \p Number, from 0.
static char conversionOf(StringRef Format, int Number) {
  while (Format.contains('%')) {
    Format = Format.split('%').second;
    const StringRef Modifiers =
        Format.take_front(Format.find_first_not_of("-+ #0123456789.*hlLjzt'"));
    const char Conversion =
        Modifiers.size() < Format.size() ? Format[Modifiers.size()] : '\0';
    Format = Format.substr(Modifiers.size() + 1);
    Number -= static_cast<int>(Modifiers.count('*'));
    if (Conversion != '%' && Number-- == 0)
      return Conversion;
  }
  return '\0';
}

/// The last named argument of \p C, if that is a literal.
static const StringLiteral *formatOf(const Call &C) {
  const Node *Last = C.arg(static_cast<int>(C.Callee->getNumParams()) - 1);
  return Last ? Last->core().as<StringLiteral>() : nullptr;
}

bool isPrintedAsText(const Call &C, const Node &Argument) {
  const StringLiteral *Format = formatOf(C);
  return Format &&
         conversionOf(Format->getBytes(),
                      C.indexOf(Argument) -
                          static_cast<int>(C.Callee->getNumParams())) == 's';
}

static LibraryEffect variadicEffect(const Call &C, const Node &Pointer) {
  if (C.has(Trait::Scans))
    return {Sink::LibraryWrite};
  if ((isLibrary(*C.Callee) && !C.has(Trait::Prints)) || !formatOf(C))
    return {Sink::Unknown};
  return {isPrintedAsText(C, Pointer) ? Sink::LibraryRead : Sink::Compared};
}

static LibraryEffect thrustEffect(const Call &C, const Node &Pointer) {
  const Policy Runs = policyOf(C.Args[0]->type());
  if (Runs == Policy::Device || C.has(Trait::TakesDevicePointer) ||
      (C.At->is<CXXConstructExpr>() &&
       hasTrait(classOf(C), Trait::TakesDevicePointer)))
    return {Sink::Device};
  if (C.has(Trait::Views))
    return ReturnsAddress;
  // Without a device policy, Thrust takes a raw pointer for host memory.
  if (isAlgorithm(C.Callee))
    return algorithmEffect(C, Pointer,
                           C.indexOf(Pointer) - (Runs != Policy::None));
  return {C.At->is<CXXConstructExpr>() &&
                  hasTrait(classOf(C), Trait::TakesRange)
              ? Sink::LibraryRead
              : Sink::Unknown};
}

static LibraryEffect cEffect(const Call &C, const Node &Pointer) {
  const QualType Pointee = Pointer.type()->getPointeeType();
  if (C.has(Trait::Frees))
    return {Sink::Freed};
  if (Pointee->isVoidType() && !C.has(Trait::AccessesBytes))
    return {unknownUse(Pointer.type())};
  if (C.has(Trait::KeepsPointer))
    return {Sink::AnyMemory};
  // strtol and its kind hand back a pointer into their argument.
  return {accessThrough(Pointee, C), C.At->type()->isPointerType(),
          llvm::any_of(C.Args, [](const Node *Argument) {
            const QualType Slot = Argument->core().type()->getPointeeType();
            return !Slot.isNull() && Slot->isPointerType();
          })};
}

static LibraryEffect standardEffect(const Call &C, const Node &Pointer) {
  const QualType Pointee = Pointer.type()->getPointeeType();
  const CXXRecordDecl *Class = classOf(C);
  if (!Class && isAlgorithm(C.Callee))
    return algorithmEffect(C, Pointer, C.indexOf(Pointer));
  if (!Class && C.has(Trait::Converts))
    return {accessThrough(Pointee, C), true};
  if (!Class && C.has(Trait::Views))
    return ReturnsAddress;
  if (C.has(Trait::Measures) ||
      (C.isOperator(OO_LessLess) && Pointee->isVoidType()))
    return {Sink::Compared};
  if (C.takesRange(Pointer) ||
      (Pointee->isAnyCharacterType() && hasTrait(Class, Trait::String)))
    return {Sink::LibraryRead};
  const bool IsText = Pointee->isAnyCharacterType() &&
                      (Class ? hasTrait(Class, Trait::Stream)
                             : C.Callee->isOverloadedOperator());
  return {IsText ? accessThrough(Pointee, C) : Sink::Unknown};
}

static LibraryEffect pointerEffect(const Call &C, const Node &Pointer) {
  const int Position = C.indexOf(Pointer);
  if (isPointerLike(Pointer.type()) && isAlgorithm(C.Callee) &&
      libraryOf(*C.Callee) == Library::Standard)
    return {C.has(Trait::ReadsRange) ||
                    (C.has(Trait::CopiesRange) && Position < 2)
                ? Sink::LibraryRead
                : Sink::LibraryWrite,
            C.At->type()->isRecordType()};
  if (!Pointer.type()->isPointerType())
    return {Sink::Unknown};
  if (static_cast<unsigned>(Position) >= C.Callee->getNumParams())
    return variadicEffect(C, Pointer);
  switch (libraryOf(*C.Callee)) {
  case Library::Cuda:
  case Library::Gpu:
  case Library::Mpi:
    return {sinkOf(pointerRole(*C.Callee, Position))};
  case Library::Cub:
    return {Sink::Device};
  case Library::Thrust:
    return thrustEffect(C, Pointer);
  case Library::C:
  case Library::System:
    return cEffect(C, Pointer);
  case Library::Standard:
    // By reference, the pointer is a value to store or to look for.
    return Pointer.expr()->isGLValue() ? LibraryEffect{Sink::Unknown}
                                       : standardEffect(C, Pointer);
  case Library::Unlisted:
    break;
  }
  return {unknownUse(Pointer.type())};
}

/// Whether the operator or method that \p C calls works on its operands where
/// they are. One that the device can run cannot call the runtime, whereas that
/// of an unlisted class may well upload its object.
static bool worksInPlace(const Call &C) {
  const Library In = libraryOf(*C.Callee);
  return In == Library::Standard || In == Library::Thrust ||
         ((C.Callee->isOverloadedOperator() ||
           isa<CXXConversionDecl>(C.Callee)) &&
          C.Callee->hasAttr<CUDADeviceAttr>());
}

static LibraryEffect objectEffect(const Call &C) {
  const auto &Method = cast<CXXMethodDecl>(*C.Callee);
  const bool IsArray = hasTrait(Method.getParent(), Trait::FixedArray);
  if (Method.getParent()->isEmpty() || (IsArray && C.has(Trait::Measures)))
    return {};
  if (IsArray && (C.isOperator(OO_Subscript) || C.has(Trait::Selects) ||
                  C.has(Trait::Views)))
    return ReturnsAddress;
  if (!worksInPlace(C))
    return {Sink::Unknown};
  return {Method.isConst() ? Sink::LibraryRead : Sink::LibraryWrite,
          C.At->expr()->isGLValue() || C.At->type()->isPointerType()};
}

/// Whether \p C makes an object that can only hold a copy of its argument.
static bool makesCopy(const Call &C, Sink::KindTy Access) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(C.Callee);
  if (Constructor && Access == Sink::LibraryRead &&
      (Constructor->isCopyConstructor() ||
       hasTrait(classOf(C), Trait::TakesRange)))
    return true;
  const auto *Made = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      C.At->type()->getAsCXXRecordDecl());
  if (!hasTrait(Made, Trait::HoldsValues))
    return C.has(Trait::Emplaces) && C.At->type()->isArithmeticType();
  return llvm::all_of(Made->getTemplateArgs().asArray(),
                      [](const TemplateArgument &A) {
                        return A.getKind() == TemplateArgument::Type &&
                               (A.getAsType()->isArithmeticType() ||
                                hasTrait(A.getAsType(), Trait::Allocator));
                      });
}

static LibraryEffect referenceEffect(const Call &C, const Node &Argument) {
  if (C.has(Trait::TakesSymbol))
    return {Sink::Symbol};
  if (C.has(Trait::Measures) ||
      (C.Object && hasTrait(C.Object->core().variable(), Trait::Discards)))
    return {};
  if (C.has(Trait::Views))
    return ReturnsAddress;
  const Sink::KindTy Access = accessThrough(Argument.type(), C);
  const bool IsArray = Argument.type()->isArrayType();
  if (C.Callee->isOverloadedOperator() && !C.isOperator(OO_Call) &&
      worksInPlace(C) && (!IsArray || C.isOperator(OO_GreaterGreater)))
    return {Access};
  if (const std::optional<Call> Outer = Call::taking(C.At->outer());
      C.has(Trait::Ties) && Outer && Outer->isOperator(OO_Equal))
    return {Outer->Object == &C.At->outer() ? Sink::LibraryWrite
                                            : Sink::LibraryRead,
            true};
  if (C.has(Trait::Chooses))
    return {Sink::LibraryRead, C.At->expr()->isGLValue()};
  if (C.has(Trait::Exchanges))
    return {Access};
  const bool Reads = C.has(Trait::TakesValue) || makesCopy(C, Access) ||
                     (isAlgorithm(C.Callee) && Access == Sink::LibraryRead);
  return {Reads && !IsArray ? Sink::LibraryRead : Sink::Unknown};
}

/// The algorithms of std::ranges are objects, and take a range or two ends.
static LibraryEffect rangeEffect(const Call &C, const VarDecl *Algorithm,
                                 const Node &Argument) {
  const int Position = C.indexOf(Argument);
  const bool IsPair =
      Argument.type()->isPointerType() &&
      C.Callee->getASTContext().hasSameType(Argument.type(), C.Args[0]->type());
  const bool IsInput = Position == 0 || (Position == 1 && IsPair);
  const bool Copies = hasTrait(Algorithm, Trait::CopiesRange);
  // Any other argument may be a value to store or to look for.
  if (!IsInput && !(Copies && Position == 1))
    return {Sink::Unknown};
  if (IsInput && (Copies || hasTrait(Algorithm, Trait::ReadsRange)))
    return {Sink::LibraryRead, true};
  return {accessThrough(Argument.type()->isPointerType()
                            ? Argument.type()->getPointeeType()
                            : Argument.type(),
                        C),
          true};
}

LibraryEffect libraryEffect(const Call &C, const Node &Argument,
                            bool ByPointer) {
  if (&Argument == C.Object)
    return objectEffect(C);
  if (const VarDecl *Object = C.Object ? C.Object->core().variable() : nullptr;
      isAlgorithm(Object) && (ByPointer ? Argument.type()->isPointerType() ||
                                              isPointerLike(Argument.type())
                                        : Argument.type()->isArrayType()))
    return rangeEffect(C, Object, Argument);
  return ByPointer ? pointerEffect(C, Argument) : referenceEffect(C, Argument);
}

/// Follows an address that is an element of a std::vector or std::array.
bool Tracer::stepContainer(const State &S, const Call &C) {
  if (S.R.empty() || !C.isOnSequence())
    return false;
  if (S.At != C.Object) {
    // Other arguments are for the constructor of an element.
    const bool IsElement =
        C.has(Trait::Appends) &&
        (!C.has(Trait::Emplaces) ||
         (C.Args.size() == 1 &&
          Index.context().hasSameUnqualifiedType(S.At->type(), C.At->type())));
    if (IsElement)
      store(S.at(*C.At).behind({Selector::Element}), *C.Object);
    return IsElement;
  }
  if (!S.R.startsWith(Selector::Element))
    return false;
  if (C.isOperator(OO_Subscript) || C.has(Trait::Selects))
    stepElement(S, *C.At,
                C.arg(0) ? S.Run->valueOf(*C.arg(0)).exact() : std::nullopt);
  else if (C.has(Trait::Views))
    reach(S.at(*C.At).with(S.R.rest()).behind({Selector::Deref}).mixed());
  else
    return C.has(Trait::Measures) || C.has(Trait::Appends);
  return true;
}

void Tracer::stepLibrary(const State &S, const Call &C) {
  if (C.isIdentity() || (C.At->is<CXXConstructExpr>() &&
                         S.At->inner().is<CXXStdInitializerListExpr>() &&
                         hasTrait(C.At->type(), Trait::Vector)))
    return reach(S.at(*C.At));
  if (C.isSwap() && !S.R.empty())
    return store(S.at(*C.At), *C.Args[1 - C.indexOf(*S.At)]);
  if (C.has(Trait::Reinterprets) && S.R.isPointer() &&
      S.At->type()->isPointerType())
    return C.At->type()->isPointerType() ? reach(S.at(*C.At))
                                         : stepInteger(S.at(*C.At));
  if (enterForwarded(S, C) || stepContainer(S, C) || stepPointerLike(S, C) ||
      (!C.takesRange(*S.At) && stepHolder(S, C)))
    return;
  if (!S.R.empty() && !S.R.isPointer())
    return end(S, Sink::Unknown);
  const LibraryEffect Effect = libraryEffect(C, *S.At, S.R.isPointer());
  if (Effect.Ends)
    end(S, *Effect.Ends);
  if (Effect.Stores)
    end(S, Sink::Unknown);
  if (!Effect.Returns || C.At->isDiscarded())
    return;
  if (C.At->expr()->isGLValue())
    reach(S.at(*C.At).with({}));
  else if (C.At->type()->isPointerType())
    reach(S.at(*C.At).with({{Selector::Deref}}));
  else
    end(S.at(*C.At), Sink::Unknown);
}

} // namespace cusym
