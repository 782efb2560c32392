#include "cusym/facts/Stores.h"
#include "cusym/ast/Access.h"
#include "clang/AST/ASTContext.h"
#include <set>

using namespace clang;

namespace cusym {

bool Store::isNull() const {
  return Value &&
         (Value->type()->isScalarType()
              ? Value->isNull() || Value->is<ImplicitValueInitExpr>() ||
                    (Value->is<InitListExpr>() &&
                     llvm::all_of(Value->Children,
                                  [](auto *N) { return N->isNull(); }))
              : !Value->any([](const Node &N) {
                  return N.is<DeclRefExpr, CallExpr, CXXNewExpr>();
                }));
}

/// Whether \p N is part of a function that has no way round it.
static bool alwaysRuns(const Node &N) {
  for (const Node *Up = &N; Up; Up = Up->Parent)
    if (Up->isBranch() || Up->isRepeated() || Up->is<CXXTryStmt>())
      return false;
  // Only short functions are looked through, since each store asks.
  constexpr unsigned Longest = 400;
  const Node &Block = *N.In->Roots.back();
  return !N.In->Creator && !N.In->HasLabels &&
         Block.Last - Block.First <= Longest &&
         !Block.any([&](const Node &Part) {
           return Part.is<ReturnStmt>() && Part.Last != Block.Last;
         });
}

/// Climbs from each reference to a holder, and notes what is done to it.
class Stores::Collector {
public:
  explicit Collector(const Stores &Known) : Known(Known) {}

  /// What an expression stands for.
  struct Handle {
    Route Path;
    /// Whether it points to that memory, rather than designates it.
    bool IsPointer = false;
    /// Whether it cannot stand for any other memory.
    bool IsSure = true;
    /// Whether a cast has made its parts other than those of the memory.
    bool IsRetyped = false;

    void select(Selector Step) {
      IsSure &= !IsRetyped;
      if (!IsRetyped)
        Path.push_back(Step);
    }
    void move(int64_t By) {
      if (Path.empty() || Path.back().Kind == Selector::Member || By == 0)
        return;
      int64_t &Index = Path.back().Index;
      Index = Index == 0 && By > 0 && !IsRetyped ? By : Selector::AnyIndex;
    }
  };

  void climb(const Node *N, Handle H) {
    while (N && H.Path.size() <= LongestRoute)
      N = step(*N, H);
  }

  std::vector<Store> Found;

private:
  /// Routes through recursive structures would grow without end.
  static constexpr size_t LongestRoute = 8;

  void add(Store::KindTy Kind, const Node &At, const Handle &H,
           const Node *Value = nullptr) {
    if (Kind == Store::Assigns && !H.IsSure)
      Kind = Store::MayAssign;
    if (H.Path.size() <= LongestRoute &&
        Seen.insert({Kind, &At, H.Path}).second)
      Found.push_back({Kind, &At, H.Path, H.IsRetyped ? nullptr : Value});
  }

  static bool isConst(const Node &N, const Handle &H) {
    const QualType Type = H.IsPointer && N.type()->isPointerType()
                              ? N.type()->getPointeeType()
                              : N.type();
    return N.In->Owner->getASTContext()
        .getBaseElementType(Type)
        .isConstQualified();
  }

  const Node *escape(const Node &N, const Handle &H) {
    if (!isConst(N, H))
      add(Store::Escapes, N, H);
    return nullptr;
  }

  /// Gives the next node that stands for the memory, if there is one.
  const Node *step(const Node &N, Handle &H) {
    if (N.Initialises)
      return bind(N, H);
    const Node *P = N.Parent;
    if (!P || N.isDiscarded() || P->is<LambdaExpr>())
      return nullptr;
    if (P->isWrapper())
      return P;
    if (const Access A = H.IsPointer ? Access() : accessAt(N); A.Operation)
      return access(N, A, H);
    if (const std::optional<Call> C = Call::taking(N))
      return pass(N, *C, H);
    const auto *Member = P->as<MemberExpr>();
    const auto *Subscript = P->as<ArraySubscriptExpr>();
    const auto *Op = P->as<BinaryOperator>();
    if (Member && isa<FieldDecl>(Member->getMemberDecl())) {
      H.select(Selector::member(cast<FieldDecl>(Member->getMemberDecl())));
    } else if (P->isCast(CK_ArrayToPointerDecay)) {
      H.select({Selector::Element, 0});
    } else if (Subscript) {
      H.move(literalIndex(*P->child(Subscript->getIdx())));
    } else if (Op && Op->isAdditiveOp() && P->type()->isPointerType()) {
      H.move(Selector::AnyIndex);
    } else if (P->isCast(CK_BitCast) || P->isCast(CK_LValueBitCast)) {
      H.IsRetyped = true;
    } else if (P->is<ConditionalOperator>() || (Op && Op->isCommaOp())) {
      H.IsSure = false;
    } else if (P->is<ReturnStmt>()) {
      add(Store::Returns, *P, H);
      return nullptr;
    } else if (Member || P->isCast(CK_PointerToBoolean) ||
               P->is<ArrayInitLoopExpr>() ||
               (Op && (Op->isComparisonOp() || Op->isAdditiveOp()))) {
      return nullptr;
    } else if (!P->operandOf(UO_Deref) && !P->operandOf(UO_AddrOf) &&
               (!P->is<CastExpr>() || P->isCast(CK_PointerToIntegral))) {
      return escape(N, H);
    }
    H.IsPointer = P->expr()->isPRValue();
    return P;
  }

