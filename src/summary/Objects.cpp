// Which of the host's objects a function stores to, reads, frees and hands on.
#include "cusym/ast/Access.h"
#include "summary/Builder.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cusym::summary {

uint64_t spellingOf(const Node &N) {
  const ASTContext &Ctx = N.In->Owner->getASTContext();
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  N.core().S->printPretty(OS, nullptr, Ctx.getPrintingPolicy());
  return llvm::xxh3_64bits(Text);
}

static const FieldDecl *usersMemberAt(const Node &N) {
  const auto *Member = N.as<MemberExpr>();
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  return Field && !isLibrary(*Field) ? Field : nullptr;
}

namespace {

/// How an expression leads on from another, as `*p` does from `p`.
struct Link {
  const Node *Base = nullptr;
  int Depth = 0;
  bool IsPart = false;
};

} // namespace

static Link linkOfCall(const Call &C, const Facts &F) {
  if (C.isIdentity())
    return {C.Args[0]};
  if (C.isOnSequence() && (C.isOperator(OO_Subscript) || C.has(Trait::Selects)))
    return {C.Object, 0, !C.arg(0) || F.constant(*C.arg(0)) != 0};
  if (C.isOnSequence() && C.has(Trait::Starts))
    return {C.Object, -1};
  if (C.Object && hasTrait(C.Object->type(), Trait::SmartPointer) &&
      C.Args.empty() && C.Callee && isa<CXXMethodDecl>(C.Callee) &&
      cast<CXXMethodDecl>(C.Callee)->isConst())
    return {C.Object, C.isOperator(OO_Star)};
  return {};
}

static Link linkAt(const Node &N, const Facts &F) {
  if (!N.is<Expr>() || N.Children.empty())
    return {};
  const Node *First = N.Children[0];
  if (const auto *Subscript = N.as<ArraySubscriptExpr>())
    return {N.child(Subscript->getBase()), 1,
            F.constant(*N.child(Subscript->getIdx())) != 0};
  if (N.isCast(CK_ArrayToPointerDecay) || N.operandOf(UO_AddrOf))
    return {First, -1};
  if (N.operandOf(UO_Deref))
    return {First, 1};
  if (N.isWrapper() || (N.is<CastExpr>() &&
                        (N.expr()->isGLValue() || N.type()->isPointerType())))
    return {First};
  // A library's struct is one holder, whichever member is meant.
  if (const auto *Member = N.as<MemberExpr>())
    return isa<FieldDecl>(Member->getMemberDecl())
               ? Link{First, Member->isArrow(), !usersMemberAt(N)}
               : Link{First};
  const std::optional<Call> C = Call::at(N);
  return C ? linkOfCall(*C, F) : Link();
}

Path Builder::pathOfVariable(const VarDecl &Var, const Body &In) {
  if (const auto Known = Roots.find(&Var); Known != Roots.end())
    return Known->second;
  const auto Number = static_cast<uint32_t>(Roots.size());
  Roots[&Var] = {};
  const auto *Parameter = dyn_cast<ParmVarDecl>(&Var);
  const Node *Init = Index.initialiser(&Var);
  const bool IsReference = Var.getType()->isReferenceType();
  Path Own;
  if (Var.hasGlobalStorage())
    Own = IsReference ? Path() : Path{Path::Global, entity(Var)};
  // What a lambda or unparsed text names may change at any time.
  else if (Text.names(Var) ||
           llvm::any_of(Index.references(&Var),
                        [&](const Node *Ref) { return Ref->In != &In; }) ||
           Var.getDeclContext() != In.function())
    Own = {};
  else if (Parameter && (IsReference || F.stores().isUnchanged(Var)))
    Own = {Path::Parameter, Parameter->getFunctionScopeIndex() + 1};
  else if (IsReference)
    Own = Init ? pathTo(*Init) : Path();
  else
    Own = {Path::Local, Number};
  return Roots[&Var] = Own;
}

Path Builder::pathTo(const Node &N) {
  if (N.is<CXXThisExpr>())
    return N.In->Creator ? Path() : Path{Path::Parameter};
  if (const VarDecl *Var = N.variable())
    return pathOfVariable(*Var, *N.In);
  const Link Step = linkAt(N, F);
  if (!Step.Base)
    return {};
  Path Own = pathTo(*Step.Base);
  Own.Depth += Step.Depth;
  Own.IsPart |= Step.IsPart;
  if (const FieldDecl *Field = usersMemberAt(N)) {
    Own.Members.push_back(entity(*Field));
    Own.Depth = 0;
  }
  return Own;
}

