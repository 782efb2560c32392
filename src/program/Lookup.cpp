#include "program/Lookup.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace cusym {

using namespace program;
using llvm::ArrayRef;
using summary::Entity;

RoutineSet program::calleesOf(ArrayRef<const Routine *> Targets) {
  RoutineSet Code(Targets.begin(), Targets.end());
  for (size_t I = 0; I < Code.size(); ++I)
    for (const LinkedCall *Each : Code[I]->Calls)
      if (!Each->Site->IsLaunch)
        Code.insert(Each->Targets.begin(), Each->Targets.end());
  return Code;
}

/// Whether all that \p Call may run is linked.
static bool hasAllTargets(const LinkedCall &Call,
                          const LinkedProgram &Program) {
  return Call.Site->IsLaunch ||
         (!Call.Targets.empty() && !Call.Site->IsVirtual) ||
         (Program.hasAllDefinitions(*Call.Callee) && !Call.Targets.empty());
}

std::optional<CallEffects> program::effectsOf(const RoutineSet &Code,
                                              const LinkedProgram &Program) {
  if (llvm::any_of(Code,
                   [](const Routine *R) { return R->Code->RunsUnseenCode; }))
    return std::nullopt;
  CallEffects All;
  bool IsKnown = true;
  for (const Routine *R : Code) {
    All.Operations |= R->Code->Effects.Operations;
    for (const LinkedCall *Each : R->Calls)
      IsKnown &= hasAllTargets(*Each, Program);
  }
  return IsKnown ? std::optional(All) : std::nullopt;
}

/// The calls that \p Given rules out do not count, such as that of a logger in
/// an error check that is given a success.
static Resolution effectsOfCall(const Symbol &Callee,
                                ArrayRef<KnownArgument> Given, FileId File,
                                const LinkedProgram &Program) {
  if (!Program.hasAllDefinitions(Callee) || Callee.Bodies.empty())
    return {};
  const Routine &Own = *Callee.Bodies.front();
  if (Own.Code->RunsUnseenCode)
    return {};
  llvm::SmallVector<const Routine *> Targets;
  bool IsKnown = true;
  for (const LinkedCall *Each : Own.Calls)
    if (!Each->Site->IsLaunch && Each->Site->Under.passes(Given) != false) {
      IsKnown &= hasAllTargets(*Each, Program);
      Targets.append(Each->Targets);
    }
  const RoutineSet Code = calleesOf(Targets);
  std::optional<CallEffects> Found =
      llvm::any_of(Code, [&](const Routine *R) { return R->File == File; })
          ? std::nullopt
          : effectsOf(Code, Program);
  if (!Found || !IsKnown)
    return {};
  Found->Operations |= Own.Code->Effects.Operations;
  return {true, {}, {}, *Found};
}

static bool hasMain(FileId File, const LinkedProgram &Program) {
  return llvm::any_of(Program.routinesOf(File),
                      [](const Routine *R) { return R->Code->IsMain; });
}

/// What withholds a report or a fix needs no proof that the files are linked.
static Resolution mentionsOf(const Entity &About, FileId File,
                             const LinkedProgram &Program) {
  Resolution Found{true};
  ExternalUses &Uses = Found.Uses;
  const std::optional<std::vector<FileId>> Naming =
      About.USR.empty() ? std::vector<FileId>()
                        : Program.surroundings().filesNaming(
                              File, About, Surroundings::Anywhere);
  Uses.IsMentioned = !Naming || llvm::any_of(*Naming, [&](FileId Each) {
    const FileSummary &Other = *Program.files()[Each];
    return About.Word == "operator new"
               ? Other.ReplacesNew
               : llvm::binary_search(Other.Unread, About.Word);
  });
  for (const auto &[Other, Id] : Program.namesakes(File, About))
    if (About.Kind == Entity::Function ||
        llvm::any_of(Program.symbol(Other, Id).Writes,
                     [&, Other = Other](const auto &Write) {
                       return Write.first->File == Other;
                     })) {
      Uses.IsMentioned = true;
      Uses.IsMentionedWithMain |= hasMain(Other, Program);
    }
  return Found;
}

