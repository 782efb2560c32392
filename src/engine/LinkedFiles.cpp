#include "engine/LinkedFiles.h"
#include "checks/Check.h"
#include "support/Archive.h"

using namespace clang;

namespace cusym {

static std::vector<Fault> faultsOf(ArrayRef<std::string> Checks,
                                   const LinkedProgram &Program, FileId File) {
  std::vector<Fault> All;
  for (const LinkedCheck &Each : allLinkedChecks())
    if (llvm::is_contained(Checks, Each.Name))
      for (Fault &Found : Each.Run(Program, File))
        All.emplace_back(std::move(Found)).Check = Each.Name;
  return All;
}

LinkedFacts LinkedFacts::in(const LinkedProgram &Program, FileId File) const {
  LinkedFacts New{Checks, faultsOf(Checks, Program, File), Lookups, {}};
  for (const Lookup &Each : Lookups)
    New.Resolutions.push_back(resolve(Each, File, Program));
  return New;
}

const Resolution *LinkedFiles::find(Lookup What) {
  if (IsFinished)
    return nullptr;
  const auto [Entry, IsNew] = Known.try_emplace(pack(What));
  if (IsNew) {
    if (Own.Program)
      Entry->second = resolve(What, Own.File, *Own.Program);
    Needed.Lookups.push_back(std::move(What));
    Needed.Resolutions.push_back(Entry->second);
  }
  return Entry->second.IsKnown ? &Entry->second : nullptr;
}

const ExternalFlow *LinkedFiles::follow(const Crossing &Way) {
  Lookup What{static_cast<Lookup::KindTy>(Way.Kind), entityOf(*Way.Through),
              Way.Call ? Way.Call->First : 0, Way.Given, Way.Position};
  What.IsStored = Way.Path.size() > 1;
  for (const Selector &Step : Way.Path)
    if (Step.Field && !isLibrary(*Step.Field))
      What.Member = entityOf(*Step.Field);
  const Resolution *Found = find(std::move(What));
  return Found ? &Found->Flow : nullptr;
}

const ExternalUses *LinkedFiles::usesOf(const NamedDecl &D,
                                        ExternalUses::Interest About) {
  const Resolution *Found = find(
      {static_cast<Lookup::KindTy>(Lookup::Mentions + static_cast<int>(About)),
       entityOf(D)});
  return Found ? &Found->Uses : nullptr;
}

std::optional<CallEffects>
LinkedFiles::effectsOf(const FunctionDecl &Callee,
                       ArrayRef<KnownArgument> Given) {
  const Resolution *Found =
      find({Lookup::Effects, entityOf(Callee), 0, Given.vec()});
  return Found ? std::optional(Found->Effects) : std::nullopt;
}

ArrayRef<Fault> LinkedFiles::findFaults(std::vector<std::string> Checks,
                                        const FileSummary &Alone) {
  Surroundings Nothing;
  Needed.Checks = std::move(Checks);
  return Needed.Faults =
             Own.Program
                 ? faultsOf(Needed.Checks, *Own.Program, Own.File)
                 : faultsOf(Needed.Checks, LinkedProgram({&Alone}, Nothing), 0);
}

LinkedFacts LinkedFiles::finish() {
  IsFinished = true;
  return Needed;
}

} // namespace cusym