  const Node *access(const Node &N, const Access &A, Handle &H) {
    if (A.stores()) {
      add(A.Kind == Access::Store ? Store::Assigns : Store::Updates,
          *A.Operation, H,
          A.Kind == Access::Update || N.expr()->refersToBitField() ? nullptr
                                                                   : A.Value);
      // The result is the same object, as in "(a = b) = c" and "*p++ = c".
      if (A.Operation->expr()->isGLValue())
        return A.Operation;
    }
    if (!N.type()->isPointerType())
      return nullptr;
    H.select({Selector::Deref, A.stores() ? Selector::AnyIndex : 0});
    H.IsPointer = true;
    return A.Operation;
  }

  /// Adds what is stored through \p Other, which is given the handle \p H.
  /// \p Site is the call, if Other is a parameter.
  void addThrough(const Decl *Other, bool IsPointer, const Handle &H,
                  const Node *Site) {
    const Summary &Theirs = Known.summary(Other);
    for (const Store &S : Theirs.All) {
      if (S.Kind == Store::Initialises ||
          (IsPointer && !S.Target.startsWith(Selector::Deref)))
        continue;
      Handle Mine = H;
      if (IsPointer) {
        Mine.move(Theirs.IsMoved ? Selector::AnyIndex : S.Target[0].Index);
        Mine.IsSure &= !Theirs.IsReassigned;
      }
      for (const Selector &Step : S.Target.rest(IsPointer))
        Mine.select(Step);
      if (!Site) {
        add(S.Kind, *S.At, Mine, S.Value);
      } else if (S.Kind != Store::Returns) {
        Mine.IsSure &= S.Kind == Store::Assigns && alwaysRuns(*S.At);
        add(S.Kind, *Site, Mine);
      } else if (Seen.insert({S.Kind, Site, Mine.Path}).second) {
        Mine.IsPointer = Site->expr()->isPRValue();
        Mine.IsSure = false;
        climb(Site, Mine);
      }
    }
  }

  /// Whether \p Type, when given \p H, is a pointer or a reference to the
  /// memory itself.
  static bool refersTo(QualType Type, const Handle &H) {
    return Type->isReferenceType() != H.IsPointer;
  }

  const Node *bind(const Node &N, const Handle &H) {
    const auto *Var = dyn_cast<VarDecl>(N.Initialises);
    const QualType Type = N.Initialises->getType();
    if (!H.IsPointer && !Type->isReferenceType())
      return nullptr;
    if (!Var || !Var->hasLocalStorage() || !refersTo(Type, H) ||
        Known.Depth > DeepestCall)
      return escape(N, H);
    addThrough(Var, H.IsPointer, H, nullptr);
    return nullptr;
  }

  const Node *pass(const Node &N, const Call &C, Handle &H) {
    if (C.At->is<CUDAKernelCallExpr>())
      return nullptr;
    if (C.Callee && isLibrary(*C.Callee))
      return passToLibrary(N, C, H);
    const Body *Callee = Known.Index.calleeOf(C);
    const int Position = C.indexOf(N);
    if (!Callee || Known.Depth > DeepestCall ||
        Position >= static_cast<int>(C.Callee->getNumParams()))
      return passToUnknown(N, C, H);
    if (Position < 0) {
      if (!Callee->Creator)
        addThrough(Callee->Owner->getCanonicalDecl(), true, H, C.At);
      return nullptr;
    }
    const ParmVarDecl *Parameter = Callee->function()->getParamDecl(Position);
    if (!H.IsPointer && !Parameter->getType()->isReferenceType())
      return nullptr;
    addThrough(Parameter, H.IsPointer, H, C.At);
    return nullptr;
  }

  const Node *passToUnknown(const Node &N, const Call &C, const Handle &H) {
    if (!isConst(N, H))
      add(Store::MayAssign, *C.At, H);
    const Library In = C.Callee ? libraryOf(*C.Callee) : Library::Unlisted;
    const bool LetsGo =
        In == Library::C || In == Library::Cuda || In == Library::Gpu ||
        isAlgorithm(C.Callee) || C.has(Trait::Exchanges) ||
        C.isOperator(OO_GreaterGreater) ||
        (In == Library::Standard && &N == C.Object && C.At->isDiscarded());
    return LetsGo ? nullptr : escape(N, H);
  }

