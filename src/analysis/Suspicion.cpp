#include "analysis/Suspicion.h"
#include "analysis/LibraryModel.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cusym {
namespace {

/// The two sides of a copy whose symbol is known.
class Copy {
public:
  Copy(const SymbolCall &SC, const AccessPath &Key, const CodeIndex &Index)
      : SC(SC), Key(Key), Index(Index), Ctx(Index.context()),
        Pointer(SC.Buffer->core()),
        Object(pointeePath(*SC.Buffer, Index, Aliases::Follow)) {
    // Arrays decay on their way into the call, so this may be the array.
    const QualType Type = Pointer.type();
    Pointee = Type->isArrayType() ? Ctx.getAsArrayType(Type)->getElementType()
                                  : Type->getPointeeType();
  }

  std::optional<Mistake> suspicion() const {
    if (Pointee.isNull())
      return std::nullopt;
    if (Key.type()->isPointerType() && Key.Steps.empty()) {
      const std::optional<Mistake> Is = pointerSuspicion();
      if (Is == Mistake::MissingAmpersand && !canLackAmpersand())
        return std::nullopt;
      return Is || !measuresSomethingElse() ? Is : Mistake::WrongSizeOf;
    }
    if (isSizeOfBuffer() && same(Pointer.type(), aimedAt()) &&
        !same(Pointee, symbolElement()) && canLackAmpersand())
      return Mistake::MissingAmpersand;
    // At an offset, an array may be storage for parts of any type and size.
    if (SC.Offset != 0)
      return std::nullopt;
    if (hasExtraAmpersand())
      return Mistake::ExtraAmpersand;
    if (measuresPointer() || measuresSomethingElse())
      return Mistake::WrongSizeOf;
    if (countsElements())
      return Mistake::CountNotBytes;
    if (mismatches())
      return Mistake::TypeMismatch;
    return std::nullopt;
  }

private:
  QualType symbolElement() const { return Ctx.getBaseElementType(Key.type()); }
  bool same(QualType A, QualType B) const { return Ctx.hasSimilarType(A, B); }
  /// The element or member that the copy starts at.
  QualType aimedAt() const {
    QualType Part = symbolElement();
    for (std::optional<int64_t> Offset = SC.Offset; Offset && *Offset >= 0;) {
      const RecordDecl *Record = Part->getAsRecordDecl();
      const int64_t Size = sizeOf(Part, Ctx).value_or(0);
      if (!Record || Record->isUnion() || Size == 0)
        break;
      const int64_t Within = *Offset % Size;
      Offset.reset();
      for (const FieldDecl *Field : Record->fields())
        if (const auto Start =
                static_cast<int64_t>(Ctx.getFieldOffset(Field) / 8);
            Start <= Within) {
          Part = Ctx.getBaseElementType(Field->getType());
          Offset = Within - Start;
        }
    }
    return Part;
  }
  bool takesAddress() const {
    const auto *Op = Pointer.as<UnaryOperator>();
    return Op && Op->getOpcode() == UO_AddrOf;
  }

  /// Whether the count is computed from a `sizeof` that satisfies \p Holds.
  bool usesSizeOf(
      llvm::function_ref<bool(const UnaryExprOrTypeTraitExpr &)> Holds) const {
    return definingValue(*SC.Count, Index).any([&](const Node &N) {
      const auto *SizeOf = N.as<UnaryExprOrTypeTraitExpr>();
      return SizeOf && Holds(*SizeOf);
    });
  }

  /// Whether the count is `sizeof(p)` for the buffer argument `p`.
  bool isSizeOfBuffer() const {
    const auto *SizeOf =
        definingValue(*SC.Count, Index).as<UnaryExprOrTypeTraitExpr>();
    const auto *Measured =
        SizeOf && !SizeOf->isArgumentType()
            ? dyn_cast<DeclRefExpr>(SizeOf->getArgumentExpr()->IgnoreParens())
            : nullptr;
    return Measured && Measured->getDecl() == Pointer.variable() &&
           Pointer.type()->isPointerType();
  }

