#include "rewrite/Names.h"
#include "cusym/ast/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

std::string mapWords(StringRef Text,
                     llvm::function_ref<std::string(StringRef)> New) {
  std::string Out;
  while (!Text.empty()) {
    const StringRef Word =
        Text.take_while([](char C) { return isAsciiIdentifierContinue(C); });
    Out += Word.empty() ? Text.take_front().str() : New(Word);
    Text = Text.drop_front(std::max<size_t>(Word.size(), 1));
  }
  return Out;
}

std::string declaration(StringRef Type, StringRef Name) {
  return (Type + (Type.ends_with("*") ? "" : " ") + Name).str();
}

Names::FunctionScope &Names::scopeOf(const Node &At) {
  const ValueDecl &Owner = *At.In->outermost().Owner;
  const auto [Entry, IsNew] = Scopes.try_emplace(Owner.getLocation());
  FunctionScope &Scope = Entry->second;
  if (IsNew)
    mentions(Src.preprocessor(), Owner.getSourceRange(), [&](StringRef Name) {
      Scope.Mentioned.insert(Name);
      return false;
    });
  for (const Body *B = At.In; B && Visited.insert(B).second;
       B = B->Creator ? B->Creator->In : nullptr) {
    auto Declare = [&](const Decl *D) {
      if (const auto *Named = dyn_cast<NamedDecl>(D);
          Named && Named->getIdentifier())
        Scope.Declared[Named->getName()].insert(Named->getLocation());
    };
    if (const FunctionDecl *Function = B->function()) {
      llvm::for_each(Function->parameters(), Declare);
      llvm::for_each(Function->decls(), Declare);
      if (const FunctionTemplateDecl *Template = Function->getPrimaryTemplate())
        llvm::for_each(*Template->getTemplateParameters(), Declare);
    }
  }
  return Scope;
}

static bool meansSame(const NamedDecl &A, const NamedDecl &B) {
  auto Entity = [](const NamedDecl &D) -> const Decl * {
    // "typedef struct S S" is two declarations of one type.
    const auto *Typedef = dyn_cast<TypedefNameDecl>(D.getUnderlyingDecl());
    const TagDecl *Tag =
        Typedef ? Typedef->getUnderlyingType()->getAsTagDecl() : nullptr;
    return (Tag ? Tag : D.getUnderlyingDecl())->getCanonicalDecl();
  };
  const auto *First = dyn_cast<TypedefNameDecl>(A.getUnderlyingDecl());
  const auto *Second = dyn_cast<TypedefNameDecl>(&B);
  return Entity(A) == Entity(B) ||
         (First && Second &&
          A.getASTContext().hasSameType(First->getUnderlyingType(),
                                        Second->getUnderlyingType()));
}

/// The first declaration of \p Name, from \p Scope outwards, that \p Counts.
static const NamedDecl *
lookUp(StringRef Name, const DeclContext *Scope,
       llvm::function_ref<bool(const NamedDecl &)> Counts) {
  const DeclarationName Wanted(&Scope->getParentASTContext().Idents.get(Name));
  const NamedDecl *Found = nullptr;
  auto Declares = [&](const DeclContext *In) {
    for (const NamedDecl *D : In->lookup(Wanted))
      if (!Found && !D->isImplicit() && Counts(*D))
        Found = D;
    return Found != nullptr;
  };
  for (; Scope && !Found; Scope = Scope->getParent()) {
    if (Scope->isTransparentContext() || Scope->isFunctionOrMethod())
      continue;
    Declares(Scope);
    for (const UsingDirectiveDecl *Using : Scope->using_directives())
      if (Counts(*Using))
        Declares(Using->getNominatedNamespace());
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope))
      Class->forallBases(
          [&](const CXXRecordDecl *Base) { return !Declares(Base); });
  }
  return Found;
}

static const DeclContext *contextOf(const Node &At) {
  return At.In->outermost().Owner->getDeclContext();
}

