// cuda-symbol-suspicious-copy: a symbol copy moves other bytes than the ones
// meant, to judge by its types and its spelling.
#include "checks/Check.h"
#include "cusym/facts/HostBuffer.h"
#include "cusym/facts/Punning.h"
#include "cusym/facts/Units.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cusym {

static Proposal addAmpersand(const Node &Argument, bool IsUpload,
                             const Facts &F) {
  const Node &Pointer = Argument.core();
  if (!Pointer.expr()->isGLValue())
    return Proposal::refuse(
        "put the pointer in a variable and pass its address");
  Proposal P = changeArgument(
      Argument, "pass the address of the pointer",
      [&Pointer](Editor &E) { E.replace(Pointer, "&" + E.text(Pointer)); });
  // Neither of these pointers leads to data on the host.
  if (IsUpload ? !Pointer.variable() || !isAllocated(*Pointer.variable(), F)
               : !isUnsetPointer(Pointer, F))
    P.Assumes = "the pointer is meant, and not the data that it points to";
  return P;
}

static Proposal dropAmpersand(const SymbolCall &SC, const Survey &S) {
  const Node &Address = SC.Buffer->core();
  Proposal P = changeArgument(
      *SC.Buffer, "pass the pointer itself", [&Address](Editor &E) {
        E.replace(Address, E.text(*Address.Children[0]));
      });
  // A count that measures a pointer agrees with the '&'.
  const auto *SizeOf =
      definingValue(*SC.Count, S.Known).as<UnaryExprOrTypeTraitExpr>();
  if (SizeOf && SizeOf->getTypeOfArgument()->isPointerType())
    P.Assumes = "the data is meant, and not the pointer";
  return P;
}

static Proposal multiplyBySize(const SymbolCall &SC, const Node &Number,
                               const Survey &S) {
  if (!SC.ByReference || !SC.Key || !SC.Key->Steps.empty() ||
      !SC.Symbol->core().variable())
    return Proposal::refuse("multiply the number by the size of an element");
  Proposal P = changeArgument(
      Number, "multiply by the size of an element", [&](Editor &E) {
        std::string Element = E.text(*SC.Symbol);
        for (QualType T = SC.Symbol->type(); T->isArrayType();
             T = S.Ctx.getAsArrayType(T)->getElementType())
          Element += "[0]";
        E.replace(Number, E.operand(Number) + " * sizeof(" + Element + ")");
      });
  P.Assumes = "the number always counts single elements";
  return P;
}

namespace {

/// The answers that concern a variable, and serve all its copies.
struct Answers {
  llvm::DenseMap<const VarDecl *, bool> IsReinterpreted, StagesPointer;
};

/// The two sides of a copy whose symbol is known.
class Copy {
public:
  Copy(const SymbolCall &SC, const AccessPath &Key, const Facts &F, Reporter &R,
       Answers &Known)
      : SC(SC), Key(Key), F(F), R(R), Known(Known), Ctx(F.context()),
        Pointer(SC.Buffer->core()),
        Object(pointeePath(*SC.Buffer, F, Aliases::Follow)) {
    // Arrays decay on their way into the call, so this may be the array.
    const QualType Type = Pointer.type();
    Pointee = Type->isArrayType() ? Ctx.getAsArrayType(Type)->getElementType()
                                  : Type->getPointeeType();
  }