  std::optional<Mistake> pointerSuspicion() const {
    const QualType Target = Key.type()->getPointeeType();
    const std::optional<int64_t> Size = sizeOf(Key.type(), Ctx);
    const bool MeasuresTarget = usesSizeOf([&](const auto &SizeOf) {
      return same(Ctx.getBaseElementType(SizeOf.getTypeOfArgument()), Target);
    });
    const bool IsBufferSized = SC.Bytes ? SC.Bytes > Size : MeasuresTarget;
    if (Pointee->isPointerType() && !same(Pointee, Target))
      return takesAddress() && IsBufferSized
                 ? std::optional(Mistake::PointerSizedAsBuffer)
                 : std::nullopt;
    if (isSizeOfBuffer())
      return same(Pointer.type(), Key.type()) || !Pointee->isVoidType()
                 ? std::optional(Mistake::MissingAmpersand)
                 : std::nullopt;
    // An integer or some bytes may stand for the pointer, and a pointer to
    // void may point to one.
    const bool MayHoldPointer =
        Pointee->isVoidType() ||
        (Object && (Pointee->isCharType() || (Pointee->isIntegerType() &&
                                              sizeOf(Pointee, Ctx) == Size)));
    if (!same(Pointee, Target) || (MayHoldPointer && !IsBufferSized))
      return std::nullopt;
    if (SC.Bytes == Size && !MeasuresTarget && !Object)
      return Mistake::MissingAmpersand;
    return Mistake::PointerTakenForBuffer;
  }

  /// Whether the use \p Ref of a buffer treats its content as a pointer.
  static bool stagesPointer(const Node *Ref) {
    auto LeadsToPointer = [](const Node *N) {
      return N->type()->isPointerType() &&
             N->type()->getPointeeType()->isPointerType();
    };
    while (Ref->Parent &&
           (Ref->Parent->isWrapper() || Ref->Parent->is<CastExpr>())) {
      Ref = Ref->Parent;
      if (Ref->is<ExplicitCastExpr>() && LeadsToPointer(Ref))
        return true;
    }
    const std::optional<Call> C = Call::taking(*Ref);
    return C &&
           llvm::is_contained({"memcpy", "cudaMemcpy", "cudaMemcpyAsync"},
                              C->name()) &&
           C->Args.size() > 2 && C->indexOf(*Ref) < 2 &&
           C->indexOf(*Ref) >= 0 &&
           LeadsToPointer(&C->Args[1 - C->indexOf(*Ref)]->core());
  }

  /// Untyped or device memory may really hold the pointer to copy.
  bool canLackAmpersand() const {
    if (!Pointer.expr()->isGLValue() ||
        (Pointer.variable() &&
         llvm::any_of(Index.references(Pointer.variable()), stagesPointer)) ||
        (SC.Api && copyKind(SC.C, *SC.Api, Index) == CopyKind::DeviceToDevice))
      return false;
    return !(Pointee->isVoidType() || Pointee->isCharType()) ||
           (Pointer.variable() && isAllocated(*Pointer.variable(), Index));
  }

  /// Whether the count is one `sizeof`, too small, of what cannot be the data.
  bool measuresSomethingElse() const {
    const auto *SizeOf =
        definingValue(*SC.Count, Index).as<UnaryExprOrTypeTraitExpr>();
    if (!SizeOf || !SC.Bytes || !(SC.Bytes < sizeOf(Key.type(), Ctx)))
      return false;
    const QualType Measured = SizeOf->getTypeOfArgument();
    if (standardClass(Measured) == "vector")
      return true;
    return same(Pointee, Key.type()) &&
           (Key.type()->isScalarType() || Measured->isPointerType());
  }