/// Whether a class or namespace around \p At has a member \p Name other than
/// \p Except.
static bool isMember(StringRef Name, const Node &At, const NamedDecl *Except) {
  return lookUp(Name, contextOf(At), [&](const NamedDecl &D) {
    return !Except || !meansSame(D, *Except);
  });
}

bool Names::meansSameAs(StringRef Word, const Node &Example, const Node *At,
                        SourceLocation Here) {
  const SourceManager &SM = Src.manager();
  Preprocessor &PP = Src.preprocessor();
  const SourceLocation There = SM.getExpansionLoc(Example.S->getBeginLoc());
  const IdentifierInfo *Name = PP.getIdentifierInfo(Word);
  if (Name->hadMacroDefinition())
    return PP.getMacroDefinitionAtLoc(Name, There).getMacroInfo() ==
           PP.getMacroDefinitionAtLoc(Name, Here).getMacroInfo();
  if (isLocal(Word, Example) || (At && isLocal(Word, *At))) {
    const Node *Block = &Example;
    while (Block->Parent && (Block == &Example || !Block->is<CompoundStmt>()))
      Block = Block->Parent;
    return At && At->In == Example.In && !isAmbiguous(Word, *At) &&
           Example.First < At->First && Block->contains(*At);
  }
  auto Meaning = [&](const DeclContext *Scope, SourceLocation Loc) {
    const NamedDecl *D = lookUp(Word, Scope, [&](const NamedDecl &Each) {
      const SourceLocation Declared = Each.getCanonicalDecl()->getLocation();
      return Each.isCXXClassMember() || Declared.isInvalid() ||
             SM.isBeforeInTranslationUnit(SM.getExpansionLoc(Declared), Loc);
    });
    return D ? D->getCanonicalDecl() : nullptr;
  };
  return Meaning(contextOf(Example), There) ==
         Meaning(At ? contextOf(*At)
                    : Example.In->Owner->getTranslationUnitDecl(),
                 Here);
}

std::string Names::fresh(StringRef Wanted, const Node &At, Span Where) {
  FunctionScope &Scope = scopeOf(At);
  Preprocessor &PP = Src.preprocessor();
  // Looking for a name to use again is kept to the first few, to stay linear.
  constexpr unsigned Reusable = 8;
  for (unsigned Try = 0;; ++Try) {
    if (Try > Reusable)
      Try = Reusable + ++Scope.NextNumber[Wanted];
    const std::string Name =
        Try == 0 ? Wanted.str()
                 : Wanted.str() + (llvm::isDigit(Wanted.back()) ? "_" : "") +
                       std::to_string(Try + 1);
    std::vector<Span> &Given = Scope.Given[Name];
    const bool Clashes = llvm::any_of(llvm::reverse(Given), [&](Span Other) {
      return Other.Begin < Where.End && Where.Begin < Other.End;
    });
    if (Clashes || Given.size() > 64 || Scope.Mentioned.contains(Name) ||
        PP.getIdentifierInfo(Name)->hadMacroDefinition() ||
        isMember(Name, At, nullptr))
      continue;
    Given.push_back(Where);
    return Name;
  }
}

bool Names::hidesGlobal(StringRef Name, const Node &At) {
  const ValueDecl &Owner = *At.In->outermost().Owner;
  for (const DeclContext *Scope = Owner.getDeclContext();
       !Scope->isTranslationUnit(); Scope = Scope->getParent())
    if (!Scope->isTransparentContext() && !Scope->isFunctionOrMethod() &&
        !Scope->lookup(&Owner.getASTContext().Idents.get(Name)).empty())
      return true;
  return false;
}

