#include "cusym/ast/CodeIndex.h"
#include "cusym/ast/Attributes.h"
#include "cusym/ast/Conditionals.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprConcepts.h"

using namespace clang;

namespace cusym {

static Side sideOf(const FunctionDecl &Function, const Node *Creator) {
  if (Function.hasAttr<CUDAGlobalAttr>())
    return Side::Device;
  if (hasWritten<CUDADeviceAttr>(Function))
    return hasWritten<CUDAHostAttr>(Function) ? Side::Both : Side::Device;
  // Clang lets an unmarked lambda run anywhere; nvcc keeps it where it is.
  if (Creator)
    return Creator->In->Declared;
  // Other functions have implicit attributes only where they are forced.
  return Function.hasAttr<CUDADeviceAttr>() &&
                 (Function.isConstexpr() || Function.isDefaulted())
             ? Side::Both
             : Side::Host;
}

static bool isUnevaluated(const Stmt &S, const ASTContext &Ctx) {
  if (const auto *Typeid = dyn_cast<CXXTypeidExpr>(&S))
    return !Typeid->isPotentiallyEvaluated();
  if (const auto *E = dyn_cast<CallExpr>(&S))
    return E->isUnevaluatedBuiltinCall(Ctx);
  return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr,
             ConstantExpr, PseudoObjectExpr>(S);
}

static bool isArithmetic(const Node *N) {
  const auto *Op = N ? N->as<BinaryOperator>() : nullptr;
  return Op &&
         (Op->isAdditiveOp() || Op->isMultiplicativeOp() || Op->isBitwiseOp());
}

/// Calls \p Visit with each declaration that \p S names, evaluated or not.
static void eachNamed(const Stmt *S,
                      llvm::function_ref<void(const ValueDecl &)> Visit) {
  if (!S)
    return;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
    Visit(*Ref->getDecl());
  else if (const auto *Member = dyn_cast<MemberExpr>(S))
    Visit(*Member->getMemberDecl());
  for (const Stmt *Child : S->children())
    eachNamed(Child, Visit);
}

class CodeIndex::Builder {
public:
  Builder(CodeIndex &Index, Conditionals &Ifs) : Index(Index), Ifs(Ifs) {}

  void addDecl(const Decl *D) {
    if (const auto *Function = dyn_cast_or_null<FunctionDecl>(D))
      noteIfUnread(*Function);
    // The methods of a class that has an error may be sound.
    if (!D || (D->isInvalidDecl() && !isa<RecordDecl>(D)) ||
        !Seen.insert(D).second)
      return;
    if (isa<TranslationUnitDecl>(D)) {
      // Declarations that are not loaded come from precompiled headers.
      for (const Decl *Member : cast<DeclContext>(D)->noload_decls())
        addDecl(Member);
    } else if (isLibrary(*D)) {
      return;
    } else if (D->isTemplated() && !isa<TemplateDecl, FriendDecl, VarDecl>(D)) {
      addPatterns(*D);
    } else if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
      addFunction(*Function, nullptr);
    } else if (const auto *Var = dyn_cast<VarDecl>(D)) {
      addGlobal(*Var);
    } else if (const auto *Friend = dyn_cast<FriendDecl>(D)) {
      addDecl(Friend->getFriendDecl());
    } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D)) {
      addPatterns(*Template);
      addInstances(*Template);
    } else if (const auto *Template = dyn_cast<ClassTemplateDecl>(D)) {
      addPatterns(*Template);
      addInstances(*Template);
    } else if (const auto *Template = dyn_cast<VarTemplateDecl>(D)) {
      addInstances(*Template);
    } else if (const auto *Scope = dyn_cast<DeclContext>(D)) {
      const auto *Record = dyn_cast<CXXRecordDecl>(D);
      if (!Scope->isDependentContext() && !(Record && Record->isLambda()))
        for (const Decl *Member : Scope->noload_decls())
          addDecl(Member);
    }
  }

  /// Notes the templates whose host code names a device variable, and of which
  /// no body was made. Only instances are checked.
  void noteUnusedTemplates() {
    llvm::DenseSet<const FunctionDecl *> Used;
    for (const Body &B : Index.Bodies)
      if (const FunctionDecl *Function = B.function())
        Used.insert(Function->getTemplateInstantiationPattern());
    for (const FunctionDecl *Pattern : Patterns)
      if (!Used.contains(Pattern) && sideOf(*Pattern, nullptr) == Side::Host)
        eachNamed(Pattern->getBody(), [&](const ValueDecl &D) {
          if (isa<VarDecl>(D) && !isLibrary(D) &&
              (hasWritten<CUDADeviceAttr>(D) ||
               hasWritten<CUDAConstantAttr>(D)))
            Index.GivenUp.add(
                *Pattern, {Pattern->getLocation(), Obstacle::NotInstantiated});
        });
  }