/// The constants that \p Site hands on if its function gets \p Given.
static std::vector<KnownArgument> relayed(const summary::CallSite &Site,
                                          ArrayRef<KnownArgument> Given) {
  std::vector<KnownArgument> Known;
  for (const auto &[I, Factors] : llvm::enumerate(Site.Relays)) {
    std::optional<int64_t> Sum =
        Factors.empty() ? std::nullopt : std::optional(Factors[0]);
    for (size_t Next = 1; Sum && Next < Factors.size(); ++Next)
      if (const std::optional<int64_t> Value =
              constantAt(static_cast<int>(Next) - 1, Given);
          Factors[Next] != 0)
        Sum = Value ? llvm::checkedMulAdd(*Value, Factors[Next], *Sum)
                    : std::nullopt;
    if (Sum)
      Known.push_back({static_cast<int>(I), *Sum});
  }
  return Known;
}

/// The calls of \p Callee that other files than \p File make on the host.
static std::vector<ExternalCall>
hostCalls(const Symbol &Callee, FileId File, const LinkedProgram &Program,
          llvm::SetVector<const Symbol *> &Way) {
  std::vector<ExternalCall> Calls;
  if (!Way.insert(&Callee))
    return Calls;
  Program.hasAllUses(Callee);
  for (const Routine *Target : Callee.Bodies)
    for (const LinkedCall *Each : Target->Callers) {
      const Routine &From = *Each->From;
      if (From.File == File || Target->Code->IsOnDevice)
        continue;
      for (const std::vector<KnownArgument> &Given : Each->Site->Given)
        Calls.push_back({Program.placeOf(From.File, Each->Site->At,
                                         "'" + Callee.Is->Name +
                                             "' is called from host code here"),
                         Given});
      if (!Each->Site->Relays.empty())
        for (const ExternalCall &Outer :
             hostCalls(*From.Is, From.File, Program, Way))
          Calls.push_back({Outer.At, relayed(*Each->Site, Outer.Given)});
    }
  return Calls;
}

/// What other files have against blocking calls in the callers of \p About.
static std::string hazardOf(const Entity &About, const Symbol &Own, FileId File,
                            const LinkedProgram &Program) {
  std::string Worst;
  auto Add = [&](FileId Home, const Entity &Function, const Symbol &S) {
    Program.hasAllUses(S);
    for (const auto &[Other, Id] : Program.namesakes(Home, Function))
      Worst = std::max(Worst, Program.files()[Other]->Entities[Id].Hazard);
  };
  Add(File, About, Own);
  RoutineSet Callers(Own.Bodies.begin(), Own.Bodies.end());
  addCallers(Callers, [&](const LinkedCall &Each) {
    return Each.From->File != File && !Each.From->Code->IsOnDevice;
  });
  for (const Routine *Each : Callers)
    if (Each->File != File && !Each->Code->IsMain)
      Add(Each->File, *Each->Is->Is, *Each->Is);
  return Worst;
}

Resolution resolve(const Lookup &What, FileId File,
                   const LinkedProgram &Program) {
  if (What.Kind == Lookup::Mentions)
    return mentionsOf(What.About, File, Program);
  if (What.Kind == Lookup::HiddenHazards)
    return {Program.surroundings().mayOthersPerform(
        File, {Operation::BeginCapture, Operation::CallBack})};
  const Symbol *Own = Program.find(File, What.About);
  if (!Own)
    return {};
  if (What.Kind == Lookup::Effects)
    return effectsOfCall(*Own, What.Given, File, Program);
  if (What.Kind <= Lookup::Global)
    return trace(What, File, Program);
  Resolution Found;
  if (llvm::SetVector<const Symbol *> Way; What.Kind == Lookup::HostCalls)
    Found.Uses.Calls = hostCalls(*Own, File, Program, Way);
  else
    Found.Uses.Hazard = hazardOf(What.About, *Own, File, Program);
  Found.IsKnown = !Found.Uses.Calls.empty() || !Found.Uses.Hazard.empty();
  return Found;
}

} // namespace cusym
