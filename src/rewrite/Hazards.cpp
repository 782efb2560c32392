#include "rewrite/Hazards.h"
#include "cusym/RuntimeApi.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/SetVector.h"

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
    "symbol "
    "copy before the callback and pass it the host buffer";

static void eachCall(const CodeIndex &Index,
                     llvm::function_ref<void(const Call &)> Visit) {
  for (const Body &B : Index.bodies())
    if (B.OnHost)
      for (const Node *Root : B.Roots)
        Root->each([&](const Node &N) {
          if (const std::optional<Call> C = Call::at(N))
            Visit(*C);
        });
}

void Hazards::findCaptures() {
  llvm::SetVector<const Body *> Work;
  eachCall(Index, [&](const Call &C) {
    const bool Begins = C.name().contains("StreamBeginCapture");
    if (Begins || C.name().contains("StreamEndCapture")) {
      Captures[C.At->In].push_back({C.At, Begins});
      Work.insert(C.At->In);
    }
  });
  // A function that only begins a capture, or only ends one, does so for its
  // callers.
  for (size_t I = 0; I < Work.size(); ++I) {
    const std::vector<CaptureEvent> Events = Captures.lookup(Work[I]);
    const bool Begins = llvm::any_of(Events, [](auto &E) { return E.Begins; });
    const bool Ends = llvm::any_of(Events, [](auto &E) { return !E.Begins; });
    for (const Node *Caller : Work[I]->Callers) {
      if (Begins != Ends) {
        Captures[Caller->In].push_back({Caller, Begins});
        Work.insert(Caller->In);
      }
      // What it is given to run, it may run during the capture.
      for (const auto &[At, Target] : Caller->In->Mentions)
        if (Begins && Caller->contains(*At) && Target != Work[I])
          Forbidden.insert({Target, InCapture});
    }
  }
  for (const auto &[B, Events] : Captures)
    for (const auto &[At, Target] : B->Mentions)
      if (isCapturing(*At))
        Forbidden.insert({Target, InCapture});
}

bool Hazards::isCapturing(const Node &N) const {
  const auto It = Captures.find(N.In);
  if (It == Captures.end())
    return false;
  auto Closes = [&](const CaptureEvent &End, const CaptureEvent &Begin) {
    const Node *Common = End.At;
    while (Common && !Common->contains(*Begin.At))
      Common = Common->Parent;
    return !End.Begins && Begin.At->Last < End.At->First &&
           End.At->Last < N.First &&
           (!End.At->isConditional(Common) || Begin.At->isConditional(Common));
  };
  return llvm::any_of(It->second, [&](const CaptureEvent &Begin) {
    // A capture that outlasts a pass of a loop covers all of the next.
    for (const Node *Pass = &N; Pass && Begin.Begins; Pass = Pass->Parent)
      if (Pass->isRepeated() && Pass->contains(*Begin.At) &&
          llvm::none_of(It->second, [&](const CaptureEvent &End) {
            return !End.Begins && Pass->contains(*End.At);
          }))
        return true;
    return Begin.Begins && Begin.At->Last < N.First &&
           llvm::none_of(
               It->second,
               [&](const CaptureEvent &End) { return Closes(End, Begin); });
  });
}

void Hazards::findCallbacks() {
  bool HasCallbacks = false;
  eachCall(Index, [&](const Call &C) {
    const RuntimeFunction *Function = runtimeFunction(C.Callee);
    HasCallbacks |= (Function && Function->has(Role::Callback)) ||
                    C.name().contains("HostNode") ||
                    C.name().contains("HostFunc");
    if (C.name() == "atexit")
      for (const auto &[At, Target] : C.At->In->Mentions)
        if (C.At->contains(*At))
          Forbidden.insert({Target, BeforeMain});
  });
  // A callback may get to the runtime through variables and wrappers, so every
  // function of the right type counts.
  for (const Body &B : Index.bodies()) {
    const FunctionDecl *F = B.function();
    if (!F || !F->getReturnType()->isVoidType() || F->param_empty() ||
        !F->parameters().back()->getType()->isVoidPointerType())
      continue;
    const bool IsStreamCallback =
        F->getNumParams() == 3 &&
        F->getParamDecl(1)->getType()->isEnumeralType();
    if (IsStreamCallback || (HasCallbacks && F->getNumParams() == 1))
      Forbidden.insert({&B, InCallback});
  }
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

Hazards::Hazards(const CodeIndex &Index) : Index(Index) {
  for (const Body &B : Index.bodies())
    if (B.OnHost && (!B.function() || B.Owner->hasAttr<ConstructorAttr>() ||
                     B.Owner->hasAttr<DestructorAttr>()))
      Forbidden.insert({&B, BeforeMain});
  findLateDestructors();
  findCaptures();
  findCallbacks();
  for (size_t Done = 0; Done != Forbidden.size();) {
    const auto [From, Why] = Forbidden.begin()[static_cast<long>(Done++)];
    for (const auto &[At, Target] : From->Mentions)
      if (At->is<CallExpr, CXXConstructExpr>())
        Forbidden.insert({Target, Why});
  }
}

StringRef Hazards::at(const Node &N) const {
  return isCapturing(N) ? StringRef(InCapture) : Forbidden.lookup(N.In);
}

} // namespace cusym
