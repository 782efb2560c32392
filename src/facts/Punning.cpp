#include "cusym/facts/Punning.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

static bool reinterprets(const Node &N) {
  if (const std::optional<Call> C = Call::at(N))
    return C->has(Trait::Reinterprets) || C->has(Trait::CopiesBytes);
  // A shift by half its width packs two numbers into one, or takes them apart.
  if (const auto *Op = N.as<BinaryOperator>();
      Op && Op->isShiftOp() && N.type()->isIntegerType())
    return 2 * literalIndex(*N.Children[1]) ==
           N.In->Owner->getASTContext().getIntWidth(N.type());
  const auto *Member = N.as<MemberExpr>();
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  return N.is<BuiltinBitCastExpr, AsmStmt>() ||
         (Field && Field->getParent()->isUnion()) ||
         (N.is<ExplicitCastExpr>() && !N.type()->isVoidPointerType() &&
          (N.isCast(CK_BitCast) || N.isCast(CK_LValueBitCast)));
}

/// Whether \p N makes a new number, whose bits are not its operand's.
static bool computes(const Node &N) {
  return N.isCast(CK_IntegralToFloating) || N.isCast(CK_FloatingToIntegral) ||
         N.isCast(CK_FloatingCast);
}

namespace {

/// Each function says whether it meets a node that is sought.
class Slice {
public:
  using Test = llvm::function_ref<bool(const Node &)>;

  Slice(Test IsSought, const Facts &F) : IsSought(IsSought), F(F) {}

  bool fromVariable(const VarDecl &Var) {
    return Var.getType()->isUnionType() ||
           llvm::any_of(F.index().references(&Var),
                        [&](const Node *Ref) { return forwards(*Ref); });
  }

  /// Follows the value or the address \p N to where it is used.
  bool forwards(const Node &N) {
    if (!Ahead.insert(&N).second)
      return false;
    if (const auto *Var = dyn_cast_or_null<VarDecl>(N.Initialises))
      return fromVariable(*Var);
    const Node *P = N.Parent;
    if (!P || computes(*P) ||
        (P->is<ArraySubscriptExpr>() && N.type()->isIntegerType()))
      return false;
    if (IsSought(*P))
      return true;
    if (P->is<ReturnStmt>())
      return llvm::any_of(N.In->callers(),
                          [&](const Call &C) { return forwards(*C.At); });
    if (const auto *Op = P->as<BinaryOperator>(); Op && Op->isAssignmentOp()) {
      if (&N == P->Children[0])
        return backwards(*P->Children[1]);
      const std::optional<AccessPath> Target =
          objectPath(*P->Children[0], F, Aliases::Stop);
      return P->Children[0]->any(IsSought) ||
             (Target && Target->Var->hasLocalStorage() &&
              fromVariable(*Target->Var));
    }
    if (const std::optional<Call> C = Call::taking(N); C && C->Callee) {
      const auto Index = static_cast<unsigned>(C->indexOf(N));
      if (const Body *Callee = F.index().bodyOf(C->Callee))
        return Index < C->Callee->getNumParams() &&
               fromVariable(*Callee->function()->getParamDecl(Index));
      // Such as an atomic function, which stores one argument through another.
      if (!C->api() && N.type()->isPointerType() &&
          llvm::any_of(C->Args, [&](const Node *A) { return backwards(*A); }))
        return true;
    }
    return P->is<Expr>() && !isStatus(P->type()) && forwards(*P);
  }

private:
  /// Follows the value \p N back to where it is made.
  bool backwards(const Node &N) {
    if (computes(N) || !Behind.insert(&N).second)
      return false;
    if (IsSought(N))
      return true;
    if (const VarDecl *Var = N.variable(); Var && Var->hasLocalStorage()) {
      const auto *Parameter = dyn_cast<ParmVarDecl>(Var);
      return llvm::any_of(F.stores().to(Var),
                          [&](const Store &S) {
                            return backwards(S.Value ? *S.Value : *S.At);
                          }) ||
             (Parameter && llvm::any_of(N.In->callers(), [&](const Call &C) {
                const Node *Argument =
                    C.arg(static_cast<int>(Parameter->getFunctionScopeIndex()));
                return Argument && backwards(*Argument);
              }));
    }
    const std::optional<Call> C = Call::at(N);
    const Body *Callee = C ? F.index().bodyOf(C->Callee) : nullptr;
    return (Callee && Callee->any([&](const Node &Part) {
             return Part.is<ReturnStmt>() && backwards(Part);
           })) ||
           llvm::any_of(N.Children,
                        [&](const Node *Child) { return backwards(*Child); });
  }

