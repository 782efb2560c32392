// The user's code that a library runs with no call to show it, such as the
// deleter in reset() or the constructor in a map's operator[].
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

bool Machine::mayAct(const Body &B) {
  if (Relevant.contains(&B) || !B.OnHost)
    return Relevant.contains(&B);
  const Summary Own = summaryOf(B);
  return Own.Unseen || Own.Does.Operations;
}

/// Whether \p Method copies, moves or destroys its object.
static bool managesObject(const CXXMethodDecl &Method) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Method);
  return isa<CXXDestructorDecl>(Method) ||
         Method.getOverloadedOperator() == OO_Equal ||
         (Constructor && Constructor->isCopyOrMoveConstructor());
}

bool Machine::runsUserCode(QualType Type, bool IsPart,
                           llvm::SmallPtrSetImpl<const Decl *> &Seen) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return !IsPart && (Type->isFunctionType() || Type->isFunctionPointerType());
  if (!Seen.insert(Class).second)
    return false;
  if (isLibrary(*Class))
    return hasTrait(Class, Trait::HidesType) ||
           llvm::any_of(typeArguments(Class), [&](QualType Each) {
             return runsUserCode(Each, false, Seen);
           });
  // An empty class is a deleter or an allocator.
  if (Class->isPolymorphic() ||
      (!IsPart && (Class->isEmpty() || Class->isLambda())))
    return true;
  auto Runs = [&](const CXXMethodDecl *Method) {
    if (!Method->isUserProvided() || Method->getIdentifier())
      return false;
    const Body *Own = Index.bodyOf(Method);
    // A template's method that has no body is never called.
    return managesObject(*Method) ||
           (Own ? mayAct(*Own) : !Method->isTemplateInstantiation());
  };
  return llvm::any_of(Class->methods(), Runs) ||
         llvm::any_of(Class->bases(),
                      [&](const CXXBaseSpecifier &Base) {
                        return runsUserCode(Base.getType(), true, Seen);
                      }) ||
         llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
           return runsUserCode(Field->getType(), true, Seen);
         });
}

bool Machine::runsUserCode(QualType Type) {
  llvm::SmallPtrSet<const Decl *, 8> Seen;
  return runsUserCode(Type, false, Seen);
}

bool Machine::runsUserMembers(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  if (C.has(Trait::Measures) || C.has(Trait::Views) ||
      (Method && hasTrait(Method->getParent(), Trait::Iterator)))
    return false;
  auto Runs = [&](const Node *Each) {
    const QualType Type = Each->type();
    return callTargets(*Each).empty() &&
           runsUserCode(Type->isPointerType() ? Type->getPointeeType() : Type);
  };
  return Runs(C.Object ? C.Object : C.At) || llvm::any_of(C.Args, Runs);
}

} // namespace cusym::simulation
