// Finds the functions that a call runs without naming them.
#include "cusym/ast/Access.h"
#include "cusym/ast/CodeIndex.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

/// Walks backwards from a value to the functions that it may stand for. Order
/// and subscripts are ignored, so a table leads to each of its entries.
class CodeIndex::FunctionFinder {
public:
  FunctionFinder(const CodeIndex &Index, const Node &Value) : Index(Index) {
    Budget Steps = Budget::forQuestion(Index.unfollowed());
    Open.insert(&Value);
    for (size_t Done = 0; Done < Open.size() && Steps.spend(Value); ++Done)
      step(Open[Done]->core());
  }

  llvm::SmallSetVector<const FunctionDecl *, 2> Found;

private:
  void step(const Node &N) {
    // An address that device code takes is that of the device's version.
    if (N.In->Declared != Side::Host || !N.is<Expr>() ||
        N.type()->isArithmeticType())
      return;
    if (const auto Named = callTargets(N); !Named.empty())
      return Found.insert(Named.begin(), Named.end());
    if (const auto *Member = N.as<MemberExpr>();
        Member && !isLibrary(*Member->getMemberDecl()))
      addStores(*Member->getMemberDecl());
    else if (const VarDecl *Var = N.variable())
      addVariable(*Var);
    else if (const Body *Callee = calleeAt(N))
      addResults(*Callee);
    else if (const std::optional<Call> C = Call::at(N))
      addOperands(*C);
    else
      Open.insert(N.Children.begin(), N.Children.end());
  }

  const Body *calleeAt(const Node &N) const {
    const auto *E = N.as<CallExpr>();
    const Body *Callee = E ? Index.bodyOf(E->getDirectCallee()) : nullptr;
    return Callee && !Callee->Owner->isImplicit() ? Callee : nullptr;
  }

  /// A library's holder, or a lambda's conversion, hands on what it is given.
  void addOperands(const Call &C) {
    if (!C.Callee || !(isLibrary(*C.Callee) || C.Callee->isImplicit()))
      return;
    if (C.Object)
      Open.insert(C.Object);
    else
      Open.insert(C.Args.begin(), C.Args.end());
  }

  void addResults(const Body &Callee) {
    Callee.each([&](const Node &N) {
      if (N.is<ReturnStmt>())
        Open.insert(N.Children.begin(), N.Children.end());
    });
  }

  void addVariable(const VarDecl &Var) {
    if (const Node *Init = Index.initialiser(Var.getInitializingDeclaration()))
      Open.insert(Init);
    addStores(Var);
    const auto *Parameter = dyn_cast<ParmVarDecl>(&Var);
    const Body *Owner =
        Parameter ? Index.bodyOf(dyn_cast<FunctionDecl>(Var.getDeclContext()))
                  : nullptr;
    for (const Call &C : Owner ? Owner->callers() : SmallVector<Call, 2>())
      if (const Node *Argument =
              C.arg(static_cast<int>(Parameter->getFunctionScopeIndex())))
        Open.insert(Argument);
  }

  /// Adds what is assigned to \p Holder or an element, or put in its container.
  void addStores(const ValueDecl &Holder) {
    if (!Searched.insert(&Holder).second)
      return;
    for (const Node *Value : Index.MemberValues.lookup(&Holder))
      Open.insert(Value);
    for (const Node *Ref : Index.references(&Holder))
      for (const Node *N = &widestPart(*Ref).outer(); N;) {
        const std::optional<Call> C = Call::taking(*N);
        const bool IsOwn = C && C->Object == N && isLibrary(*C->Callee);
        if (const Node *Value = accessTo(*N).Value)
          Open.insert(Value);
        else if (IsOwn && !C->isOperator(OO_Call))
          Open.insert(C->Args.begin(), C->Args.end());
        N = IsOwn && !C->isOperator(OO_Call) && C->At->expr()->isGLValue()
                ? &C->At->outer()
                : nullptr;
      }
  }

  const CodeIndex &Index;
  llvm::SetVector<const Node *> Open;
  llvm::SmallPtrSet<const Decl *, 4> Searched;
};

SmallVector<Call, 2> CodeIndex::targetsOf(const Call &C) const {
  SmallVector<Call, 2> Calls;
  auto Add = [&](const FunctionDecl *Target, const Node *Object) {
    if (const Body *B = bodyOf(Target); B && B->Declared != Side::Device &&
                                        Target->getNumParams() == C.Args.size())
      Calls.push_back({C.At, Target, Object, C.Args});
  };
  if (C.At->is<CUDAKernelCallExpr>())
    return Calls;
  if (C.isDispatched()) {
    for (const CallEdge &E : C.At->In->Outgoing)
      if (E.At == C.At &&
          (E.Kind == CallEdge::Direct || E.Kind == CallEdge::Override))
        Add(E.To->function(), C.Object);
  } else if (!C.Callee || (C.Object && C.isOperator(OO_Call) &&
                           hasTrait(C.Object->type(), Trait::Callable))) {
    const Node &Value = C.Callee ? *C.Object : *C.At->Children[0];
    const FunctionFinder Finder(*this, Value);
    for (const FunctionDecl *Target : Finder.Found)
      Add(Target, nullptr);
  }
  return Calls;
}