  void check() const {
    if (Pointee.isNull())
      return;
    if (Key.type()->isPointerType() && Key.Steps.empty())
      return checkPointer();
    if (isSizeOfBuffer() && same(Pointer.type(), aimedAt()) &&
        !same(Pointee, symbolElement()) && canLackAmpersand())
      return reportMissingAmpersand();
    if (copiesContainer())
      return reportContainer();
    if (const std::optional<Sample> Between = offsetWithinElement())
      return reportIndex(*Between);
    if ((SC.Bytes == sizeOf(symbolElement(), Ctx) &&
         reportUnit(SC.C.arg(Role::Offset))) ||
        (!countsElements() && reportUnit(SC.Count)))
      return;
    // At an offset, an array may be storage for parts of any type and size.
    if (SC.Offset != 0)
      return;
    if (hasExtraAmpersand())
      report(
          *SC.Buffer,
          "extra '&' in a copy of " + name() +
              "; the call copies the host's pointer, not the data it points to")
          .fix([&SC = SC](const Survey &S) { return dropAmpersand(SC, S); });
    else if (measuresPointer() || measuresSomethingElse())
      reportSizeOf();
    else if (countsElements())
      report(*SC.Count, "an element count is given as the size in a copy of " +
                            name() + "; only that many bytes are copied")
          .fix([&SC = SC](const Survey &S) {
            return multiplyBySize(SC, *SC.Count, S);
          });
    else if (mismatches())
      report(*SC.Buffer, name() + " holds " + spelt(Key.Var->getType()) +
                             ", but the host's side holds " + spelt(Pointee) +
                             "; the bytes are copied without conversion")
          .about(*SC.C.At, Rank::WrongValue)
          .noFix("copy through a host variable of the symbol's own type, and "
                 "convert that");
  }

private:
  Report &report(const Node &At, std::string Text) const {
    return R.report(At, Key.Var, std::move(Text))
        .about(*SC.C.At, Rank::WrongOperand);
  }
  void reportMissingAmpersand() const {
    report(*SC.Buffer, "missing '&' in a copy of " + name() +
                           "; the call copies what the host's pointer points "
                           "to, not the pointer")
        .fix([&SC = SC](const Survey &S) {
          return addAmpersand(*SC.Buffer, SC.isUpload(), S.Known);
        });
  }
  void reportSizeOf() const {
    report(*SC.Count,
           "'sizeof' measures something other than the data in a copy of " +
               name() + "; " + bytes(SC.Bytes.value_or(0)) + " would be copied")
        .fix([&SC = SC](const Survey &S) { return measureSymbol(SC, S); });
  }

  void reportContainer() const {
    report(*SC.Buffer, "a copy of " + name() +
                           " is given the address of a container; the call "
                           "copies the container's own bytes, not its elements")
        .fix([&SC = SC](const Survey &S) {
          // A count that measures the container is part of the mistake.
          const Node &Container = *SC.Buffer->core().Children[0];
          Proposal P = changeArgument(
              *SC.Buffer, "pass the container's data", [&](Editor &E) {
                E.replace(*Container.Parent, E.operand(Container) + ".data()");
              });
          if (definingValue(*SC.Count, S.Known).any([](const Node &N) {
                const auto *SizeOf = N.as<UnaryExprOrTypeTraitExpr>();
                return SizeOf &&
                       hasTrait(SizeOf->getTypeOfArgument(), Trait::Vector);
              }))
            P.Assumes = "the count is that of the data";
          return P;
        });
  }
  void reportIndex(const Sample &Between) const {
    const Node *Offset = SC.C.arg(Role::Offset);
    Report &Made =
        report(Offset ? *Offset : *SC.Symbol,
               "an element's index is given as the offset in a copy of " +
                   name() + "; the copy starts " + bytes(Between.Values[0]) +
                   " into an element")
            .noteSources(Between);
    if (Offset)
      Made.fix([&SC = SC, Offset](const Survey &S) {
        return multiplyBySize(SC, *Offset, S);
      });
  }
  /// Reports if other code shows that \p Number counts elements, and not bytes.
  bool reportUnit(const Node *Number) const {
    const Node *Proof =
        Number && !F.constant(*Number) && Key.type()->isArrayType() &&
                same(Ctx.getBaseElementType(Pointee), symbolElement())
            ? useAsElements(*Number, Key.type(), F)
            : nullptr;
    if (Proof)
      report(*Number,
             Number == SC.Count
                 ? "an element count is given as the size in a copy of " +
                       name() + "; only that many bytes are copied"
                 : "an element's index is given as the offset in a copy of " +
                       name() + "; the offset counts bytes")
          .note(*Proof, "the same number counts elements here")
          .fix([&SC = SC, Number](const Survey &S) {
            return multiplyBySize(SC, *Number, S);
          });
    return Proof;
  }

