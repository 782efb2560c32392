// Records origins, assignments and uses.
#include "summary/Builder.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cusym::summary {

bool holdsAddress(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  if (Element->isReferenceType())
    return true;
  // A stream is a pointer to a struct that the runtime never defines.
  if (Element->isPointerType()) {
    const RecordDecl *Target = Element->getPointeeType()->getAsRecordDecl();
    return !Element->isFunctionPointerType() &&
           !(Target && !Target->getDefinition() && isLibrary(*Target));
  }
  const RecordDecl *Class = Element->getAsRecordDecl();
  const auto *Derived = dyn_cast_or_null<CXXRecordDecl>(Class);
  if (!Class || !isLibrary(*Class) || !Class->getDefinition() ||
      hasTrait(Class, Trait::Stream))
    return false;
  return (Derived && Derived->getNumBases() > 0) ||
         llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
           return holdsAddress(Field->getType());
         });
}

/// A spelling of \p N that is the same wherever it has the same variables, or
/// an empty one.
static std::string termAt(const Node &N, const Facts &F) {
  const Node &Value = N.core();
  if (const std::optional<int64_t> Known = F.constant(N))
    return std::to_string(*Known);
  if (const VarDecl *Var = Value.variable(); Var && Var->hasGlobalStorage())
    return Var->getQualifiedNameAsString();
  if (const VarDecl *Var = Value.variable())
    return F.stores().isUnchanged(*Var)
               ? (Var->getName() + " in " + N.In->Owner->getNameAsString() +
                  " at " + Twine(N.In->Roots.front()->First))
                     .str()
               : "";
  if (const auto *Member = Value.as<MemberExpr>())
    return Member->getMemberDecl()->getQualifiedNameAsString();
  const std::optional<Call> C = Call::at(Value);
  if (C && C->Object && C->has(Trait::Measures))
    return termAt(*C->Object, F).empty() ? "" : "size " + termAt(*C->Object, F);
  const auto *Op = Value.as<BinaryOperator>();
  if (!Op || Op->isAssignmentOp())
    return "";
  const std::string Left = termAt(*Value.Children[0], F),
                    Right = termAt(*Value.Children[1], F);
  return Left.empty() || Right.empty()
             ? ""
             : "(" + Left + Op->getOpcodeStr().str() + Right + ")";
}

/// \p Depth more products may be taken apart.
static Size productAt(const Node &N, const Facts &F, int Depth) {
  const Node &Value = definingValue(N, F);
  Size Own{1, "", Value.any([](const Node &Part) {
             return Part.is<UnaryExprOrTypeTraitExpr>();
           })};
  if (const std::optional<int64_t> Known = F.constant(N))
    return {std::max<int64_t>(*Known, 0), "", Own.HasSizeOf};
  if (const auto *Op = Value.as<BinaryOperator>();
      Op && Op->getOpcode() == BO_Mul && Depth > 0) {
    const Size A = productAt(*Value.Children[0], F, Depth - 1),
               B = productAt(*Value.Children[1], F, Depth - 1);
    SmallVector<StringRef> Terms;
    for (const Size *Each : {&A, &B})
      StringRef(Each->Terms).split(Terms, " * ", -1, /*KeepEmpty=*/false);
    llvm::sort(Terms);
    if (const int64_t Factor = llvm::checkedMul(A.Factor, B.Factor).value_or(0))
      return {Factor, llvm::join(Terms, " * "), A.HasSizeOf || B.HasSizeOf};
  }
  Own.Terms = termAt(termAt(Value, F).empty() ? N : Value, F);
  return Own.Terms.empty() ? Size() : Own;
}

Size sizeAt(const Node &N, const Facts &F) {
  constexpr int Deepest = 6;
  return productAt(N, F, Deepest);
}

void Builder::assign(Assignment::KindTy Kind, PointerId To, PointerId From,
                     const Node &At) {
  if (To != NoPointer && From != NoPointer &&
      (Kind != Assignment::Copy || (To != From && To != UnknownPointer)))
    Now.Assignments.push_back({Kind, To, From, guardsOf(*At.In).at(At)});
}

PointerId Builder::either(PointerId A, PointerId B, const Node &At) {
  if (A == NoPointer || B == NoPointer || A == B)
    return std::max(A, B);
  const PointerId Both = newPointer();
  for (const PointerId Each : {A, B})
    assign(Assignment::Copy, Both, Each, At);
  return Both;
}