SmallVector<Call, 2> CodeIndex::forwardedBy(const Call &C) const {
  if (const CXXConstructorDecl *Constructor =
          C.has(Trait::Emplaces) ? elementConstructor(C) : nullptr)
    return {{C.At, Constructor, nullptr, C.Args}};
  SmallVector<Call, 2> Calls;
  if (!C.has(Trait::Invokes) && !C.startsThread())
    return Calls;
  for (size_t I = 0; I < C.Args.size() && Calls.empty(); ++I) {
    const FunctionFinder Finder(*this, *C.Args[I]);
    for (const FunctionDecl *Target : Finder.Found) {
      // A pointer to a method is followed by its object.
      const size_t Object = I + C.Args[I]->type()->isMemberPointerType();
      const auto *Method = dyn_cast<CXXMethodDecl>(Target);
      if (Object < C.Args.size() && bodyOf(Target) &&
          Target->getNumParams() == C.Args.size() - Object - 1)
        Calls.push_back(
            {C.At,
             Target,
             Method && Method->isInstance() ? C.Args[Object] : nullptr,
             {C.Args.begin() + Object + 1, C.Args.end()}});
    }
  }
  return Calls;
}

/// The class of the values that \p Type leads to or holds first.
static const CXXRecordDecl *valueClass(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()
                                   ->getPointeeOrArrayElementType()
                                   ->getAsCXXRecordDecl();
  const auto *Holder = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  if (Holder && isLibrary(*Holder) && Holder->getTemplateArgs().size() > 0 &&
      Holder->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
    return valueClass(Holder->getTemplateArgs()[0].getAsType());
  return Class;
}

/// Whether the standard library runs \p Operator, the user's, in \p C.
static bool runsOperator(const Call &C, const CXXMethodDecl *Method,
                         const FunctionDecl &Operator) {
  const CXXRecordDecl *Operand =
      Method ? Method->getParent()
             : valueClass(Operator.getParamDecl(0)->getType());
  const OverloadedOperatorKind Kind = Operator.getOverloadedOperator();
  if (const auto *Container = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
          C.Object ? C.Object->type()->getAsCXXRecordDecl()
          : C.At->is<CXXConstructExpr>() ? C.At->type()->getAsCXXRecordDecl()
                                         : nullptr))
    // Its comparison is one of its template arguments.
    return hasTrait(Container, Trait::Orders) && !C.Args.empty() &&
           llvm::any_of(Container->getTemplateArgs().asArray().drop_front(),
                        [&](const TemplateArgument &Each) {
                          const CXXRecordDecl *Order =
                              Each.getAsType()->getAsCXXRecordDecl();
                          return Kind == OO_Call
                                     ? Order == Operand
                                     : Kind == OO_Less && Order &&
                                           Order->isEmpty() &&
                                           hasTrait(Order, Trait::Computes) &&
                                           valueClass(Each.getAsType()) ==
                                               Operand;
                        });
  const NamedDecl *Algorithm = C.Callee;
  if (C.Object)
    Algorithm = C.Object->core().variable();
  return !C.Args.empty() && Kind != OO_Call &&
         hasTrait(Algorithm, Kind == OO_Less         ? Trait::Orders
                             : Kind == OO_EqualEqual ? Trait::Equates
                                                     : Trait::Sums) &&
         valueClass(C.Args[0]->type()) == Operand &&
         llvm::all_of(C.Args, [](const Node *Argument) {
           return callTargets(*Argument).empty();
         });
}

void CodeIndex::linkIndirectCalls() {
  // The host runs its own functions in any case.
  if (llvm::none_of(Bodies, [](const Body &B) {
        return B.Declared == Side::Both && !B.Owner->isImplicit();
      }))
    return;
  std::vector<const Body *> Operators;
  for (const Body &B : Bodies)
    if (B.Declared == Side::Both && B.function() && !B.Creator &&
        B.function()->isUsed() &&
        llvm::is_contained({OO_Less, OO_EqualEqual, OO_Plus, OO_Call},
                           B.function()->getOverloadedOperator()))
      Operators.push_back(&B);
  auto Link = [&](const Node &At, const Body *To) {
    if (!To || To->Declared != Side::Both)
      return;
    writable(*To).Incoming.push_back({CallEdge::Indirect, &At, To});
    writable(*At.In).Outgoing.push_back({CallEdge::Indirect, &At, To});
  };
  for (const Node &N : Nodes) {
    const std::optional<Call> C =
        N.In->Declared == Side::Device ? std::nullopt : Call::at(N);
    if (!C || (C->Callee && libraryOf(*C->Callee) != Library::Standard))
      continue;
    for (const auto &Calls : {targetsOf(*C), forwardedBy(*C)})
      for (const Call &Inner : Calls)
        Link(N, bodyOf(Inner.Callee));
    for (const Body *Operator : Operators)
      if (C->Callee &&
          runsOperator(*C, dyn_cast<CXXMethodDecl>(Operator->Owner),
                       *Operator->function()))
        Link(N, Operator);
  }
}

} // namespace cusym