std::optional<std::string> Names::qualifiedName(const NamedDecl &D,
                                                const Node &At) {
  const SourceManager &SM = Src.manager();
  if (!D.getIdentifier() ||
      !SM.isBeforeInTranslationUnit(
          SM.getExpansionLoc(D.getCanonicalDecl()->getLocation()),
          SM.getExpansionLoc(At.S->getBeginLoc())))
    return std::nullopt;
  std::string Name = D.getName().str();
  const NamedDecl *First = &D;
  const DeclContext *Here = At.In->outermost().Owner->getDeclContext();
  for (const DeclContext *Scope = D.getDeclContext();
       !Scope->isTranslationUnit(); Scope = Scope->getParent()) {
    const auto *Namespace = dyn_cast<NamespaceDecl>(Scope);
    if (!Namespace && !Scope->isTransparentContext())
      return std::nullopt;
    if (!Namespace || Namespace->isAnonymousNamespace() ||
        Namespace->isInline())
      continue;
    if (Namespace->Encloses(Here))
      break;
    Name.insert(0, Namespace->getName().str() + "::");
    First = Namespace;
  }
  // In C, a variable often has the name of its struct.
  const bool HasNamesake = llvm::any_of(
      D.getDeclContext()->getRedeclContext()->lookup(D.getDeclName()),
      [&](const NamedDecl *Other) {
        return isa<TypeDecl>(D) && !isa<TypeDecl>(Other->getUnderlyingDecl());
      });
  const bool IsHidden =
      isLocal(First->getName(), At) || isMember(First->getName(), At, First);
  if (HasNamesake || IsHidden)
    return std::nullopt;
  return Name;
}

std::optional<std::string> Names::variableName(const VarDecl &Var,
                                               const Node &At) {
  if (isa<VarTemplateSpecializationDecl>(Var))
    return std::nullopt;
  if (std::optional<std::string> Name = qualifiedName(Var, At))
    return Name;
  const SourceManager &SM = Src.manager();
  if (Var.getDeclContext()->getRedeclContext()->isTranslationUnit() &&
      SM.isBeforeInTranslationUnit(Var.getLocation(), At.S->getBeginLoc()))
    return "::" + Var.getName().str();
  return std::nullopt;
}

std::optional<std::string> Names::typeName(QualType Type, const Node &At) {
  const ASTContext &Ctx = At.In->Owner->getASTContext();
  if (const auto *Typedef = Type->getAs<TypedefType>();
      Typedef && !Typedef->desugar().getCanonicalType().hasQualifiers())
    if (std::optional<std::string> Name =
            qualifiedName(*Typedef->getDecl(), At))
      return Name;
  Type = Type.getUnqualifiedType();
  if (Type->isBuiltinType())
    return Type.getCanonicalType().getAsString(Ctx.getPrintingPolicy());
  if (Type->isPointerType()) {
    const QualType Pointee = Type->getPointeeType();
    const std::optional<std::string> Name = typeName(Pointee, At);
    if (!Name || (Pointee->isPointerType() && Pointee.hasQualifiers()))
      return std::nullopt;
    return std::string(Pointee.isConstQualified() ? "const " : "") +
           (Pointee.isVolatileQualified() ? "volatile " : "") +
           declaration(*Name, "*");
  }
  const TagDecl *Tag = Type->getAsTagDecl();
  if (!Tag || isa<ClassTemplateSpecializationDecl>(Tag))
    return std::nullopt;
  return qualifiedName(*Tag, At);
}

std::string Names::typeName(QualType Type, const Node &At, StringRef Sample,
                            bool IsDependent) {
  if (std::optional<std::string> Name =
          IsDependent ? std::nullopt : typeName(Type, At))
    return *Name;
  return typeOf(Sample, IsDependent || Type.hasQualifiers());
}

std::string Names::typeOf(StringRef Sample, bool MayBeQualified) const {
  std::string Declared = ("decltype(" + Sample + ")").str();
  if (!MayBeQualified && !Sample.starts_with("(") && !Sample.ends_with("]") &&
      !Sample.starts_with("*"))
    return Declared;
  // <cuda_runtime.h> includes <utility>, which cannot do without these traits.
  return Src.preprocessor().getLangOpts().CPlusPlus14
             ? "std::decay_t<" + Declared + ">"
             : "typename std::decay<" + Declared + ">::type";
}

} // namespace cusym
