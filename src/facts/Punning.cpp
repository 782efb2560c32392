#include "cusym/facts/Punning.h"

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

/// Each function says whether it meets a reinterpretation.
class Slice {
public:
  explicit Slice(const Facts &F) : F(F) {}

  bool fromVariable(const VarDecl &Var) {
    return Var.getType()->isUnionType() ||
           llvm::any_of(F.index().references(&Var),
                        [&](const Node *Ref) { return forwards(*Ref); });
  }

private:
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
    if (reinterprets(*P))
      return true;
    if (P->is<ReturnStmt>())
      return llvm::any_of(N.In->callers(),
                          [&](const Call &C) { return forwards(*C.At); });
    if (const auto *Op = P->as<BinaryOperator>(); Op && Op->isAssignmentOp()) {
      if (&N == P->Children[0])
        return backwards(*P->Children[1]);
      const std::optional<AccessPath> Target =
          objectPath(*P->Children[0], F, Aliases::Stop);
      return P->Children[0]->any(reinterprets) ||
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

  /// Follows the value \p N back to where it is made.
  bool backwards(const Node &N) {
    if (computes(N) || !Behind.insert(&N).second)
      return false;
    if (reinterprets(N))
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

  const Facts &F;
  llvm::DenseSet<const Node *> Ahead, Behind;
};

} // namespace

bool isReinterpreted(const VarDecl &Var, const Facts &F) {
  return Slice(F).fromVariable(Var);
}

} // namespace cusym
