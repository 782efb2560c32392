// Finds the invocations of each body, from the host's entry points down.
#include "cusym/facts/Execution.h"
#include "cusym/ast/Attributes.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

const Execution::Shared &Execution::shared(const Body &B) const {
  const auto [Entry, IsNew] = Bodies.try_emplace(&B, B, Index);
  Shared &Result = Entry->second;
  const ControlFlow &Flow = Result.Flow;
  if (!IsNew || !Flow.isExact())
    return Result;
  B.each([&](const Node &N) {
    const VarDecl *Var = N.variable();
    // Anything may change a global, and a local reference is another's name.
    if (!holderAt(N) || (Var && !Var->hasLocalStorage()) ||
        (Var && Var->isLocalVarDecl() && Var->getType()->isReferenceType()))
      return;
    unsigned &Last = Result.Holders[holderAt(N)].LastUse;
    Last = std::max(Last, Flow.position(N));
    // A local that is computed from this one may be worked out again.
    const Node *Top = &N;
    while (!Top->Initialises && Top->parentAs<Expr>())
      Top = Top->Parent;
    if (const auto *Derived = dyn_cast_or_null<VarDecl>(Top->Initialises);
        Derived && !Index.references(Derived).empty())
      Last = std::max(Last, Flow.position(*Index.references(Derived).back()));
  });
  if (isa<CXXConstructorDecl>(B.Owner))
    Result.Holders.try_emplace(B.Owner->getCanonicalDecl());
  for (auto &[Holder, Own] : Result.Holders) {
    const auto *Var = dyn_cast<VarDecl>(Holder);
    const Node *Declaration = Var ? Index.declaration(Var) : nullptr;
    Own.LastUse =
        Declaration && Declaration->In == &B
            ? Flow.withLoops({Flow.position(*Declaration), Own.LastUse}).Last
            : ~0U;
    for (const Store &S : Changes.to(Holder))
      if (S.Kind == Store::Escapes ||
          (S.Kind != Store::Initialises && !Flow.isStep(*S.At)))
        Own.Lost.push_back(S.Target);
      else if (S.Kind != Store::Returns)
        Result.StoresAt[S.At].emplace_back(Holder, &S);
  }
  return Result;
}

const Invocation &Execution::invoke(const Body &B,
                                    const Constants &Entry) const {
  // Recursion, or calls that double at each level, would never end.
  constexpr size_t MostInvocations = 128;
  std::map<Constants, Invocation> &All = RunsOf[&B].All;
  if (!Entry.empty() && All.size() >= MostInvocations && !All.count(Entry)) {
    Index.unfollowed().add(B, Obstacle::TooManyValues);
    return general(B);
  }
  return All.try_emplace(Entry, *this, B, Entry).first->second;
}

const Invocation &Execution::given(const Body &B,
                                   ArrayRef<KnownArgument> Arguments) const {
  Constants Entry;
  for (const auto &[Position, Value] : Arguments)
    Entry[{B.function()->getParamDecl(Position), {}}] = Range::of(Value);
  return invoke(B, Entry);
}

ArrayRef<ExternalCall> Execution::externalCalls(const Body &B) const {
  return B.IsCalledFromAfar
             ? ArrayRef(Others.usesOf(*B.Owner, ExternalUses::HostCalls)->Calls)
             : ArrayRef<ExternalCall>();
}

static bool isFromHost(const CallEdge &E) {
  // A lambda that is called by name runs only there.
  const bool IsOnlyMade =
      E.At->is<LambdaExpr>() && E.To->Incoming[0].Kind == CallEdge::Direct;
  return E.At->In->OnHost && !IsOnlyMade && staysOnHost(E);
}

static bool isDeviceVariable(const Decl &D) {
  return isa<VarDecl>(D) &&
         (hasWritten<CUDADeviceAttr>(D) || hasWritten<CUDAConstantAttr>(D) ||
          hasWritten<CUDASharedAttr>(D));
}

