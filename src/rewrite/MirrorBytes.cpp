// Which bytes of a host copy the code fills itself, so that they need no
// download.
#include "rewrite/Mirror.h"
#include "rewrite/Place.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace cusym {

bool isResultSlot(const Use &U) {
  const std::optional<Call> C =
      U.Ends.Sinks.size() == 1 && U.Ends.Sinks[0].At->contains(*U.Ref)
          ? Call::taking(*U.Ends.Sinks[0].At)
          : std::nullopt;
  return C && C->api() && U.Ends.Sinks[0].Kind == Sink::LibraryWrite;
}

/// Sets the bytes of a \p Type at \p Offset, but for its padding.
static void setData(llvm::BitVector &Bytes, QualType Type, int64_t Offset,
                    const Survey &S) {
  const int64_t Size = sizeOf(Type, S.Ctx).value_or(0);
  const QualType Element = S.Ctx.getBaseElementType(Type);
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  // Another build may have more members.
  if (!Class || Class->getNumBases() > 0 ||
      llvm::any_of(Class->fields(), std::mem_fn(&FieldDecl::isBitField)) ||
      !S.Known.conditionals().within(Class->getSourceRange()).empty()) {
    Bytes.set(Offset, Offset + Size);
    return;
  }
  for (int64_t At = Offset; At < Offset + Size;
       At += std::max<int64_t>(sizeOf(Element, S.Ctx).value_or(1), 1))
    for (const FieldDecl *Field : Class->fields())
      setData(Bytes, Field->getType(),
              At + static_cast<int64_t>(S.Ctx.getFieldOffset(Field) / 8), S);
}

/// Whether \p Start has run when \p Statement is over, as both operands have in
/// "if (a() || b()) return 1;".
static bool surelyRuns(const Node &Start, const Node &Statement) {
  const auto *If = Statement.as<IfStmt>();
  const Node *Then = If ? Statement.child(If->getThen()) : nullptr;
  while (Then && Then->is<CompoundStmt>() && !Then->Children.empty())
    Then = Then->Children.back();
  const std::optional<Call> C = Then ? Call::at(Then->inner()) : std::nullopt;
  bool Leaves = Then && (Then->is<ReturnStmt>() ||
                         (C && C->Callee && C->Callee->isNoReturn()));
  bool IsSkipped = false;
  for (const Node *N = &Start; N != &Statement; N = N->Parent) {
    const auto *Op = N->parentAs<BinaryOperator>();
    const bool IsOr = Op && Op->getOpcode() == BO_LOr;
    if (N->isRepeated() || (N->isBranch() && !IsOr))
      return false;
    IsSkipped |= N->isBranch();
    Leaves &=
        !IsSkipped || IsOr || N->Parent == &Statement || N->Parent->isWrapper();
  }
  return !IsSkipped || Leaves;
}

/// The bytes of its variable that \p U overwrites whenever \p Statement runs.
static std::optional<std::pair<int64_t, int64_t>>
overwritten(const Use &U, const Node &Statement, const Survey &S) {
  const Node &Part = widestPart(*U.Ref);
  const Node &Given = *U.Ends.Sinks[0].At;
  std::optional<AccessPath> Path = objectPath(Part, S.Known, Aliases::Stop);
  std::optional<int64_t> Size = sizeOf(Part.type(), S.Ctx);
  if (U.Ends.Sinks.size() != 1 || !Path || Part.expr()->refersToBitField())
    return std::nullopt;
  if (const std::optional<Call> C = Call::taking(Given);
      C && (C->has(Trait::FillsBytes) || C->has(Trait::CopiesBytes)) &&
      C->indexOf(Given) == 0) {
    Path = pointeePath(Given, S.Known, Aliases::Stop);
    Size = S.Known.constant(*C->Args[2]);
  } else if (!isResultSlot(U) && accessAt(Part.outer()).Kind != Access::Store) {
    return std::nullopt;
  }
  if (!Path || !Size)
    return std::nullopt;
  if (const std::optional<int64_t> Offset = Path->offset())
    return surelyRuns(Part, Statement)
               ? std::optional(std::pair(*Offset, *Offset + *Size))
               : std::nullopt;
  // A loop may fill rows.
  const std::optional<CountedLoop> Rows =
      accessAt(Part.outer()).Kind == Access::Store
          ? Coverage(Statement, 0, S).of(*Path)
          : std::nullopt;
  const std::optional<int64_t> From = Rows ? S.Known.constant(*Rows->From)
                                           : std::nullopt,
                               Below = Rows ? S.Known.constant(*Rows->Below)
                                            : std::nullopt,
                               Stride = sizeOf(Path->Steps[0].Type, S.Ctx);
  if (!Rows || !From || !Below || !Stride)
    return std::nullopt;
  return std::pair(*From * *Stride, (*Below + Rows->IsInclusive) * *Stride);
}

