#include "driver/LibraryBodies.h"
#include "cusym/runtime/Libraries.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cusym {

bool isSkippable(const Decl &D) {
  return !D.isTemplated() && !D.getAsFunction()->isTemplateInstantiation() &&
         D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

static ArrayRef<TemplateArgument> argumentsOf(const Decl &D) {
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&D))
    return Class->getTemplateArgs().asArray();
  if (const auto *Var = dyn_cast<VarTemplateSpecializationDecl>(&D))
    return Var->getTemplateArgs().asArray();
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  const TemplateArgumentList *List =
      Function ? Function->getTemplateSpecializationArgs() : nullptr;
  return List ? List->asArray() : ArrayRef<TemplateArgument>();
}

bool InstantiationFilter::involvesUser(const Decl &D) {
  if (const auto It = Known.find(&D); It != Known.end())
    return It->second;
  const DeclContext *Around = D.getDeclContext()->getRedeclContext();
  const bool Does =
      !isLibrary(D) || involvesUser(argumentsOf(D)) ||
      (!Around->isFileContext() && involvesUser(*cast<Decl>(Around)));
  return Known[&D] = Does;
}

bool InstantiationFilter::involvesUser(QualType Type) {
  const clang::Type &T = *Type.getCanonicalType();
  if (isa<BuiltinType, ComplexType, clang::VectorType>(T))
    return false;
  if (const TagDecl *Tag = T.getAsTagDecl())
    return involvesUser(*Tag);
  if (isa<clang::PointerType, ReferenceType>(T))
    return involvesUser(T.getPointeeType());
  if (const auto *Array = dyn_cast<clang::ArrayType>(&T))
    return involvesUser(Array->getElementType());
  const auto *Function = dyn_cast<FunctionProtoType>(&T);
  return !Function || involvesUser(Function->getReturnType()) ||
         llvm::any_of(Function->param_types(),
                      [&](QualType Each) { return involvesUser(Each); });
}

bool InstantiationFilter::involvesUser(ArrayRef<TemplateArgument> Arguments) {
  return llvm::any_of(Arguments, [&](const TemplateArgument &A) {
    switch (A.getKind()) {
    case TemplateArgument::Type:
      return involvesUser(A.getAsType());
    case TemplateArgument::Integral:
      return involvesUser(A.getIntegralType());
    case TemplateArgument::Pack:
      return involvesUser(A.pack_elements());
    case TemplateArgument::Template: {
      const TemplateDecl *Template = A.getAsTemplate().getAsTemplateDecl();
      return !Template || involvesUser(*Template);
    }
    default:
      return true;
    }
  });
}

void InstantiationFilter::consider(Sema &S, FunctionDecl &Function) {
  auto &Queue = S.PendingInstantiations;
  if (IsOff || Queue.empty() || Queue.back().first != &Function)
    return;
  // The user may yet define what a library only declares.
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  if (!Pattern || !Pattern->isThisDeclarationADefinition() ||
      !isLibrary(*Pattern) || involvesUser(Function))
    return;
  Held.emplace_back(&Function, Queue.back().second);
  Queue.pop_back();
}

bool InstantiationFilter::extendsLibrary(const NamedDecl &D) {
  const ArrayRef<TemplateArgument> Arguments = argumentsOf(D);
  if (!Arguments.empty() && !D.isTemplated() && involvesUser(Arguments))
    return false;
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&D))
    return isLibrary(*Class->getSpecializedTemplate());
  if (const auto *Var = dyn_cast<VarTemplateSpecializationDecl>(&D))
    return isLibrary(*Var->getSpecializedTemplate());
  // As with "typedef unsigned uint;" or "namespace std { class mutex; }".
  if (const auto *Tag = dyn_cast<TagDecl>(&D);
      Tag ? !Tag->isThisDeclarationADefinition()
          : isa<TypedefNameDecl>(D) && !D.isFirstDecl())
    return false;
  // All unnamed namespaces of one scope are one, but that makes it no
  // library's.
  const auto *Around = cast<Decl>(D.getDeclContext()->getRedeclContext());
  while (isa<NamespaceDecl>(Around) &&
         cast<NamespaceDecl>(Around)->isAnonymousNamespace())
    Around = cast<Decl>(Around->getDeclContext()->getRedeclContext());
  return isLibrary(*D.getCanonicalDecl()) ||
         (!isa<TranslationUnitDecl>(Around) &&
          isLibrary(*Around->getCanonicalDecl()));
}

/// Adds what the user declares in \p Scope and its namespaces to \p Found.
static void listOwn(const DeclContext &Scope,
                    std::vector<const NamedDecl *> &Found) {
  for (const Decl *D : Scope.noload_decls()) {
    if (D->isImplicit() || isLibrary(*D))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      listOwn(*cast<DeclContext>(D), Found);
    else if (isa<NamedDecl>(D) && !isa<UsingDirectiveDecl>(D))
      Found.push_back(cast<NamedDecl>(D));
  }
}

/// Whether a call in a library may find \p D through an argument of a global
/// type, such as float3, and so come to a template of the user's.
static bool isFoundByArguments(const NamedDecl &D) {
  if (!D.getDeclContext()->getRedeclContext()->isTranslationUnit())
    return false;
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  const CXXRecordDecl *Result = Function ? Function->getReturnType()
                                               .getNonReferenceType()
                                               ->getAsCXXRecordDecl()
                                         : nullptr;
  return isa<FunctionTemplateDecl, UsingDecl>(D) ||
         (Result && !isLibrary(*Result));
}

void InstantiationFilter::finish(Sema &S, ArrayRef<Word> Words,
                                 const Prelude *Used) {
  const SourceManager &SM = S.getSourceManager();
  std::vector<const NamedDecl *> Own;
  listOwn(*S.Context.getTranslationUnitDecl(), Own);
  // The last place where a library has each of the user's names.
  llvm::DenseMap<const IdentifierInfo *, SourceLocation> Mentions;
  for (const NamedDecl *D : Own)
    Mentions.try_emplace(D->getIdentifier());
  for (const Word &W : llvm::reverse(Words))
    if (const auto It = Mentions.find(W.Name); It != Mentions.end() &&
                                               It->second.isInvalid() &&
                                               SM.isInSystemHeader(W.At))
      It->second = W.At;

  IsOff = llvm::any_of(Own, [&](const NamedDecl *D) {
    const IdentifierInfo *Name = D->getIdentifier();
    const SourceLocation Last = Mentions.lookup(Name);
    if (Last.isValid() && SM.isBeforeInTranslationUnit(D->getLocation(), Last))
      return true;
    return extendsLibrary(*D) ||
           (isFoundByArguments(*D) &&
            (!Name || Last.isValid() || mentions(Used, Name->getName())));
  });
  if (IsOff)
    for (const auto &[Function, Point] : std::exchange(Held, {}))
      S.PendingInstantiations.emplace_back(Function, Point);
}

} // namespace cusym