  std::string name() const { return described(*Key.Var, F); }
  std::string spelt(QualType Type) const {
    return "'" +
           Ctx.getBaseElementType(Type).getUnqualifiedType().getAsString(
               Ctx.getPrintingPolicy()) +
           "'";
  }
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
  bool takesAddress() const { return Pointer.operandOf(UO_AddrOf); }

  /// Whether the count is computed from a `sizeof` that satisfies \p Holds.
  bool usesSizeOf(
      llvm::function_ref<bool(const UnaryExprOrTypeTraitExpr &)> Holds) const {
    return definingValue(*SC.Count, F).any([&](const Node &N) {
      const auto *SizeOf = N.as<UnaryExprOrTypeTraitExpr>();
      return SizeOf && Holds(*SizeOf);
    });
  }

  /// Whether the count is `sizeof(p)` for the buffer argument `p`.
  bool isSizeOfBuffer() const {
    const auto *SizeOf =
        definingValue(*SC.Count, F).as<UnaryExprOrTypeTraitExpr>();
    const auto *Measured =
        SizeOf && !SizeOf->isArgumentType()
            ? dyn_cast<DeclRefExpr>(SizeOf->getArgumentExpr()->IgnoreParens())
            : nullptr;
    return Measured && Measured->getDecl() == Pointer.variable() &&
           Pointer.type()->isPointerType();
  }

  void checkPointer() const {
    const QualType Target = Key.type()->getPointeeType();
    const std::optional<int64_t> Size = sizeOf(Key.type(), Ctx);
    const bool MeasuresTarget = usesSizeOf([&](const auto &SizeOf) {
      return same(Ctx.getBaseElementType(SizeOf.getTypeOfArgument()), Target);
    });
    const bool IsBufferSized = SC.Bytes ? SC.Bytes > Size : MeasuresTarget;
    const bool HoldsPointer =
        Pointee->isPointerType() && !same(Pointee, Target);
    // An integer or some bytes may stand for the pointer, and a pointer to
    // void may point to one.
    const bool MayHoldPointer =
        Pointee->isVoidType() ||
        ((Object || (SC.Bytes == Size && !mayBeItsValue(MeasuresTarget))) &&
         (Pointee->isCharType() || Pointee->isStdByteType() ||
          (Pointee->isIntegerType() && sizeOf(Pointee, Ctx) == Size)));
    const bool IsData =
        same(Pointee, Target) && (!MayHoldPointer || IsBufferSized);
    const bool LacksAmpersand =
        isSizeOfBuffer()
            ? same(Pointer.type(), Key.type()) || !Pointee->isVoidType()
            : IsData && SC.Bytes == Size && !MeasuresTarget && !Object;
    if (HoldsPointer && takesAddress() && IsBufferSized) {
      report(*SC.Count, name() +
                            " is a pointer, but is copied with the size of its "
                            "buffer; the call fails with cudaErrorInvalidValue")
          .fix([&SC = SC](const Survey &S) { return measureSymbol(SC, S); });
    } else if (!HoldsPointer && LacksAmpersand) {
      if (canLackAmpersand())
        reportMissingAmpersand();
    } else if (IsData && !isSizeOfBuffer()) {
      report(*SC.Buffer,
             name() + " is a pointer, but is copied as if it were its buffer; "
                      "the call copies the pointer's own bytes, or fails")
          .fix([&SC = SC](const Survey &S) { return copyPointee(SC, S); });
    } else if (measuresSomethingElse()) {
      reportSizeOf();
    }
  }

  /// Whether the buffer argument may itself be what a pointer symbol is to
  /// hold, and not the place where that is kept.
  bool mayBeItsValue(bool MeasuresTarget) const {
    if (const VarDecl *Var = Pointer.variable(); Var && isAllocated(*Var, F))
      return true;
    return Pointer.expr()->isGLValue() && !MeasuresTarget &&
           (!Pointee.isConstQualified() ||
            Key.type()->getPointeeType().isConstQualified());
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
    return C && (C->has(Trait::CopiesBytes) || C->performs(Operation::Copy)) &&
           C->Args.size() > 2 && C->indexOf(*Ref) < 2 &&
           C->indexOf(*Ref) >= 0 &&
           LeadsToPointer(&C->Args[1 - C->indexOf(*Ref)]->core());
  }

