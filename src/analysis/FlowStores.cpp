#include "analysis/Tracer.h"
#include "cusym/AccessPath.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym {

void Tracer::initialise(State S) {
  if (const auto *Field = dyn_cast<FieldDecl>(S.At->Initialises)) {
    const FunctionDecl *Constructor = S.At->In->function();
    S = S.with(prepend(Route::Deref,
                       prepend(Route::Member, S.R, Route::AnyIndex, Field)));
    assign(S, *Constructor, Index.thisIn(Constructor));
    return leave(S, Constructor);
  }
  assign(S, *S.At->Initialises, Index.references(S.At->Initialises));
}

/// Whether the runtime gives the device what \p Field leads to by \p R: a
/// texture's resource, or the parameters of a graph node.
static bool isForDevice(const FieldDecl &Field, const Route *R) {
  if (!R || !isLibrary(Field))
    return false;
  if (Field.getName() == "kernelParams")
    return R->Rest && isPlainPointer(R->Rest->Rest);
  return isPlainPointer(R) &&
         (Field.getName() == "devPtr" ||
          (Field.getName() == "dst" &&
           Field.getParent()->getName().starts_with("cudaMemsetParams")));
}

static bool isInLookup(const Node *N) {
  while (N && !N->is<CallExpr>())
    N = N->Parent;
  const std::optional<Call> C = N ? Call::at(*N) : std::nullopt;
  return C && C->name() == "cudaGetSymbolAddress";
}

/// Records that the expression at S.At makes \p Target lead to the object.
void Tracer::store(State S, const Node &Target) {
  bool Indirect = false;
  for (const Node *N = &Target.inner();; N = &N->Children[0]->inner()) {
    if (const VarDecl *Var = N->variable()) {
      Indirect |= Var->getType()->isReferenceType();
      assign(S, *Var, Index.references(Var));
      if (Indirect && isa<ParmVarDecl>(Var))
        leave(S, Var);
      else if (Indirect)
        Result.Escapes = true;
      return;
    }
    if (N->is<CXXThisExpr>() && N->In->outermost().function()) {
      const FunctionDecl *Method = N->In->outermost().function();
      assign(S, *Method, Index.thisIn(Method));
      return leave(S, Method);
    }
    const auto *Member = N->as<MemberExpr>();
    const auto *Op = N->as<UnaryOperator>();
    const auto *Subscript = N->as<ArraySubscriptExpr>();
    if (Member && isa<FieldDecl>(Member->getMemberDecl())) {
      if (isForDevice(*cast<FieldDecl>(Member->getMemberDecl()), S.R) &&
          llvm::none_of(Index.references(Member->getMemberDecl()), isInLookup))
        return end(S, Fate::Device);
      S.R = prepend(Route::Member, S.R, Route::AnyIndex,
                    cast<FieldDecl>(Member->getMemberDecl()));
      if (Member->isArrow())
        S.R = prepend(Route::Deref, S.R);
    } else if (Subscript && Subscript->getBase() == Subscript->getLHS()) {
      S.R = prepend(
          Route::Deref, S.R,
          constantValue(*N->Children[1], Index).value_or(Route::AnyIndex));
    } else if (Op && Op->getOpcode() == UO_Deref) {
      S.R = prepend(Route::Deref, S.R);
    } else if (Op && Op->getOpcode() == UO_AddrOf &&
               startsWith(S.R, Route::Deref)) {
      S.R = S.R->Rest;
    } else if (N->isCast(CK_ArrayToPointerDecay) &&
               startsWith(S.R, Route::Deref)) {
      S.R = prepend(Route::Element, S.R->Rest, S.R->Index);
    } else if (N->is<CastExpr>()) {
      Indirect |= N->isCast(CK_LValueToRValue);
    } else {
      return end(S, Fate::Unknown);
    }
  }
}

/// The assignment or call that may replace the address which \p Reference leads
/// to by \p R, if this reference is for that.
const Node *Tracer::overwrite(const Node &Reference, const Route *R) const {
  const Node *N = &Reference;
  for (; R && N->Parent; N = N->Parent) {
    const Node &P = *N->Parent;
    const auto *Op = P.as<UnaryOperator>();
    if (const auto *Member = P.as<MemberExpr>()) {
      if (Member->isArrow())
        R = R->Rest;
      if (!R || R->Field != Member->getMemberDecl())
        return nullptr;
      R = R->Rest;
    } else if (const auto *Subscript = P.as<ArraySubscriptExpr>()) {
      if (constantValue(*P.child(Subscript->getIdx()), Index)
              .value_or(R->Index) != R->Index)
        return nullptr;
      R = R->Rest;
    } else if (Op && Op->getOpcode() == UO_Deref) {
      R = R->Rest;
    } else if (!P.isWrapper() && !P.is<CastExpr>()) {
      break;
    }
  }
  if (!R || !N->Parent || !N->expr()->isGLValue() ||
      N->type().isConstQualified())
    return nullptr;
  const Node *P = N->Parent;
  if (const auto *Op = P->as<BinaryOperator>())
    return Op->getOpcode() == BO_Assign && N == P->Children[0] ? P : nullptr;
  if (const auto *Op = P->as<CXXOperatorCallExpr>();
      Op && Op->getOperator() == OO_Equal)
    return Op->getArg(0) == N->S ? P : nullptr;
  if (const auto *Op = P->as<UnaryOperator>();
      Op && Op->getOpcode() == UO_AddrOf) {
    while (P->Parent && (P->Parent->isWrapper() || P->Parent->is<CastExpr>()))
      P = P->Parent;
    if (P->type()->isPointerType() &&
        P->type()->getPointeeType().isConstQualified())
      return nullptr;
    return P->parentAs<CallExpr>() ? P->Parent : P;
  }
  return isPlainPointer(R) && P->is<CallExpr, CXXConstructExpr, DeclStmt>()
             ? P
             : nullptr;
}