private:
  void addPatterns(const Decl &D) {
    const auto *Template = dyn_cast<TemplateDecl>(&D);
    const Decl *Inner = Template ? Template->getTemplatedDecl() : &D;
    if (const auto *Function = dyn_cast_or_null<FunctionDecl>(Inner);
        Function && Function->doesThisDeclarationHaveABody())
      Patterns.push_back(Function);
    else if (const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Inner))
      for (const Decl *Member : Class->noload_decls())
        addPatterns(*Member);
  }

  void noteIfUnread(const FunctionDecl &Function) {
    const bool IsSkipped = Function.hasSkippedBody();
    if ((IsSkipped || (Function.isInvalidDecl() &&
                       Function.doesThisDeclarationHaveABody())) &&
        !isLibrary(Function))
      Index.GivenUp.add(Function,
                        {Function.getLocation(),
                         IsSkipped ? Obstacle::NotParsed : Obstacle::Error,
                         !IsSkipped});
  }

  template <class TemplateT> void addInstances(const TemplateT &Template) {
    for (const auto *Instance : Template.specializations())
      for (const Decl *Declaration : Instance->redecls())
        addDecl(Declaration);
  }

  Body &addBody(const ValueDecl &Owner, Side Declared, const Node *Creator) {
    Body &B = Index.Bodies.emplace_back();
    B.Owner = &Owner;
    B.Declared = Declared;
    B.Creator = Creator;
    Index.BodyOf[Owner.getCanonicalDecl()] = &B;
    if (Declared != Side::Device && Index.Ctx.getLangOpts().CUDAIsDevice &&
        ((Creator && Index.DevicePassOnly.contains(Creator->In)) ||
         Ifs.dependsOnPass(Owner.getSourceRange())))
      Index.DevicePassOnly.insert(&B);
    return B;
  }

  void addGlobal(const VarDecl &Var) {
    if (Var.isTemplated())
      return;
    Index.Globals.push_back(&Var);
    if (!Var.getInit())
      return;
    const bool OnDevice =
        hasWritten<CUDADeviceAttr>(Var) || hasWritten<CUDAConstantAttr>(Var);
    Body &B = addBody(Var, OnDevice ? Side::Device : Side::Host, nullptr);
    addNode(Var.getInit(), nullptr, B, &Var);
  }

  void addFunction(const FunctionDecl &Function, const Node *Creator) {
    if (!Function.doesThisDeclarationHaveABody() || !Function.getBody() ||
        Function.isDependentContext() || Function.isInvalidDecl() ||
        Index.BodyOf.contains(Function.getCanonicalDecl()))
      return;
    Body &B = addBody(Function, sideOf(Function, Creator), Creator);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        addNode(Init->getInit(), nullptr, B, Init->getAnyMember());
    addNode(Function.getBody(), nullptr, B);
  }

  void addNode(const Stmt *S, Node *Parent, Body &B,
               const ValueDecl *Initialises = nullptr) {
    if (!S)
      return;
    Node &N = Index.Nodes.emplace_back();
    N.S = S;
    N.Parent = N.Above = Parent;
    if (isArithmetic(&N) && isArithmetic(Parent) &&
        isArithmetic(Parent->Parent))
      N.Above = Parent->Above;
    N.In = &B;
    N.Initialises = Initialises;
    N.First = Index.Nodes.size();
    if (Parent)
      Parent->Children.push_back(&N);
    else
      B.Roots.push_back(&N);
    record(N);
    B.HasLabels |= isa<LabelStmt>(S);
    if (!isUnevaluated(*S, Index.Ctx))
      addChildren(N, B);
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(S))
      addBounds(Cast->getTypeAsWritten(), N, B);
    else if (const auto *SizeOf = dyn_cast<UnaryExprOrTypeTraitExpr>(S);
             SizeOf && SizeOf->isArgumentType())
      addBounds(SizeOf->getArgumentType(), N, B);
    N.Last = Index.Nodes.size();
    if (const std::optional<Call> C = Call::at(N); C && C->Callee)
      Index.CallsOf[C->Callee->getCanonicalDecl()].push_back(&N);
  }

  void record(const Node &N) {
    if (const auto *Var = dyn_cast_or_null<VarDecl>(N.Initialises))
      Index.Initialisers[Var] = &N;
    if (const ValueDecl *Member = isa_and_nonnull<FieldDecl>(N.Initialises)
                                      ? N.Initialises
                                      : memberInitialisedBy(N);
        Member && !Member->getType()->isArithmeticType())
      Index.MemberValues[Member].push_back(&N);
    if (const auto *Ref = N.as<DeclRefExpr>()) {
      Index.References[Ref->getDecl()->getCanonicalDecl()].push_back(&N);
    } else if (const auto *Member = N.as<MemberExpr>()) {
      Index.References[Member->getMemberDecl()->getCanonicalDecl()].push_back(
          &N);
    } else if (N.is<CXXThisExpr>()) {
      Index.This[N.In->outermost().Owner->getCanonicalDecl()].push_back(&N);
    } else if (const auto *E = N.as<CallExpr>()) {
      Index.Calls[E].push_back(&N);
    } else if (N.is<RecoveryExpr>()) {
      Index.GivenUp.add(N, Obstacle::Error, /*HidesOnlyValues=*/true);
    } else if (const auto *If = N.as<IfStmt>()) {
      notePassTest(If->getCond(), *N.In);
    } else if (const auto *Op = N.as<ConditionalOperator>()) {
      notePassTest(Op->getCond(), *N.In);
    }
  }

  /// A constant or a constexpr function may be defined once for each pass.
  void notePassTest(const Expr *Condition, const Body &B) {
    if (B.Declared == Side::Device || !Index.Ctx.getLangOpts().CUDAIsDevice)
      return;
    eachNamed(Condition, [&](const ValueDecl &D) {
      if (!isLibrary(D) && !D.getParentFunctionOrMethod() &&
          Ifs.dependsOnPass(D.getSourceRange()))
        Index.DevicePassOnly.insert(&B);
    });
  }

  void addLambda(const LambdaExpr &Lambda, Node &N, Body &B) {
    for (const auto &[Capture, Init] :
         llvm::zip(Lambda.captures(), Lambda.capture_inits()))
      addNode(Init, &N, B,
              Lambda.isInitCapture(&Capture) ? Capture.getCapturedVar()
                                             : nullptr);
    if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
      for (const FunctionDecl *Instance : Generic->specializations())
        addFunction(*Instance, &N);
    else
      addFunction(*Lambda.getCallOperator(), &N);
  }

  /// Adds the run-time array bounds that are written out in \p Written.
  void addBounds(QualType Written, Node &N, Body &B) {
    if (!Written->isVariablyModifiedType())
      return;
    const Type *Bare = Written.IgnoreParens().getTypePtr();
    if (const auto *Variable = dyn_cast<VariableArrayType>(Bare))
      addNode(Variable->getSizeExpr(), &N, B);
    if (const auto *Array = dyn_cast<ArrayType>(Bare))
      addBounds(Array->getElementType(), N, B);
    else if (isa<PointerType, ReferenceType>(Bare))
      addBounds(Bare->getPointeeType(), N, B);
  }

  /// The names that take a pair or a tuple apart each stand for a hidden local.
  void addHoldingVariables(const VarDecl &Var, Node &N, Body &B) {
    if (const auto *Whole = dyn_cast<DecompositionDecl>(&Var))
      for (const BindingDecl *Name : Whole->bindings())
        if (const VarDecl *Part =
                isa_and_nonnull<DeclRefExpr>(Name->getBinding())
                    ? Name->getHoldingVar()
                    : nullptr) {
          Index.Declarations[Part] = &N;
          addNode(Part->getInit(), &N, B, Part);
        }
  }

  void addChildren(Node &N, Body &B) {
    if (const auto *Declarations = N.as<DeclStmt>()) {
      for (const Decl *D : Declarations->decls()) {
        if (const auto *Var = dyn_cast<VarDecl>(D)) {
          Index.Declarations[Var] = &N;
          addBounds(Var->getType(), N, B);
          addNode(Var->getInit(), &N, B, Var);
          addHoldingVariables(*Var, N, B);
        } else if (const auto *Alias = dyn_cast<TypedefNameDecl>(D)) {
          addBounds(Alias->getUnderlyingType(), N, B);
        } else {
          addDecl(D);
        }
      }
    } else if (const auto *Lambda = N.as<LambdaExpr>()) {
      addLambda(*Lambda, N, B);
    } else if (const auto *Default = N.as<CXXDefaultArgExpr>()) {
      addNode(Default->getExpr(), &N, B);
    } else if (const auto *Default = N.as<CXXDefaultInitExpr>()) {
      addNode(Default->getExpr(), &N, B);
    } else if (const auto *Loop = N.as<ArrayInitLoopExpr>()) {
      addNode(Loop->getCommonExpr()->getSourceExpr(), &N, B);
    } else if (const auto *Region = N.as<CapturedStmt>()) {
      addNode(Region->getCapturedStmt(), &N, B);
    } else if (const auto *Ref = N.as<DeclRefExpr>()) {
      if (const auto *Binding = dyn_cast<BindingDecl>(Ref->getDecl()))
        addNode(Binding->getBinding(), &N, B);
    } else {
      for (const Stmt *Child : N.S->children())
        addNode(Child, &N, B);
    }
  }

  CodeIndex &Index;
  Conditionals &Ifs;
  llvm::DenseSet<const Decl *> Seen;
  /// The definitions of function templates and of class templates' members.
  std::vector<const FunctionDecl *> Patterns;
};

