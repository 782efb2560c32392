#include "rewrite/Hazards.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

static constexpr llvm::StringLiteral BeforeMain =
    "this runs before or after 'main', when the runtime may not know the "
    "variable; copy it from code that 'main' calls";
static constexpr llvm::StringLiteral InCapture =
    "a stream is being captured here, and a blocking copy would end the "
    "capture with an error; copy the value before the capture begins";
static constexpr llvm::StringLiteral InCallback =
    "no CUDA call is allowed in a stream callback; queue an asynchronous "
    "symbol copy before the callback and pass it the host buffer";

/// A callback may get to the runtime through variables and wrappers, so every
/// function of the right type counts.
bool Hazards::mayBeCallback(const FunctionDecl *F) const {
  if (!F || !F->getReturnType()->isVoidType() || F->param_empty() ||
      !F->parameters().back()->getType()->isVoidPointerType())
    return false;
  return (F->getNumParams() == 3 &&
          F->getParamDecl(1)->getType()->isEnumeralType()) ||
         (HasCallbacks && F->getNumParams() == 1);
}

void Hazards::findCallbacks() {
  // A graph's node may be of any kind.
  HasCallbacks = llvm::any_of(Index.runtimeCalls(), [](const Call &C) {
    return C.performs(Operation::CallBack) ||
           (C.performs(Operation::Configure) &&
            C.api()->When == Timing::Recorded);
  });
  for (const Body &B : Index.bodies())
    if (mayBeCallback(B.function()))
      Forbidden.insert({&B, InCallback});
}

/// Adds the classes whose objects one of type \p Type may own.
static void addOwned(QualType Type,
                     llvm::DenseSet<const CXXRecordDecl *> &Classes) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Classes.insert(Class->getCanonicalDecl()).second)
    return;
  if (const auto *Holder = dyn_cast<ClassTemplateSpecializationDecl>(Class);
      Holder && isLibrary(*Holder)) {
    for (const TemplateArgument &Argument : Holder->getTemplateArgs().asArray())
      if (Argument.getKind() == TemplateArgument::Type)
        addOwned(Argument.getAsType(), Classes);
  } else if (Class->hasDefinition()) {
    for (const CXXBaseSpecifier &Base : Class->bases())
      addOwned(Base.getType(), Classes);
    for (const FieldDecl *Field : Class->fields())
      addOwned(Field->getType(), Classes);
  }
}

void Hazards::findLateDestructors() {
  llvm::DenseSet<const CXXRecordDecl *> Owned;
  for (const VarDecl *Var : Index.globals())
    addOwned(Var->getType(), Owned);
  for (const Body &B : Index.bodies())
    if (B.function())
      for (const Decl *D : B.function()->decls())
        if (const auto *Var = dyn_cast<VarDecl>(D); Var && Var->isStaticLocal())
          addOwned(Var->getType(), Owned);
  for (const Body &B : Index.bodies()) {
    const auto *Destructor = dyn_cast<CXXDestructorDecl>(B.Owner);
    auto IsNotOwned = [&](const CXXRecordDecl *Class) {
      return !Owned.contains(Class->getCanonicalDecl());
    };
    if (Destructor && (!IsNotOwned(Destructor->getParent()) ||
                       (Destructor->isVirtual() &&
                        !Destructor->getParent()->forallBases(IsNotOwned))))
      Forbidden.insert({&B, BeforeMain});
  }
}

Hazards::Hazards(const Facts &Known, const DeviceState &Device)
    : Index(Known.index()), Others(Known.others()), Device(Device) {
  auto RunsAtExit = [](const CallEdge &E) {
    for (const Node *N = E.At; N; N = N->Parent)
      if (const std::optional<Call> C = Call::at(*N);
          C && C->has(Trait::RunsAtExit))
        return true;
    return false;
  };
  for (const Body &B : Index.bodies())
    if (B.OnHost && (!B.function() || B.Owner->hasAttr<ConstructorAttr>() ||
                     B.Owner->hasAttr<DestructorAttr>() ||
                     llvm::any_of(B.Incoming, RunsAtExit)))
      Forbidden.insert({&B, BeforeMain});
  findLateDestructors();
  for (const Body *B : Device.captured())
    Forbidden.insert({B, InCapture});
  findCallbacks();
  for (size_t Done = 0; Done != Forbidden.size();) {
    const auto [From, Why] = Forbidden.begin()[static_cast<long>(Done++)];
    for (const CallEdge &E : From->Outgoing)
      if (E.isCall())
        Forbidden.insert({E.To, Why});
  }
}

StringRef Hazards::fromOtherFiles(const Body &B) const {
  const auto [Entry, IsNew] = FromAfar.try_emplace(&B);
  BodySet Callers;
  if (IsNew)
    Callers.insert(&B);
  addCallers(Callers, [](const CallEdge &E) { return E.At->In->OnHost; });
  for (const Body *Each : Callers)
    if (const ExternalUses *Far =
            Each->Exported && Each->function() && !Each->function()->isMain()
                ? Others.usesOf(*Each->Owner, ExternalUses::Hazards)
                : nullptr;
        Far && !Far->Hazard.empty())
      Entry->second = std::max<StringRef>(Entry->second, Far->Hazard);
  return Entry->second;
}

bool Hazards::isRestricted(const Node &N) const {
  const StringRef Why = Forbidden.lookup(N.In);
  return Why == InCallback || Why == InCapture || Device.isCapturing(N);
}

StringRef Hazards::at(const Node &N) const {
  if (const StringRef Own =
          Device.isCapturing(N) ? StringRef(InCapture) : Forbidden.lookup(N.In);
      !Own.empty())
    return Own;
  // What else they say is only a doubt.
  const StringRef Far = fromOtherFiles(*N.In);
  return Far == InCapture || Far == InCallback ? Far : "";
}

StringRef Hazards::forCallee(const FunctionDecl &Function) const {
  const ArrayRef<const Node *> Named = Index.references(&Function);
  if (!Named.empty() && mayBeCallback(&Function))
    return InCallback;
  std::vector<const Node *> Sites(Named.begin(), Named.end());
  for (const Call &C : Index.callsOf(Function))
    Sites.push_back(C.At);
  for (const Node *N : Sites) {
    // What is given to a function that captures may run during the capture.
    const Node *Up = N;
    while (Up->parentAs<Expr>())
      Up = Up->Parent;
    const bool IsHandedOver =
        llvm::any_of(N->In->Outgoing, [&](const CallEdge &E) {
          return E.At != N && Up->contains(*E.At) &&
                 llvm::any_of(Index.runtimeCalls(), [&](const Call &C) {
                   return C.At->In == E.To &&
                          C.performs(Operation::BeginCapture);
                 });
        });
    if (const StringRef Why = IsHandedOver ? StringRef(InCapture) : at(*N);
        !Why.empty() && Why != BeforeMain)
      return Why;
  }
  return "";
}

} // namespace cusym