  bool hasExtraAmpersand() const {
    return takesAddress() && Pointee->isPointerType() &&
           !symbolElement()->isPointerType() &&
           same(Pointee->getPointeeType(), symbolElement()) &&
           // Bytes, or an integer of its size, may be meant to hold the
           // pointer.
           !(SC.Bytes == sizeOf(Pointee, Ctx) &&
             (symbolElement()->isCharType() ||
              symbolElement()->isStdByteType() ||
              (symbolElement()->isIntegerType() &&
               sizeOf(symbolElement(), Ctx) == SC.Bytes)));
  }

  bool measuresPointer() const {
    return isSizeOfBuffer() && SC.Bytes != sizeOf(Key.type(), Ctx) &&
           !symbolElement()->isPointerType() && same(Pointee, symbolElement());
  }

  std::optional<int64_t> extentOf(QualType Type) const {
    const ConstantArrayType *Array = Ctx.getAsConstantArrayType(Type);
    return Array ? std::optional(Ctx.getConstantArrayElementCount(Array))
                 : std::nullopt;
  }

  bool countsElements() const {
    const int64_t Stride = sizeOf(symbolElement(), Ctx).value_or(1);
    const std::optional<int64_t> Extent = extentOf(Key.type());
    if (!Extent || Stride == 1 ||
        !same(Ctx.getBaseElementType(Pointee), symbolElement()))
      return false;
    const Node &Count = definingValue(*SC.Count, Index);
    if (const std::optional<Call> Size = Call::at(Count);
        Size && Size->name() == "size" && isLibrary(*Size->Callee)) {
      const Node *Of = Size->Object ? Size->Object : Size->arg(0);
      const VarDecl *Container = Of ? Of->core().variable() : nullptr;
      return Container && Pointer.any([&](const Node &N) {
        return N.variable() == Container;
      });
    }
    const auto *Op = Count.as<BinaryOperator>();
    const bool IsQuotient =
        Op && Op->getOpcode() == BO_Div &&
        Count.Children[1]->core().is<UnaryExprOrTypeTraitExpr>();
    const int64_t BufferExtent =
        Object ? extentOf(Object->Var->getType()).value_or(0) : 0;
    if (!SC.Bytes || *SC.Bytes == 0 ||
        (SC.Bytes != Extent && SC.Bytes != BufferExtent) ||
        (!IsQuotient && usesSizeOf([](const auto &) { return true; })))
      return false;
    if (IsQuotient || *SC.Bytes % Stride != 0)
      return true;
    // A whole number of elements may be meant as bytes.
    if (BufferExtent)
      return SC.Bytes == Extent && Extent == BufferExtent && !Op;
    return !Object && SC.Bytes == Extent && isDeclaredExtent(Count);
  }

  /// Whether \p Count is the constant or macro that sizes the symbol.
  bool isDeclaredExtent(const Node &Count) const {
    const TypeSourceInfo *Declared = Key.Var->getTypeSourceInfo();
    const auto Array =
        Declared ? Declared->getTypeLoc().getAsAdjusted<ArrayTypeLoc>()
                 : ArrayTypeLoc();
    const Expr *Extent = Array && Array.getSizeExpr()
                             ? Array.getSizeExpr()->IgnoreParenCasts()
                             : nullptr;
    if (const auto *Ref = dyn_cast_or_null<DeclRefExpr>(Extent))
      return Ref->getDecl() == Count.variable();
    const SourceManager &SM = Ctx.getSourceManager();
    return Extent &&
           SM.getSpellingLoc(Extent->getBeginLoc()) ==
               SM.getSpellingLoc(Count.S->getBeginLoc()) &&
           SM.getSpellingLoc(Extent->getEndLoc()) ==
               SM.getSpellingLoc(Count.S->getEndLoc());
  }