CodeIndex::CodeIndex(ASTContext &Ctx, Conditionals &Ifs,
                     llvm::function_ref<bool(const Body &)> IsCalledFromAfar)
    : Ctx(Ctx) {
  Builder Build(*this, Ifs);
  for (const Decl *D : Ctx.getTraversalScope()) {
    HasOnlyMainFile &= !isa<TranslationUnitDecl>(D) &&
                       Ctx.getSourceManager().isInMainFile(D->getLocation());
    Build.addDecl(D);
  }
  Build.noteUnusedTemplates();
  link();
  linkIndirectCalls();
  markLiveCode();
  markHostCode(IsCalledFromAfar);
  llvm::erase_if(RuntimeCalls, [](const Call &C) { return !C.At->In->OnHost; });
}

bool CodeIndex::isOutOfScope(const Decl &D) const {
  const SourceLocation Loc = D.getLocation();
  return HasOnlyMainFile && !Ctx.getSourceManager().isInMainFile(Loc) &&
         !isLibrary(D);
}

const Body *CodeIndex::bodyOf(const FunctionDecl *Function) const {
  return Function ? BodyOf.lookup(Function->getCanonicalDecl()) : nullptr;
}

template <class MapT, class KeyT>
static ArrayRef<const Node *> listAt(const MapT &Map, KeyT Key) {
  const auto It = Map.find(Key);
  return It == Map.end() ? ArrayRef<const Node *>() : ArrayRef(It->second);
}