  Test IsSought;
  const Facts &F;
  llvm::DenseSet<const Node *> Ahead, Behind;
};

} // namespace

bool isReinterpreted(const VarDecl &Var, const Facts &F) {
  return Slice(reinterprets, F).fromVariable(Var);
}

bool isRetypedThroughAddress(const VarDecl &Var, const Facts &F) {
  const ASTContext &Ctx = F.context();
  auto PointsToOther = [&](const Node &N) {
    if (!N.is<Expr>() || !N.type()->isPointerType())
      return false;
    const QualType Target = Ctx.getBaseElementType(N.type()->getPointeeType());
    return !Target->isVoidType() && !Target->isCharType() &&
           !Target->isPointerType() &&
           !Ctx.hasSameUnqualifiedType(Target,
                                       Ctx.getBaseElementType(Var.getType()));
  };
  const bool IsNamedOnDevice =
      llvm::any_of(F.index().references(&Var), [](const Node *Ref) {
        return Ref->In->Declared != Side::Host;
      });
  for (const SymbolCall *SC : F.callsOf(Var))
    for (const Sink &End : SC->Address.Sinks) {
      if (End.Kind != Sink::Device && End.Kind != Sink::AnyMemory &&
          !End.isUnknown())
        continue;
      // Where the pointer's type is out of sight, only a name shows the type.
      if (End.Far || !End.At->type()->isPointerType()
              ? !IsNamedOnDevice
              : PointsToOther(*End.At) || PointsToOther(End.At->core()) ||
                    (End.At->type()->isVoidPointerType() &&
                     Slice(PointsToOther, F).forwards(*End.At)))
        return true;
    }
  return false;
}

/// Whether \p N divides by \p Factor, or with \p Op as BO_Mul multiplies by it.
static bool scales(const Node &N, BinaryOperatorKind Op, int64_t Factor,
                   const Facts &F) {
  const auto *Own = N.as<BinaryOperator>();
  if (Own && Own->getOpcode() == (Op == BO_Mul ? BO_Shl : BO_Shr))
    return F.constant(*N.Children[1]) ==
           static_cast<int64_t>(llvm::Log2_64(Factor));
  return Own && Own->getOpcode() == Op &&
         (F.constant(*N.Children[1]) == Factor ||
          (Op == BO_Mul && F.constant(*N.Children[0]) == Factor));
}

bool isReadInParts(const VarDecl &Var, const Facts &F) {
  const ASTContext &Ctx = F.context();
  const QualType Element = Ctx.getBaseElementType(Var.getType());
  auto Splits = [&](const Node &N) {
    if (const std::optional<Call> C = Call::at(N))
      return C->has(Trait::CopiesBytes);
    if (const auto *Op = N.as<BinaryOperator>(); Op && Op->isShiftOp()) {
      const std::optional<int64_t> Bits = F.constant(*N.Children[1]);
      return Element->isUnsignedIntegerType() &&
             (Bits ? *Bits % 8 == 0
                   : scales(definingValue(*N.Children[1], F), BO_Mul, 8, F));
    }
    // A number of bytes gives both an index and a number of bits.
    if (const auto *Subscript = N.as<ArraySubscriptExpr>())
      return Element->isIntegerType() &&
             scales(definingValue(*N.child(Subscript->getIdx()), F), BO_Div,
                    sizeOf(Element, Ctx).value_or(1), F) &&
             N.In->any(
                 [&](const Node &Part) { return scales(Part, BO_Mul, 8, F); });
    if (!N.is<ExplicitCastExpr>() || !N.isCast(CK_BitCast) ||
        !N.type()->isPointerType())
      return false;
    const QualType Target = N.type()->getPointeeType();
    return !Target->isVoidType() &&
           (sizeOf(Target, Ctx) < sizeOf(Element, Ctx) ||
            (Target->isRecordType() && !Target->isIncompleteType() &&
             Ctx.getTypeAlign(Target) < Ctx.getTypeAlign(Element)));
  };
  Slice Search(Splits, F);
  return llvm::any_of(F.index().references(&Var), [&](const Node *Ref) {
    return Ref->In->Declared != Side::Host && Search.forwards(*Ref);
  });
}

} // namespace cusym