  /// Untyped or device memory may really hold the pointer to copy.
  bool canLackAmpersand() const {
    if (!Pointer.expr()->isGLValue() ||
        copyKind(SC.C, F) == CopyKind::DeviceToDevice)
      return false;
    const VarDecl *Var = Pointer.variable();
    if (Var && !Known.StagesPointer.contains(Var))
      Known.StagesPointer[Var] =
          llvm::any_of(F.index().references(Var), stagesPointer);
    return !Known.StagesPointer.lookup(Var) &&
           (!(Pointee->isVoidType() || Pointee->isCharType()) ||
            (Var && isAllocated(*Var, F)));
  }

  /// Whether the count is one `sizeof`, too small, of what cannot be the data.
  bool measuresSomethingElse() const {
    const auto *SizeOf =
        definingValue(*SC.Count, F).as<UnaryExprOrTypeTraitExpr>();
    if (!SizeOf || !SC.Bytes || !(SC.Bytes < sizeOf(Key.type(), Ctx)))
      return false;
    const QualType Measured = SizeOf->getTypeOfArgument();
    if (hasTrait(Measured, Trait::Vector))
      return true;
    // A number that holds several may be copied one at a time.
    return same(Pointee, Key.type()) &&
           (Measured->isPointerType() ||
            (Key.type()->isScalarType() && !isPunned() &&
             llvm::none_of(F.callsOf(*Key.Var), [](const SymbolCall *Other) {
               return Other->Offset > 0;
             })));
  }

  /// Whether the buffer is `&v`, for a vector of what the symbol holds.
  bool copiesContainer() const {
    const auto *Vector = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        Pointee->getAsCXXRecordDecl());
    return takesAddress() && hasTrait(Vector, Trait::Vector) &&
           same(Vector->getTemplateArgs()[0].getAsType(), symbolElement());
  }

  /// An offset at which a copy of whole elements starts inside the first, if
  /// the offset is a plain number or variable.
  std::optional<Sample> offsetWithinElement() const {
    const int64_t Stride = sizeOf(symbolElement(), Ctx).value_or(1);
    const Node *Offset = SC.C.arg(Role::Offset);
    if (!Key.type()->isArrayType() || !SC.Start || SC.Offset == 0 ||
        !same(Ctx.getBaseElementType(Pointee), symbolElement()) ||
        !(SC.Bytes >= Stride) ||
        (Offset && isCopyKind(Offset->core().type())) ||
        llvm::any_of(llvm::make_second_range(SC.Start->Terms),
                     [&](int64_t Factor) { return Factor % Stride == 0; }))
      return std::nullopt;
    std::vector<Sample> Samples = samplesOf({*SC.Start}, *SC.C.At, F);
    if (const std::optional<Sample> Second =
            secondPassOf(*SC.Start, *SC.C.At, F))
      Samples.push_back(*Second);
    for (Sample &Each : Samples)
      if (Each.Values[0] > 0 && Each.Values[0] % Stride != 0 &&
          Each.Values[0] < extentOf(Key.type())) {
        if ((Offset && countsBytes(*Offset, Stride)) ||
            isReadInParts(*Key.Var, F) ||
            (SC.Offset && readsAcross(*SC.Offset, Stride)))
          return std::nullopt;
        Each.Values[0] %= Stride;
        return Each;
      }
    return std::nullopt;
  }