static bool assignsNull(const Node &Assignment) {
  return Assignment.is<BinaryOperator>() &&
         Assignment.Children[1]
             ->expr()
             ->IgnoreParenCasts()
             ->isNullPointerConstant(Assignment.In->Owner->getASTContext(),
                                     Expr::NPC_ValueDependentIsNotNull);
}

bool Tracer::isReassigned(const FieldDecl &Field) const {
  const Route Pointer{Route::Deref, nullptr, Route::AnyIndex, nullptr};
  return !Field.getType()->isReferenceType() &&
         llvm::any_of(Index.references(&Field), [&](const Node *Reference) {
           const Node *Store = overwrite(*Reference, &Pointer);
           return Store && !assignsNull(*Store) && !Definitions.contains(Store);
         });
}

/// Whether \p A and \p B are in different arms of one `if` or `switch`.
static bool areExclusive(const Node &A, const Node &B) {
  const Node *Arm = &A;
  while (Arm->Parent && !Arm->Parent->contains(B))
    Arm = Arm->Parent;
  if (Arm->Parent && Arm->Parent->parentAs<SwitchStmt>())
    return llvm::any_of(Arm->Parent->Children, [&](const Node *Between) {
      return Between->is<SwitchCase>() && Between->First > A.First &&
             Between->First <= B.First;
    });
  return Arm->parentAs<IfStmt>() && Arm->isBranch() && !Arm->contains(B);
}

/// Follows the value that \p Holder gets at S.At to those of its \p References
/// that it surely reaches. Where order is in doubt the flow stops: a missed
/// fault costs less than a false alarm.
void Tracer::assign(State S, const Decl &Holder,
                    ArrayRef<const Node *> References) {
  const auto *Var = dyn_cast<VarDecl>(&Holder);
  const bool IsGlobal = Var && Var->hasGlobalStorage();
  if (IsGlobal) {
    Result.Escapes = Result.Kept = true;
    if (Var->hasAttr<CUDADeviceAttr>() && !Var->getType().isConstQualified())
      return end(S, Fate::Unknown);
  }
  const Node &Definition = *S.At;
  Definitions.insert(&Definition);
  const bool AtEntry =
      S.In && &Definition == S.In->Callee->Roots.front() &&
      !(isa<FunctionDecl>(Holder) && Definition.Initialises && S.R &&
        S.R->Rest && S.R->Rest->Field == Definition.Initialises);
  const unsigned From = AtEntry ? 0 : Definition.Last;
  unsigned Until = std::numeric_limits<unsigned>::max();
  bool HasOthers = false;
  for (const Node *Reference : References) {
    const Node *Store = overwrite(*Reference, S.R);
    if (!Store || Store == &Definition)
      continue;
    HasOthers |= !assignsNull(*Store);
    if (Store->In == Definition.In && Store->Last > From)
      Until = std::min(Until, Store->Last);
    else if (Store->In != Definition.In && !IsGlobal && !assignsNull(*Store))
      return end(S, Fate::Unknown);
  }
  const bool IsInitialiser = AtEntry || Definition.Initialises;
  bool Lost = false;
  for (const Node *Reference : References) {
    State Next = S.at(*Reference);
    if (Reference->In != Definition.In) {
      if (HasOthers) {
        Lost = true;
        continue;
      }
      if (IsGlobal)
        Next.In = nullptr;
    } else if (Reference->First <= From || Reference->First > Until ||
               (!IsInitialiser && areExclusive(Definition, *Reference))) {
      // A loop may still carry the value here.
      Lost |= !Definition.contains(*Reference);
      continue;
    }
    const Node *Common = &Definition;
    while (Common && !Common->contains(*Reference))
      Common = Common->Parent;
    reach(Next.atLeast(Definition.isConditional(Common) ? Joined : Sure));
  }
  if (Lost)
    end(S, Fate::Unknown);
}

} // namespace cusym