  /// Zero has the same bits in every type.
  bool uploadsZeros() const {
    if (!Object || SC.Goes != SymbolCall::Upload)
      return false;
    auto IsNotZero = [](const Node &N) {
      const auto *Integer = N.as<IntegerLiteral>();
      const auto *Real = N.as<FloatingLiteral>();
      return !N.is<InitListExpr, CastExpr, ImplicitValueInitExpr>() &&
             !(Integer && Integer->getValue().isZero()) &&
             !(Real && Real->getValue().isZero());
    };
    auto IsUploaded = [](const Node *Ref) {
      while (Ref->parentAs<Expr>() && !Ref->parentAs<CallExpr>())
        Ref = Ref->Parent;
      const std::optional<Call> C = Call::taking(*Ref);
      const RuntimeFunction *Api = C ? runtimeFunction(C->Callee) : nullptr;
      return Api && Api->role(C->indexOf(*Ref)) == Role::Source;
    };
    const Node *Init = Index.initialiser(Object->Var);
    return Init && !Init->any(IsNotZero) &&
           llvm::all_of(Index.references(Object->Var), IsUploaded);
  }

  /// Whether some kernel reinterprets bits, as atomicMax on floats needs.
  bool programPunsTypes() const {
    return llvm::any_of(Index.bodies(), [](const Body &B) {
      return B.Declared != Side::Host && B.any([](const Node &N) {
        const std::optional<Call> C = Call::at(N);
        return (C && C->name().contains("_as_")) ||
               (N.is<ExplicitCastExpr>() &&
                (N.isCast(CK_BitCast) || N.isCast(CK_LValueBitCast)));
      });
    });
  }

  bool mismatches() const {
    const QualType Device = symbolElement();
    const QualType Host = Ctx.getBaseElementType(Pointee);
    auto IsNumber = [](QualType T) {
      return T->isBuiltinType() && T->isArithmeticType() && !T->isCharType();
    };
    const auto *Cast = SC.Buffer->expr()->IgnoreParenImpCasts();
    // A cast to a typed pointer says that the bytes are meant.
    if (!IsNumber(Device) || !IsNumber(Host) || same(Device, Host) ||
        (isa<ExplicitCastExpr>(Cast) && !Cast->getType()->isVoidPointerType()))
      return false;
    // An array that is given a single value may be storage for any type.
    if (uploadsZeros() || (Key.type()->isArrayType() && takesAddress() &&
                           SC.C.At->In->isInstantiation()))
      return false;
    const bool SameSize = sizeOf(Device, Ctx) == sizeOf(Host, Ctx);
    if (Device->isFloatingType() && Host->isFloatingType())
      return !SameSize && !programPunsTypes();
    if (Device->isFloatingType() || Host->isFloatingType())
      return !(SameSize && (Device->isUnsignedIntegerType() ||
                            Host->isUnsignedIntegerType())) &&
             !programPunsTypes();
    // A download into a wider integer leaves the rest of it unset.
    if (SC.Goes == SymbolCall::Download && Object &&
        Key.type()->isScalarType() && Object->Var->getType()->isScalarType() &&
        Object->Var->hasLocalStorage() && !Object->Var->hasInit() &&
        !isa<ParmVarDecl>(Object->Var) && Object->Steps.empty() &&
        Index.references(Object->Var).front() == Object->Root && SC.Bytes &&
        SC.Bytes < sizeOf(Host, Ctx))
      return true;
    // Integers of other widths are often packed on purpose, but not when both
    // arrays have the same length.
    return !SameSize && Object && extentOf(Key.type()).value_or(0) > 1 &&
           extentOf(Key.type()) == extentOf(Object->Var->getType());
  }

  const SymbolCall &SC;
  const AccessPath &Key;
  const CodeIndex &Index;
  ASTContext &Ctx;
  const Node &Pointer;
  std::optional<AccessPath> Object;
  QualType Pointee;
};

} // namespace

std::optional<Mistake> suspicionOf(const SymbolCall &SC, const AccessPath &Key,
                                   const CodeIndex &Index) {
  return Copy(SC, Key, Index).suspicion();
}

} // namespace cusym