  /// Whether the number \p Value is made of sizes, or is elsewhere divided by
  /// \p Stride or added to a pointer to bytes. Names are looked through, \p
  /// Depth deep.
  bool countsBytes(const Node &Value, int64_t Stride, int Depth = 4) const {
    return Value.any([&](const Node &N) {
      // A quotient of sizes is a number of elements.
      if (N.is<UnaryExprOrTypeTraitExpr, OffsetOfExpr>())
        return !Value.any([](const Node &Part) {
          const auto *Op = Part.as<BinaryOperator>();
          return Op && Op->getOpcode() == BO_Div;
        });
      const auto *Name = N.as<DeclRefExpr>();
      // The counter of a loop may be divided for any reason.
      if (!Name || !F.constant(N))
        return false;
      const Node *Init =
          N.variable() ? F.index().initialiser(N.variable()) : nullptr;
      return (Init && Depth > 0 && countsBytes(*Init, Stride, Depth - 1)) ||
             llvm::any_of(
                 F.index().references(Name->getDecl()),
                 [&](const Node *Ref) { return isUsedAsBytes(*Ref, Stride); });
    });
  }

  bool isUsedAsBytes(const Node &Ref, int64_t Stride) const {
    const Node *N = &Ref.withCasts();
    const auto *Op = N->parentAs<BinaryOperator>();
    if (!Op && !N->parentAs<ArraySubscriptExpr>())
      return false;
    const Node &Other = *N->Parent->Children[N == N->Parent->Children[0]];
    if (Other.type()->isPointerType())
      return sizeOf(Other.type()->getPointeeType(), Ctx) == 1 &&
             Other.any([](const Node &Part) {
               return Part.is<ExplicitCastExpr>() && Part.isCast(CK_BitCast);
             });
    if (!Op || N != N->Parent->Children[0])
      return false;
    const std::optional<int64_t> By = F.constant(Other);
    return Op->getOpcode() == BO_Shr
               ? By == static_cast<int64_t>(llvm::Log2_64(Stride))
               : Op->getOpcode() == BO_Div && By == Stride;
  }