ArrayRef<const Node *> CodeIndex::references(const Decl *D) const {
  return listAt(References, D->getCanonicalDecl());
}

ArrayRef<const Node *> CodeIndex::thisIn(const FunctionDecl *Method) const {
  return listAt(This, Method->getCanonicalDecl());
}

ArrayRef<const Node *> CodeIndex::occurrences(const CallExpr *S) const {
  return listAt(Calls, S);
}

std::vector<Call> CodeIndex::callsOf(const FunctionDecl &Function) const {
  std::vector<Call> Found;
  for (const Node *N : listAt(CallsOf, Function.getCanonicalDecl()))
    if (std::optional<Call> C = Call::at(*N))
      Found.push_back(std::move(*C));
  return Found;
}

const Body *CodeIndex::calleeOf(const Call &C) const {
  const Body *Callee = bodyOf(C.Callee);
  return Callee && Callee->OnHost && !C.isDispatched() ? Callee : nullptr;
}

const FieldDecl *memberInitialisedBy(const Node &Item) {
  const auto *List = Item.parentAs<InitListExpr>();
  const CXXRecordDecl *Record = List && !List->isTransparent()
                                    ? List->getType()->getAsCXXRecordDecl()
                                    : nullptr;
  if (!Record || Record->isUnion())
    return Record ? List->getInitializedFieldInUnion() : nullptr;
  int64_t Position = llvm::find(Item.Parent->Children, &Item) -
                     Item.Parent->Children.begin() - Record->getNumBases();
  for (const FieldDecl *Field : Record->fields())
    if (!Field->isUnnamedBitField() && Position-- == 0)
      return Field;
  return nullptr;
}

bool isCompileTime(const Node &N) {
  for (const Node *Up = &N; Up; Up = Up->Parent)
    if (const auto *Var = dyn_cast_or_null<VarDecl>(Up->Initialises))
      return Var->isConstexpr() && !Var->getType()->isPointerType() &&
             !Var->getType()->isReferenceType();
  return false;
}

} // namespace cusym