/// The variable or the member that gets a new object, or a pointer to it.
Path Builder::pathOfNew(const Node &Construction) {
  for (const Node *N = &Construction; N && N->is<Expr>(); N = N->Parent) {
    if (const auto *Var = dyn_cast_or_null<VarDecl>(N->Initialises))
      return pathOfVariable(*Var, *N->In);
    if (isa_and_nonnull<FieldDecl>(N->Initialises))
      return {Path::Parameter, 0, {entity(*N->Initialises)}};
    const std::optional<Call> C = Call::at(*N);
    if (N->is<BinaryOperator>() && N->as<BinaryOperator>()->isAssignmentOp())
      return pathTo(*N->Children[0]);
    if (C && C->Object && C->isOperator(OO_Equal))
      return pathTo(*C->Object);
    if (N != &Construction && !N->isWrapper() &&
        !N->is<CastExpr, CXXNewExpr>() &&
        !(N->is<CXXConstructExpr>() &&
          hasTrait(N->type(), Trait::SmartPointer)))
      break;
  }
  return {};
}

void Builder::addPaths(const Call &C, CallSite &Site) {
  Site.Runs = repetitionOf(*C.At);
  Site.Paths.push_back(isa<CXXConstructorDecl>(C.Callee) ? pathOfNew(*C.At)
                       : C.Object                        ? pathTo(*C.Object)
                                                         : Path());
  for (const Node *Each : C.Args)
    Site.Paths.push_back(pathTo(*Each));
  if (!isa<CXXMethodDecl>(C.Callee))
    return;
  Site.Spellings.push_back(0);
  for (const Node *Each : C.Args)
    Site.Spellings.push_back(Each->type()->isArithmeticType() ||
                                     (Each->type()->isRecordType() &&
                                      Each->type().isTriviallyCopyableType(Ctx))
                                 ? spellingOf(*Each)
                                 : 0);
}

/// \p Name is a variable, a member or `this`.
void Builder::addObjectUse(const Node &Name) {
  if (const VarDecl *Var = Name.variable();
      Var ? F.spaceOf(*Var) != MemorySpace::Host || isLibrary(*Var) ||
                Var->isUsableInConstantExpressions(Ctx)
          : Name.is<MemberExpr>() && !usersMemberAt(Name))
    return;
  const Node *Top = &Name;
  while (Top->Parent && Top->Parent->is<Expr>()) {
    const Node *Next = Top->Parent;
    // The callee of a method's call stands between the object and the call.
    if (Next->is<MemberExpr>() && Next->Parent &&
        Next->Parent->is<CallExpr>() &&
        isa<CXXMethodDecl>(Next->as<MemberExpr>()->getMemberDecl()))
      Next = Next->Parent;
    if (linkAt(*Next, F).Base != Top)
      break;
    // That member has a use of its own.
    if (usersMemberAt(*Next))
      return;
    Top = Next;
  }
  const Path Own = pathTo(*Top);
  // A local reference stands for its object wherever it is used.
  const auto *Alias = dyn_cast_or_null<VarDecl>(Top->Initialises);
  if ((Own.Kind == Path::Unknown && Own.Members.empty()) ||
      Sources.contains(Top) ||
      (Alias && Alias->getType()->isReferenceType() &&
       pathOfVariable(*Alias, *Top->In).Kind != Path::Unknown))
    return;

  const Access How = Top->expr()->isGLValue() ? accessTo(*Top) : Access();
  const std::optional<Call> C = Call::taking(*Top);
  if (How.stores()) {
    act(Action::Store, *How.Operation).Object = Own;
    if (How.Operation->isDiscarded())
      return;
  } else if (C && C->performs(Operation::Free)) {
    act(Action::Free, *C->At).Object = Own;
  } else if (Top->expr()->isGLValue() ? How.mayChange() : Own.Depth < 0) {
    if (Name.type()->isPointerType())
      act(Action::MayStore, C ? *C->At : *Top).Object = Own;
  }
  if (C && C->Callee &&
      ((!isLibrary(*C->Callee) && !C->isTrivialCopy() &&
        !C->At->is<CUDAKernelCallExpr>() && !C->Callee->isVariadic()) ||
       (C->Object == Top && C->has(Trait::Measures))))
    return;
  const Path Holder = Own.Members.empty()
                          ? Path{Own.Kind, Own.Root}
                          : Path{Path::Unknown, 0, {Own.Members.back()}};
  if (Loaded
          .emplace(Holder.Kind,
                   Own.Members.empty() ? Own.Root : Own.Members.back())
          .second)
    Now.Loads.push_back(Holder);
}

} // namespace cusym::summary
