#include "summary/Summary.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cusym {

std::vector<std::string> describe(const FileSummary &Summary) {
  using namespace summary;
  auto NameOf = [&](EntityId Id) {
    return "'" + Summary.Entities[Id].Name + "'";
  };
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> Lines;
  for (const auto &[Id, E] : enumerate(Summary.Entities)) {
    if (E.Kind != Entity::DeviceVariable)
      continue;
    Lines.insert((E.DefinedIn.empty() ? "it declares " : "it defines ") +
                 NameOf(Id) + (E.StartsUnset ? ", with no initialiser" : ""));
    if (binary_search(Summary.Unread, E.Word))
      Lines.insert("text that yields no code may set " + NameOf(Id));
  }
  for (const Function &Each : Summary.Functions) {
    const std::string Subject = Each.Is ? NameOf(Each.Is) : "device code";
    for (const VariableWrite &Write : Each.Writes)
      Lines.insert(Subject + (Write.NameNode ? " uploads " : " may set ") +
                   NameOf(Write.Variable));
    for (const VariableRead &Read : Each.Reads)
      Lines.insert(Subject +
                   (Read.Follows ? " follows a pointer in " : " reads ") +
                   NameOf(Read.Variable));
    for (const CallSite &Site : Each.Calls)
      if (Site.IsLaunch)
        Lines.insert(Subject + " launches " + NameOf(Site.Callee));
  }
  return Lines.takeVector();
}

} // namespace cusym