/// Whether \p M makes the first writes of a variable that still holds zeros.
static bool startsFromZero(const Mirror &M, const Survey &S) {
  const VarDecl &Var = *M.Uses[0]->Var;
  const Expr *Init = Var.getAnyInitializer();
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Init);
  return M.Uploads && S.Device.isAtStart(*M.First) && !isInLoop(*M.First) &&
         (!Init || (Made && Made->getNumArgs() == 0 &&
                    Made->getConstructor()->isTrivial())) &&
         isDefinedHere(Var) && !isLinkedAcrossFiles(Var) &&
         llvm::none_of(S.Known.usesOf(Var),
                       [&](const Use *U) {
                         return U->Ref->In == M.First->In &&
                                U->Ref->First < M.First->First;
                       }) &&
         llvm::none_of(M.Uses,
                       [](const Use *U) { return U->Ends.has(Sink::Update); });
}

bool needsDownload(const Mirror &M, const Survey &S) {
  if (startsFromZero(M, S))
    return false;
  const Node &Object = *M.Objects[0];
  const int64_t Size = sizeOf(Object.type(), S.Ctx).value_or(0);
  if (M.Uses.size() == 1 && isResultSlot(*M.Uses[0]) &&
      &Object == &widestPart(*M.Uses[0]->Ref) && M.Returns.empty())
    return !surelyRuns(Object, *M.First);
  const std::optional<AccessPath> Whole =
      objectPath(Object, S.Known, Aliases::Stop);
  const std::optional<int64_t> Base = Whole ? Whole->offset() : std::nullopt;
  constexpr int64_t LargestTracked = int64_t{1} << 26;
  if (!Base || !M.Uploads || !M.Returns.empty() || Size > LargestTracked)
    return true;
  llvm::BitVector Unset(Size);
  setData(Unset, Object.type(), 0, S);
  auto Within = [&](int64_t Byte) {
    return std::clamp<int64_t>(Byte - *Base, 0, Size);
  };
  for (ArrayRef<const Use *> Rest = M.Uses; !Rest.empty();) {
    const Node *Statement = Rest[0]->Ref;
    while (Statement != M.First && Statement->Parent != M.First->Parent)
      Statement = Statement->Parent;
    // All reads of a statement may come before its stores.
    SmallVector<std::pair<int64_t, int64_t>, 1> Stored;
    for (; !Rest.empty() && Statement->contains(*Rest[0]->Ref);
         Rest = Rest.drop_front()) {
      const Node &Part = widestPart(*Rest[0]->Ref);
      const std::optional<AccessPath> Path =
          accessTo(Part).Kind != Access::Borrow &&
                  !Part.expr()->refersToBitField()
              ? objectPath(Part, S.Known, Aliases::Stop)
              : std::nullopt;
      const std::optional<int64_t> Offset =
          Path ? Path->offset() : std::nullopt;
      if (const auto Bytes = overwritten(*Rest[0], *Statement, S))
        Stored.push_back(*Bytes);
      else if (accessTo(Part).Kind != Access::Store &&
               (Offset
                    ? Unset.find_first_in(
                          Within(*Offset),
                          Within(*Offset +
                                 sizeOf(Part.type(), S.Ctx).value_or(0))) >= 0
                    : Unset.any()))
        return true;
    }
    for (const auto &[From, To] : Stored)
      Unset.reset(Within(From), std::max(Within(From), Within(To)));
  }
  return Unset.any();
}

} // namespace cusym