  const Node *passToLibrary(const Node &N, const Call &C, Handle &H) {
    if (const RuntimeFunction *Api = C.api()) {
      const Role Plays = C.roleOf(N);
      if (Plays == Role::Result || Plays == Role::Destination)
        add(Plays == Role::Result ? Store::Assigns : Store::MayAssign, *C.At,
            H);
      // A copy or a kernel may then change the memory at any time.
      if ((Plays == Role::Destination && Api->When != Timing::Immediate) ||
          Api->Does == Operation::Register)
        add(Store::Escapes, *C.At, H);
      return Plays == Role::Other ? passToUnknown(N, C, H) : nullptr;
    }
    if (C.isIdentity() || (H.IsPointer && C.isTrivialCopy() && !C.Object))
      return C.At;
    if (C.isSwap() && !H.IsPointer) {
      add(Store::Assigns, *C.At, H);
      return nullptr;
    }
    if (C.has(Trait::Measures) || C.has(Trait::Prints))
      return &N == C.arg(0) && H.IsPointer ? passToUnknown(N, C, H) : nullptr;
    if (&N == C.Object && hasTrait(N.type(), Trait::Iterator)) {
      if (!C.isOperator(OO_Star) && !C.isOperator(OO_Arrow)) {
        add(Store::Updates, *C.At, H);
        return nullptr;
      }
      H.select({Selector::Deref});
    } else if (const bool IsOwn = &N == C.Object && C.isOnSequence();
               IsOwn && (C.isOperator(OO_Subscript) || C.has(Trait::Selects) ||
                         C.has(Trait::Views))) {
      H.select({Selector::Element,
                C.arg(0) ? literalIndex(*C.arg(0)) : Selector::AnyIndex});
    } else if (IsOwn && C.has(Trait::Appends)) {
      add(Store::Appends, *C.At, H);
      return nullptr;
    } else {
      return passToUnknown(N, C, H);
    }
    H.IsPointer = C.At->expr()->isPRValue();
    return C.At;
  }

  static constexpr unsigned DeepestCall = 32;

  const Stores &Known;
  std::set<std::tuple<Store::KindTy, const Node *, Route>> Seen;
};

ArrayRef<const Node *> Stores::references(const Decl *Holder) const {
  const auto *Method = dyn_cast<FunctionDecl>(Holder);
  return Method ? Index.thisIn(Method) : Index.references(Holder);
}

const Stores::Summary &Stores::summary(const Decl *Holder) const {
  const auto [Entry, IsNew] = Summaries.try_emplace(Holder->getCanonicalDecl());
  Summary &Result = Entry->second;
  // In a recursion it is still empty, and the outer call finds the stores.
  if (!IsNew)
    return Result;
  Collector Own(*this);
  const auto *Var = dyn_cast<VarDecl>(Holder);
  const Route This{{Selector::Deref, 0}};
  if (const VarDecl *Definition =
          Var ? Var->getInitializingDeclaration() : nullptr)
    if (const Node *Init = Index.initialiser(Definition))
      Own.Found.push_back({Store::Initialises, Init, {}, Init});
  if (const Body *Method = Index.bodyOf(dyn_cast<FunctionDecl>(Holder)))
    for (const Node *Root : Method->Roots)
      if (const auto *Field = dyn_cast_or_null<FieldDecl>(Root->Initialises))
        Own.Found.push_back(
            {Store::Assigns, Root, This + Route{Selector::member(Field)},
             Field->isBitField() || Field->getType()->isReferenceType()
                 ? nullptr
                 : Root});
  ++Depth;
  for (const Node *Ref : references(Holder))
    Own.climb(Ref, {Var ? Route() : This, !Var});
  --Depth;
  Result.All = std::move(Own.Found);
  for (const Store &S : Result.All) {
    if (S.Kind == Store::Initialises)
      continue;
    Result.IsReadOnly = false;
    Result.KeepsShape &= !S.Target.empty();
    if (!S.Target.followsPointer())
      (S.Kind == Store::Updates ? Result.IsMoved : Result.IsReassigned) = true;
  }
  return Result;
}

ArrayRef<Store> Stores::to(const Decl *Holder) const {
  return summary(Holder).All;
}

bool Stores::isUnchanged(const VarDecl &Var) const {
  return Var.getType().isConstQualified() ||
         (Var.hasLocalStorage() && !Var.getType()->isReferenceType() &&
          !summary(&Var).IsMoved && !summary(&Var).IsReassigned);
}

bool Stores::isReadOnly(const Decl *Holder) const {
  return summary(Holder).IsReadOnly;
}

bool Stores::keepsShape(const VarDecl &Var) const {
  return summary(&Var).KeepsShape;
}

bool Stores::isAlias(const VarDecl &Var) const {
  return Var.hasLocalStorage() && Index.initialiser(&Var) &&
         (Var.getType()->isReferenceType() || !summary(&Var).IsReassigned);
}

ArrayRef<const Node *> Stores::indirect(const FieldDecl &Field) const {
  const auto [Entry, IsNew] = Indirect.try_emplace(&Field);
  if (IsNew)
    for (const Node *Ref : Index.references(&Field)) {
      const Access A = accessTo(*Ref);
      const std::optional<Cell> Where = cellOf(*Ref);
      if (Ref->In->OnHost && A.mayChange() && (!Where || Where->isIndirect()) &&
          !isa<CXXConstructorDecl>(Ref->In->Owner))
        Entry->second.push_back(Ref);
    }
  return Entry->second;
}

} // namespace cusym
