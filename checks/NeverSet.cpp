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
                         const LinkedProgram &Program) {
  const program::LinkedCall &Launch = *Where.Launch;
  const bool Follows = Where.Read->Follows;
  Fault Made{Launch.From->File == File ? Launch.Site->At.Node
                                       : Where.Read->At.Node,
             "kernel '" + Launch.Callee->Is->Name +
                 (Follows ? "' follows a pointer in " : "' reads ") +
                 described(*Program.symbol(File, Where.Read->Variable).Is) +
                 ", which nothing has set by then; " +
                 (Follows ? "the pointer is null" : "it gets zero")};
  Made.Variable = Where.Read->At.Node;
  if (Launch.From->File == File)
    return Made.note(Program, File, Where.Read->At, "the kernel reads it here");
  return Made.note(Program, Launch.From->File, Launch.Site->At,
                   "the kernel is launched here");
}

/// Whether the function of \p Launch, or a callee after it, copies memory.
static bool fetchesResults(const program::Event &Launch) {
  auto Copies = [](const program::Routine *R) {
    return R->Code->Effects.mayPerform(Operation::Download) ||
           R->Code->Effects.mayPerform(Operation::Copy);
  };
  return Copies(Launch.In) ||
         llvm::any_of(Launch.In->Calls, [&](const program::LinkedCall *Each) {
           return Launch.When < Each->Site->When &&
                  llvm::any_of(Each->Targets, Copies);
         });
}

/// A launch that no upload can come before, though one comes before the others.
static std::optional<Fault> findUncoveredLaunch(const program::Symbol &Variable,
                                                const LinkedProgram &Program,
                                                FileId File) {
  // Zero is no value to multiply by, or to follow.
  const program::LaunchMap Launches = program::launchEvents(
      Variable, Program, [](const summary::VariableRead &Read) {
        return !Read.MayBeZero && (Read.IsFactor || Read.Follows);
      });
  llvm::SmallVector<const program::Event *> Covered;
  llvm::copy_if(llvm::make_first_range(Launches), std::back_inserter(Covered),
                [&](const program::Event *Each) {
                  return followsUpload(*Each, Variable);
                });
  for (const auto &[Launch, Use] : Launches) {
    // A launch ahead of the upload may be a warm-up, whose results are ignored.
    if (Covered.empty() || Use.Reader->File != File ||
        llvm::any_of(Covered,
                     [&, Launch = Launch](const program::Event *Each) {
                       return Each->In == Launch->In ||
                              (Each->Call->Callee->Is->Name ==
                                   Launch->Call->Callee->Is->Name &&
                               !fetchesResults(*Launch));
                     }) ||
        !isNeverSetBefore(Variable, Use, Program))
      continue;
    Fault Made = unsetReadAt(Use, File, Program);
    for (const program::Event *Each : Covered)
      Made.note(Program, *Each,
                "'" + Each->In->Is->Is->Name +
                    "' uploads it before this other launch");
    return Made;
  }
  return std::nullopt;
}

/// A member that a kernel reads, and the host sets or the kernel multiplies by,
/// but that no upload reaches.
static std::optional<Fault> findUnsentMember(const program::Symbol &Variable,
                                             const LinkedProgram &Program,
                                             FileId File) {
  const llvm::SmallVector<const program::Event *> Uploads =
      program::onlyUploadsOf(Variable);
  auto IsUnsent = [&](const summary::VariableRead &Read) {
    return Read.Offset > 0 && !Read.MayBeZero &&
           llvm::all_of(Uploads, [&](const program::Event *Each) {
             const summary::Payload &Data = Each->Upload->Data;
             return Data.Offset >= 0 && Data.Bytes.Factor &&
                    Data.Bytes.Terms.empty() &&
                    Data.Offset + Data.Bytes.Factor <= Read.Offset;
           });
  };
  if (Uploads.empty() || llvm::any_of(Uploads, [&](const program::Event *Each) {
        return Each->In->File != File;
      }))
    return std::nullopt;
  for (const program::LaunchedRead &Use :
       launchesReading(Variable, Program, IsUnsent)) {
    const program::Symbol &Member =
        *memberRead(*Use.Reader, *Use.Read, Program);
    Program.hasAllUses(Member);
    if ((Member.Events.empty() && !Use.Read->IsFactor) ||
        !Program.hasAllUses(Variable, LinkedProgram::Unread))
      continue;
    const program::Event &Last =
        **llvm::max_element(Uploads, [](auto *A, auto *B) {
          return A->Upload->Data.Offset < B->Upload->Data.Offset;
        });
    Fault Made{Last.At.Node,
               "upload to " + described(*Variable.Is) + " ends before '" +
                   Member.Is->Name + "', which kernel '" +
                   Use.Launch->Callee->Is->Name + "' reads; it gets zero",
               Last.Upload->NameNode, "upload that member too"};
    if (!Member.Events.empty())
      Made.note(Program, *Member.Events.front(), "the host sets it here");
    return Made.noteUse(Program, Use);
  }
  return std::nullopt;
}

std::vector<Fault> findNeverSet(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Shared :
       program::variablesReadIn(File, Program)) {
    const program::Symbol Variable = Program.asSeenFrom(File, *Shared);
    if (Variable.Is->DefinedIn.empty())
      Program.hasAllDefinitions(Variable);
    if (!Variable.Is->StartsUnset)
      continue;
    const std::vector<program::LaunchedRead> Launches = launchesReading(
        Variable, Program,
        [](const summary::VariableRead &Read) { return !Read.MayBeZero; });
    if (Launches.empty())
      continue;
    if (!isNeverSetBefore(Variable, Launches, Program)) {
      std::optional<Fault> Own = findUncoveredLaunch(Variable, Program, File);
      if (!Own)
        Own = findUnsentMember(Variable, Program, File);
      if (Own)
        Found.push_back(std::move(*Own));
      continue;
    }
    // A number that is only added in, and has a setter, is optional.
    const std::vector<program::LaunchedRead> Needs = launchesReading(
        Variable, Program, [&](const summary::VariableRead &Read) {
          return !Read.MayBeZero &&
                 (!Read.IsOnlyAdded || Variable.Writes.empty() ||
                  isRunByMain(writersOf(Variable), Program));
        });
    const auto First =
        llvm::find_if(Needs, [&](const program::LaunchedRead &Each) {
          return Each.Reader->File == File;
        });
    if (First == Needs.end())
      continue;
    Fault &Made = Found.emplace_back(unsetReadAt(*First, File, Program));
    for (const auto &[In, Write] : Variable.Writes)
      Made.note(Program, In->File, Write->At,
                "this upload has not run by then");
  }
  return Found;
}

} // namespace cusym