static bool definesMain(const CodeIndex &Index) {
  const ASTContext &Ctx = Index.context();
  return llvm::any_of(
      Ctx.getTranslationUnitDecl()->lookup(&Ctx.Idents.get("main")),
      [&](const Decl *D) { return Index.bodyOf(dyn_cast<FunctionDecl>(D)); });
}

static bool isCalledByOthers(const Body &B, OtherFiles &Others) {
  const ExternalUses *Far = Others.usesOf(*B.Owner, ExternalUses::HostCalls);
  return Far && !Far->Calls.empty();
}

bool Execution::hasOnlyLocalCalls(const Body &B) const {
  return !B.Exported ||
         (!B.isMain() && definesMain(Index) && !isCalledByOthers(B, Others));
}

/// Whether \p B exists only because its whole class is instantiated. A library
/// does that for its users' sake. A program does not, and a class that is given
/// a device variable may have members that are for host variables.
bool Execution::isInstantiatedWithClass(const Body &B) const {
  const auto *Method = dyn_cast<CXXMethodDecl>(B.Owner);
  if (!Method || Method->isVirtual() ||
      isa<CXXConstructorDecl, CXXDestructorDecl>(Method) ||
      Method->getTemplateSpecializationKind() !=
          TSK_ExplicitInstantiationDefinition ||
      Method->getParent()->getTemplateSpecializationKind() !=
          TSK_ExplicitInstantiationDefinition)
    return false;
  auto NamesDeviceVariable = [](const TemplateArgument &Argument) {
    return Argument.getKind() == TemplateArgument::Declaration &&
           isDeviceVariable(*Argument.getAsDecl());
  };
  const auto *Class =
      dyn_cast<ClassTemplateSpecializationDecl>(Method->getParent());
  return (definesMain(Index) ||
          (Class && llvm::any_of(Class->getTemplateArgs().asArray(),
                                 NamesDeviceVariable))) &&
         !isCalledByOthers(B, Others);
}

bool Execution::isEntryPoint(const Body &B) const {
  if (!B.OnHost || B.Declared != Side::Host)
    return false;
  // With no call in sight, a library or another configuration makes it.
  auto HasNoCall = [&] {
    return llvm::none_of(B.Incoming, [&](const CallEdge &E) {
      return E.At->In != &B && isFromHost(E);
    });
  };
  if (isInstantiatedWithClass(B))
    return B.Owner->isReferenced() && HasNoCall();
  return B.Exported || HasNoCall();
}

bool Execution::isWholeProgram() const {
  auto CallsOtherFile = [&](const Node &N) {
    const auto *Ref = N.as<DeclRefExpr>();
    const std::optional<Call> C = Call::at(N);
    const FunctionDecl *Function = C     ? C->Callee
                                   : Ref ? Ref->getDecl()->getAsFunction()
                                         : nullptr;
    return Function && !isLibrary(*Function) && !Function->isImplicit() &&
           !Function->isDefaulted() && !Index.bodyOf(Function);
  };
  if (!IsWholeProgram)
    IsWholeProgram =
        definesMain(Index) && llvm::none_of(Index.bodies(), [&](const Body &B) {
          return B.any(CallsOtherFile);
        });
  return *IsWholeProgram;
}

/// Whether \p Ref only loads its variable, and not to compare it with a
/// threshold. Such a number is a setting, as a log level is, and the code on
/// both sides of the test is meant to run.
static bool isPlainLoad(const Node *Ref) {
  const Node *N = Ref->outer().Parent;
  if (!N || !N->isCast(CK_LValueToRValue))
    return false;
  while (N->Parent && &N->Parent->core() == &N->core())
    N = N->Parent;
  const auto *Op = N->parentAs<BinaryOperator>();
  return !Op || !Op->isRelationalOp();
}