  /// Whether device code reads only fixed elements of an array of integers:
  /// both that a value at the byte \p Offset lies in, and not the one with that
  /// index.
  bool readsAcross(int64_t Offset, int64_t Stride) const {
    llvm::DenseSet<int64_t> Read;
    for (const Node *Ref : F.index().references(Key.Var)) {
      if (Ref->In->Declared == Side::Host)
        continue;
      const Node &Part = widestPart(*Ref);
      const auto *Element = Part.as<ArraySubscriptExpr>();
      const std::optional<int64_t> Index =
          Element && &Part.child(Element->getBase())->core() == Ref
              ? F.constant(*Part.child(Element->getIdx()))
              : std::nullopt;
      if (!Index)
        return false;
      Read.insert(*Index);
    }
    return symbolElement()->isIntegerType() && !Read.contains(Offset) &&
           Read.contains(Offset / Stride) && Read.contains(Offset / Stride + 1);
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
    const Node &Count = definingValue(*SC.Count, F);
    if (const std::optional<Call> Size = Call::at(Count);
        Size && Size->has(Trait::Measures)) {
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

  /// Whether an upload is of constants that are meant as bits: zero, which is
  /// the same in every type, or the likes of 0x7f800000.
  bool uploadsBits() const {
    if (!Object || !SC.isUpload())
      return false;
    const Node *Init = F.index().initialiser(Object->Var);
    return Init && F.stores().isReadOnly(Object->Var) &&
           !Init->any([&](const Node &N) {
             if (const auto *Real = N.as<FloatingLiteral>())
               return !Real->getValue().isZero();
             // As a float, a smaller integer has no exponent.
             if (const auto *Integer = N.as<IntegerLiteral>())
               return !Integer->getValue().isZero() &&
                      !(Pointee->isIntegerType() &&
                        symbolElement()->isFloatingType() &&
                        Integer->getValue().getActiveBits() > 23);
             return !N.is<InitListExpr, CastExpr, ImplicitValueInitExpr>();
           });
  }

  bool isPunned() const {
    if (!Known.IsReinterpreted.contains(Key.Var))
      Known.IsReinterpreted[Key.Var] =
          isReinterpreted(*Key.Var, F) || isRetypedThroughAddress(*Key.Var, F);
    // The host may be the side that gives the bits their type.
    return Known.IsReinterpreted.lookup(Key.Var) ||
           (Object && isReinterpreted(*Object->Var, F));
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
    if (uploadsBits() || (Key.type()->isArrayType() && takesAddress() &&
                          SC.C.At->In->isInstantiation()))
      return false;
    const bool SameSize = sizeOf(Device, Ctx) == sizeOf(Host, Ctx);
    if (Device->isFloatingType() && Host->isFloatingType())
      return !SameSize && !isPunned();
    if (Device->isFloatingType() || Host->isFloatingType())
      return !(SameSize && (Device->isUnsignedIntegerType() ||
                            Host->isUnsignedIntegerType())) &&
             !isPunned();
    // A download into a wider integer leaves the rest of it unset.
    if (!SC.isUpload() && Object && Object->Steps.empty() &&
        Key.type()->isScalarType() && Object->Var->getType()->isScalarType() &&
        SC.Bytes && SC.Bytes < sizeOf(Host, Ctx))
      if (const ArrayRef<Definition> All = F.definitionsAt(*Object->Root);
          !All.empty() && llvm::all_of(All, [&](const Definition &D) {
            return !D.By || D.at() == SC.C.At;
          }))
        return true;
    // Integers of other widths are often packed on purpose, but not when both
    // arrays have the same length.
    return !SameSize && Object && extentOf(Key.type()).value_or(0) > 1 &&
           extentOf(Key.type()) == extentOf(Object->Var->getType());
  }

  const SymbolCall &SC;
  const AccessPath &Key;
  const Facts &F;
  Reporter &R;
  Answers &Known;
  ASTContext &Ctx;
  const Node &Pointer;
  std::optional<AccessPath> Object;
  QualType Pointee;
};

} // namespace

/// Whether \p End takes the address of the pointer \p Var for its value.
static bool isTakenForBuffer(const Sink &End, const VarDecl &Var) {
  const ASTContext &Ctx = Var.getASTContext();
  const QualType Target = Var.getType()->getPointeeType();
  // These types may stand for the pointer itself.
  if (Target.isNull() || Target->isVoidType() || Target->isCharType() ||
      Target->isPointerType() ||
      (Target->isIntegerType() &&
       sizeOf(Target, Ctx) == sizeOf(Var.getType(), Ctx)))
    return false;
  const Node *Other = otherSide(End);
  const Node *Data = Other                                    ? &Other->core()
                     : End.At->parentAs<CUDAKernelCallExpr>() ? End.At
                                                              : nullptr;
  return Data &&
         Ctx.hasSameUnqualifiedType(
             QualType(Data->type()->getPointeeOrArrayElementType(), 0), Target);
}

static void checkLookUp(const SymbolCall &SC, const Facts &F, Reporter &R) {
  if (const Node *Slot = SC.C.performs(Operation::LookUpAddress)
                             ? SC.C.arg(Role::Result)
                             : nullptr;
      Slot && isUnsetPointer(*Slot, F))
    R.report(*Slot, SC.Var,
             "missing '&' in a look-up of " + described(*SC.Var, F) +
                 "; the address is stored through a pointer that is not set, "
                 "and the program crashes")
        .fix([Slot](const Survey &S) {
          // With no cast, its type says that it was to point to the result.
          return Slot->core().type()->getPointeeType()->isPointerType()
                     ? Proposal::refuse(
                           "pass the address of a pointer variable")
                     : addAmpersand(*Slot, /*IsUpload=*/false, S.Known);
        });
  for (const Sink &End : SC.Address.Sinks)
    if (!End.Doubtful && isTakenForBuffer(End, *SC.Var))
      R.report(
           SC, End, Rank::WrongOperand,
           described(*SC.Var, F) +
               " is a pointer, but its device address is used as its buffer; "
               "that is where the pointer is stored, not where it points")
          .noFix("get the pointer's value with cudaMemcpyFromSymbol");
}

void checkSuspiciousCopy(const Facts &F, Reporter &R) {
  Answers Known;
  for (const SymbolCall &SC : F.symbolCalls())
    if (SC.Var && !SC.isCopy())
      checkLookUp(SC, F, R);
    else if (SC.Var && SC.Key && SC.Buffer && SC.Count)
      Copy(SC, *SC.Key, F, R, Known).check();
}

} // namespace cusym
