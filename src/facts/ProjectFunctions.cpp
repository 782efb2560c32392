#include "cusym/facts/ProjectFunctions.h"

using namespace clang;

namespace cusym {

/// The last of \p Patterns that matches \p Function, or null.
static const ProjectFunctions::Pattern *
lastMatch(ArrayRef<ProjectFunctions::Pattern> Patterns,
          const FunctionDecl &Function) {
  const std::string Name =
      Patterns.empty() ? "" : Function.getQualifiedNameAsString();
  const ProjectFunctions::Pattern *Last = nullptr;
  for (const ProjectFunctions::Pattern &Each : Patterns)
    if (Each.Names.match(Name))
      (Last = &Each)->HasMatched = true;
  return Last;
}

int ProjectFunctions::symbolParameter(const FunctionDecl &Function) const {
  const Pattern *Match = lastMatch(SymbolWrappers, Function);
  return Match ? static_cast<int>(Match->Position) : -1;
}

bool ProjectFunctions::takesDevicePointers(const FunctionDecl &Function) const {
  return lastMatch(DevicePointerFunctions, Function);
}

} // namespace cusym