Range Execution::fixedValue(const VarDecl &Var) const {
  const auto [Entry, IsNew] = FixedValues.try_emplace(Var.getCanonicalDecl());
  if (!IsNew)
    return Entry->second;
  const ASTContext &Ctx = Index.context();
  const VarDecl *Definition = Var.getDefinition();
  // Code that did not parse may have a store in it.
  if (!Definition || !Var.getType()->isIntegralOrEnumerationType() ||
      isDeviceVariable(Var) || isLibrary(Var) || Var.isWeak() ||
      Index.isOutOfScope(*Definition) ||
      Ctx.getDiagnostics().hasUncompilableErrorOccurred() ||
      !llvm::all_of(Index.references(&Var), isPlainLoad))
    return {};
  // Other files can change what they can name.
  if (Var.isExternallyVisible() && !Var.isStaticLocal() &&
      (!Ctx.getSourceManager().isInMainFile(
           Var.getCanonicalDecl()->getLocation()) ||
       !isWholeProgram()))
    return {};
  const Expr *Init = Definition->getInit();
  Expr::EvalResult Result;
  if (!Init)
    Entry->second = Range::of(0);
  else if (!Init->isValueDependent() && Init->EvaluateAsInt(Result, Ctx))
    if (const std::optional<int64_t> Value = Result.Val.getInt().tryExtValue())
      Entry->second = Range::of(*Value);
  return Entry->second;
}

void Execution::settle(const Body &B) const {
  BodySet Open;
  Open.insert(&B);
  addCallers(Open, [&](const CallEdge &E) {
    return isFromHost(E) && !RunsOf[E.At->In].IsSettled;
  });
  std::deque<const Invocation *> Work;
  auto Add = [&](const Invocation &Run, const Node *At) {
    Runs &Of = RunsOf[&Run.body()];
    if (Of.OnHost.empty())
      Of.HostCall = At;
    if (Of.OnHost.insert(&Run))
      Work.push_back(&Run);
  };
  auto Follow = [&](const CallEdge &E, const Invocation &From) {
    if (!From.leadsHostTo(*E.At))
      return;
    const std::optional<Call> C =
        E.Kind == CallEdge::Direct ? Call::at(*E.At) : std::nullopt;
    Add(C ? From.enter(*C, *E.To) : general(*E.To), E.At);
  };
  for (const Body *Each : Open) {
    if (isEntryPoint(*Each))
      Add(general(*Each), nullptr);
    for (const ExternalCall &Far : externalCalls(*Each))
      Add(given(*Each, Far.Given), nullptr);
    for (const CallEdge &E : Each->Incoming)
      if (!Open.contains(E.At->In) && isFromHost(E))
        for (const Invocation *From : RunsOf[E.At->In].OnHost)
          Follow(E, *From);
  }
  // Breadth first, so that a note shows a short way from host code.
  for (; !Work.empty(); Work.pop_front())
    for (const CallEdge &E : Work.front()->body().Outgoing)
      if (Open.contains(E.To) && isFromHost(E))
        Follow(E, *Work.front());
  for (const Body *Each : Open)
    RunsOf[Each].IsSettled = true;
}

ArrayRef<const Invocation *> Execution::onHost(const Body &B) const {
  if (B.OnHost && !RunsOf[&B].IsSettled)
    settle(B);
  return RunsOf[&B].OnHost.getArrayRef();
}

bool Execution::runsOnHost(const Node &N) const {
  // What a host function does wrong with other arguments than today's is a
  // fault too.
  if (isEntryPoint(*N.In) ||
      (N.In->Declared == Side::Host &&
       (N.variable() || !N.In->isInstantiation()) && !onHost(*N.In).empty()))
    return general(*N.In).reaches(N);
  return N.In->OnHost &&
         llvm::any_of(onHost(*N.In), [&](const Invocation *Run) {
           return Run->leadsHostTo(N);
         });
}

const Node *Execution::hostCall(const Body &B) const {
  return B.Declared == Side::Both && !onHost(B).empty() ? RunsOf[&B].HostCall
                                                        : nullptr;
}

std::optional<int64_t> Execution::constant(const Node &N) const {
  if (N.expr()->isValueDependent() || !N.type()->isIntegralOrEnumerationType())
    return std::nullopt;
  Expr::EvalResult Result;
  if (N.expr()->EvaluateAsInt(Result, Index.context()))
    return Result.Val.getInt().tryExtValue();
  return general(*N.In).valueOf(N).exact();
}

} // namespace cusym