PointerId Builder::allocate(Region Where, const Node &At, Size Bytes) {
  const PointerId Address = newPointer();
  Now.Origins.push_back(
      {Address, newPointer(), false, Where, locate(At), std::move(Bytes)});
  return Address;
}

static Region regionOf(const VarDecl &Var, const Facts &F) {
  const MemorySpace Space = F.spaceOf(Var);
  return Space == MemorySpace::Host      ? Region::Variable
         : Space == MemorySpace::Managed ? Region::Managed
         : hasShadow(Space)              ? Region::Shadow
                                         : Region::Unknown;
}

PointerId Builder::addressOf(const Storage &S, const Node &At) {
  auto AddressOf = [&](const ValueDecl &Holder, Region Where) {
    if (const PointerId Known = Addresses.lookup(&Holder))
      return Known;
    // What the host stores in a shadow is not the variable's value.
    const PointerId Contents =
        Where == Region::Shadow ? newPointer() : pointerOf(Holder);
    Now.Origins.push_back(
        {newPointer(), Contents, isa<FieldDecl>(Holder), Where, locate(At)});
    if (Where == Region::Shadow || Where == Region::Managed)
      assign(Assignment::Copy, Contents, UnknownPointer, At);
    return Addresses[&Holder] = Now.Origins.back().Address;
  };
  PointerId Address = S.In ? AddressOf(*S.In, regionOf(*S.In, F)) : S.Through;
  if (S.Value && Address == NoPointer) {
    Address = allocate(Region::Variable, At);
    assign(Assignment::Store, Address, *S.Value, At);
  }
  if (isa_and_nonnull<FieldDecl>(S.Holder) && holdsAddress(S.Holder->getType()))
    return either(Address, AddressOf(*S.Holder, Region::Unknown), At);
  return Address;
}

/// Whether the device, or another name, may change what \p Holder holds.
static bool changesUnseen(const ValueDecl &Holder, const Facts &F) {
  if (const auto *Field = dyn_cast<FieldDecl>(&Holder))
    return Field->getParent()->isUnion();
  const MemorySpace Space = F.spaceOf(cast<VarDecl>(Holder));
  return hasShadow(Space) || Space == MemorySpace::Managed || isLibrary(Holder);
}

PointerId Builder::load(const Storage &S, const Node &At) {
  if (S.Value)
    return *S.Value;
  if (S.Holder)
    return holdsAddress(S.Holder->getType()) && !changesUnseen(*S.Holder, F)
               ? pointerOf(*S.Holder)
               : UnknownPointer;
  const PointerId Loaded = newPointer();
  assign(Assignment::Load, Loaded, S.Through, At);
  return Loaded;
}

void Builder::store(const Storage &S, PointerId Value, const Node &At) {
  if (S.Value || (S.Holder && changesUnseen(*S.Holder, F)))
    escape(Value, At);
  else if (S.Holder && Value != NoPointer)
    assign(Assignment::Copy, pointerOf(*S.Holder), Value, At);
  else
    assign(Assignment::Store, S.Through, Value, At);
}

PointerUse &Builder::use(Sink::KindTy Kind, PointerId Pointer, const Node &At,
                         const Call *In) {
  if (Pointer <= UnknownPointer || !F.execution().general(*At.In).reaches(At))
    return Discarded;
  PointerUse &New = Now.Uses.emplace_back(
      PointerUse{Kind, Pointer, locate(At), guardsOf(*At.In).at(At)});
  if (In) {
    New.CallNode = In->At->First;
    New.Callee = calleeOf(*In);
    New.Api = In->api() ? In->api()->Name : "";
  }
  return New;
}

void Builder::access(const Storage &S, Sink::KindTy Kind, const Node &At) {
  // A function's first access of each kind speaks for the others.
  const Guard Under = guardsOf(*At.In).at(At);
  if (S.Through > UnknownPointer && F.execution().general(*At.In).reaches(At) &&
      (Under.Position >= 0 ||
       Accessed.emplace(S.Through, Kind, Under.Kind).second))
    use(Kind, S.Through, At);
}

void Builder::escape(PointerId Pointer, const Node &At) {
  if (Pointer > UnknownPointer)
    assign(Assignment::Store, UnknownPointer, Pointer, At);
}

} // namespace cusym::summary
