#include "summary/Names.h"
#include "summary/Positions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Index/USRGeneration.h"

using namespace clang;

namespace cusym {

Question questionAbout(const NamedDecl &D, Question::Kind Is) {
  SmallString<128> USR;
  index::generateUSRForDecl(&D, USR);
  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  Question Q;
  Q.Is = Is;
  Q.USR = USR.str();
  // The text of a call names neither an operator nor a constructor.
  Q.Word = D.getIdentifier() ? D.getName()
           : Method          ? Method->getParent()->getName()
                             : "operator";
  if (const FunctionDecl *Function = D.getAsFunction();
      Function && Function->isReplaceableGlobalAllocationFunction())
    Q.Word = "operator new";
  const NamedDecl *Outermost = &D;
  while (const auto *Class = dyn_cast<RecordDecl>(Outermost->getDeclContext()))
    Outermost = Class;
  Q.Declared = Outermost->getIdentifier() ? Outermost->getName() : "";
  return Q;
}

Standing standingOf(const NamedDecl &D) {
  const SourceManager &SM = D.getASTContext().getSourceManager();
  auto FileOf = [&](const Decl *Each) {
    return Each ? pathOf(SM.getFileID(SM.getExpansionLoc(Each->getLocation())),
                         SM)
                : "";
  };
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  return {FileOf(D.getCanonicalDecl()),
          Function ? FileOf(Function->getDefinition())
                   : FileOf(cast<VarDecl>(D).getDefinition())};
}

static std::string nameOf(const FieldDecl &Field) {
  return (Field.getParent()->getName() + "." + Twine(Field.getFieldIndex()) +
          Field.getName())
      .str();
}

std::optional<std::vector<StoredStep>> stored(const Route &Path) {
  if (Path.has(Selector::Held))
    return std::nullopt;
  std::vector<StoredStep> Steps;
  for (const Selector &Step : Path)
    Steps.push_back(
        {Step.Kind, Step.Index, Step.Field ? nameOf(*Step.Field) : ""});
  return Steps;
}

static const FieldDecl *memberNamed(QualType Type, StringRef Name) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return nullptr;
  for (const FieldDecl *Field : Class->fields())
    if (nameOf(*Field) == Name)
      return Field;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const FieldDecl *Field = memberNamed(Base.getType(), Name))
      return Field;
  return nullptr;
}

/// The type of what a pointer, an array or a class like them leads to.
static QualType elementOf(QualType Type) {
  if (const auto *Holder = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
          Type->getAsCXXRecordDecl());
      Holder &&
      Holder->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
    return Holder->getTemplateArgs()[0].getAsType();
  return Type->isPointerType() ? Type->getPointeeType()
         : Type->isArrayType() ? Type->castAsArrayTypeUnsafe()->getElementType()
                               : Type;
}

std::optional<Route> restored(ArrayRef<StoredStep> Steps, const NamedDecl &D,
                              int Position) {
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  if (Function && Function->isVariadic() &&
      Position == static_cast<int>(Function->getNumParams()))
    return Route{{Selector::Deref}};
  // The name of a C function says nothing of its parameters.
  if ((Function && Position >= static_cast<int>(Function->getNumParams())) ||
      (Position == Crossing::This && !(Method && Method->isInstance())))
    return std::nullopt;
  QualType Type = !Function       ? cast<VarDecl>(D).getType()
                  : Position >= 0 ? Function->getParamDecl(Position)->getType()
                  : Position == Crossing::This ? Method->getThisType()
                                               : Function->getReturnType();
  Route Path;
  for (const StoredStep &Step : Steps) {
    Type = Type.getNonReferenceType();
    const FieldDecl *Field = Step.Kind == Selector::Member
                                 ? memberNamed(Type, Step.Member)
                                 : nullptr;
    if (Step.Kind == Selector::Member && !Field)
      return std::nullopt;
    Path.push_back({Step.Kind, Step.Index, Field});
    Type = Field ? Field->getType() : elementOf(Type);
  }
  return Path;
}

} // namespace cusym
