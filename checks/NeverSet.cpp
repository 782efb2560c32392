// cuda-symbol-never-set: a kernel needs a variable that nothing has set.
#include "checks/Paths.h"
#include "program/Launches.h"

using namespace clang;

namespace cusym {
namespace {

class NeverSet : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  struct UnsetRead {
    Step Launch;
    const Body *Entry;
    /// Whether an undecided test leads to the launch.
    bool IsDoubtful;
    /// Whether the kernel follows it as a pointer, or only adds it in.
    bool IsFollowed = false, IsOnlyAdded = true;
  };

  void onLaunch(const VarDecl &Var, int64_t Device) override {
    if (S.state().Variables.at(&Var).mayBeSetOn(Device))
      ReadWhenSet.insert(&Var);
  }
  void onEnqueue(const MemoryAccess &Use) override {
    if (Use.isCopy() && Use.Did.Writes)
      Uploaded.insert(Use.Var);
  }
  void onUnsetUse(const Value &V, Need How) override;
  void onEnd() override;
  bool mayMeanZero(const VarDecl &Var, const UnsetRead &Read) const;

  /// One launch is enough to show that a variable has no value.
  llvm::MapVector<const VarDecl *, UnsetRead> Reads;
  llvm::DenseSet<const VarDecl *> Uploaded, ReadWhenSet;
};

} // namespace

void NeverSet::onUnsetUse(const Value &V, Need How) {
  const VarDecl &Var = *V.Lacks;
  const simulation::Settings &Own = S.state().Variables.at(&Var);
  // Any other variable may be a counter, or a flag that starts clear.
  if (Own.Upload || Own.Reset || !Own.Devices.empty() ||
      (How != Need::AsPointer && F.spaceOf(Var) != MemorySpace::Constant))
    return;
  const UnsetRead New{kernelStep(V.From), &S.entry(),
                      S.runningLaunch().IsDoubtful};
  UnsetRead &First = Reads.insert({&Var, New}).first->second;
  if (First.Launch.At != New.Launch.At)
    return;
  First.IsFollowed |= How == Need::AsPointer;
  First.IsOnlyAdded &= How == Need::AsTerm && Var.getType()->isScalarType();
}

bool NeverSet::mayMeanZero(const VarDecl &Var, const UnsetRead &Read) const {
  const bool HasSetter =
      llvm::any_of(S.usersOf(Var).Writers, std::mem_fn(&Body::OnHost));
  // A program that also runs with a value may mean to start from zero.
  if ((ReadWhenSet.contains(&Var) ||
       (!S.isFollowed(*Read.Entry) && HasSetter)) &&
      (!Read.IsFollowed || Read.IsDoubtful))
    return true;
  // A setting that is only added in, and that may be left alone, is optional.
  return Read.IsOnlyAdded && HasSetter && !Uploaded.contains(&Var);
}

void NeverSet::onEnd() {
  for (const auto &[Var, Read] : Reads) {
    if (isMeantToFail(*Read.Launch.At, F) || mayMeanZero(*Var, Read) ||
        !isSetOnlyHere(*Var, Read.Launch, *Read.Entry))
      continue;
    Report &Made = reportAt(
        *Read.Launch.At, Var,
        nameOf(Read.Launch) +
            (Read.IsFollowed ? " follows a pointer in " : " reads ") +
            described(*Var, F) + ", which nothing has set by then; " +
            (Read.IsFollowed ? "the pointer is null" : "it gets zero"));
    noteCalls(Made, Read.Launch)
        .note(*Read.Launch.Inside, "the kernel reads it here");
    for (const SymbolCall *SC : F.callsOf(*Var))
      if (SC->isCopy())
        Made.note(*SC->C.At, SC->isUpload()
                                 ? "this upload has not run by then"
                                 : "this copies from it, and not to it");
  }
}

void checkNeverSet(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<NeverSet>(S, R));
}

/// The launch if it is in \p File, and else the read.
static Fault unsetReadAt(const program::LaunchedRead &Where, FileId File,
                         const LinkedProgram &Program, std::string Text) {
  const program::LinkedCall &Launch = *Where.Launch;
  Fault Made{Launch.From->File == File ? Launch.Site->At.Node
                                       : Where.Read->At.Node,
             std::move(Text)};
  Made.Variable = Where.Read->At.Node;
  if (Launch.From->File == File)
    return Made.note(Program, File, Where.Read->At, "the kernel reads it here");
  return Made.note(Program, Launch.From->File, Launch.Site->At,
                   "the kernel is launched here");
}

std::vector<Fault> findNeverSet(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Variable :
       program::variablesReadIn(File, Program)) {
    if (Variable->Is->DefinedIn.empty())
      Program.hasAllDefinitions(*Variable);
    if (!Variable->Is->StartsUnset)
      continue;
    const std::vector<program::LaunchedRead> Launches = launchesReading(
        *Variable, Program,
        [](const summary::VariableRead &Read) { return !Read.MayBeZero; });
    if (Launches.empty() || !isNeverSetBefore(*Variable, Launches, Program))
      continue;
    // A number that is only added in, and has a setter, is optional.
    const std::vector<program::LaunchedRead> Needs = launchesReading(
        *Variable, Program, [&](const summary::VariableRead &Read) {
          return !Read.MayBeZero &&
                 (!Read.IsOnlyAdded || Variable->Writes.empty() ||
                  isRunByMain(writersOf(*Variable), Program));
        });
    const auto First =
        llvm::find_if(Needs, [&](const program::LaunchedRead &Each) {
          return Each.Reader->File == File;
        });
    if (First == Needs.end())
      continue;
    const bool Follows = First->Read->Follows;
    Fault &Made = Found.emplace_back(unsetReadAt(
        *First, File, Program,
        "kernel '" + First->Launch->Callee->Is->Name +
            (Follows ? "' follows a pointer in " : "' reads ") +
            described(*Variable->Is) + ", which nothing has set by then; " +
            (Follows ? "the pointer is null" : "it gets zero")));
    for (const auto &[In, Write] : Variable->Writes)
      Made.note(Program, In->File, Write->At,
                "this upload has not run by then");
  }
  return Found;
}

} // namespace cusym
