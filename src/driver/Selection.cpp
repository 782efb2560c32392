#include "driver/Selection.h"
#include "support/Files.h"
#include "support/Git.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

std::string topOf(ArrayRef<Job> Jobs) {
  const std::string Here = realPath(".");
  const std::optional<std::string> Own = workTreeOf(Here);
  if (Jobs.empty() || (Own && any_of(Jobs, [&](const Job &J) {
                         return isInside(realPath(J.File), *Own);
                       })))
    return Own.value_or(Here);
  return workTreeOf(realPath(Jobs[0].File)).value_or(Here);
}

static Expected<std::vector<ChangedPath>> changedFiles(StringRef Top,
                                                       const RunOptions &O) {
  std::vector<ChangedPath> All;
  if (O.PathsChanged)
    for (const std::string &Path : O.Paths)
      All.push_back({absolutePath(Path, realPath("."))});
  if (O.Changed.empty())
    return All;
  if (!workTreeOf(Top))
    return failure("--changed needs a git repository, and there is none here");
  for (const bool IsUntracked : {false, true}) {
    Expected<std::vector<std::string>> Paths =
        IsUntracked ? untrackedPaths(Top) : changedPaths(Top, O.Changed);
    if (!Paths)
      return failure("--changed " + O.Changed + ": " +
                     toString(Paths.takeError()));
    for (std::string &Path : *Paths)
      All.push_back({std::move(Path), IsUntracked});
  }
  // A source that is no longer included becomes a unit of its own.
  Expected<std::vector<std::string>> Includers =
      changedPaths(Top, O.Changed, "#[ \t]*include.*\\.[cC][uU][\">]");
  if (!Includers)
    return Includers.takeError();
  if (!Includers->empty())
    All.push_back({Top.str()});
  return All;
}

static void addNewSources(std::vector<Job> &Jobs, ArrayRef<ChangedPath> Paths,
                          Project &Sources) {
  std::set<std::string> Known;
  for (const Job &J : Jobs)
    Known.insert(J.Reads.Files.begin(), J.Reads.Files.end());
  for (const auto &[Path, IsUntracked] : Paths)
    if (isCudaSource(Path) && sys::fs::exists(Path) && Sources.isWanted(Path) &&
        Known.insert(realPath(Path)).second)
      Jobs.emplace_back(Sources.jobFor(Path)).IsFound = true;
}

Expected<Changes> changesOf(std::vector<Job> &Jobs, const Program &P,
                            const RunOptions &O) {
  Expected<std::vector<ChangedPath>> Paths = changedFiles(P.Top, O);
  if (!Paths)
    return Paths.takeError();
  if (O.PathsChanged || O.Paths.empty())
    addNewSources(Jobs, *Paths, *P.Sources);
  return Changes(*Paths, *P.Sources, Jobs);
}

std::vector<Job> keepAffected(std::vector<Job> &Jobs, const Changes &Made,
                              bool AllMayHoldFindings) {
  std::vector<Job> Unaffected;
  for (Job &J : std::exchange(Jobs, {})) {
    if (!sourceFiles().exists(J.File))
      continue;
    const bool IsSure = Made.affect(J);
    if (!J.WantsLinkedFindings)
      J.WantsLinkedFindings = !IsSure && !J.IsAuxiliary && Made.touchCode() &&
                              (J.Reads.MayHoldFinding ||
                               Made.mayBeIncludedBy(J) || AllMayHoldFindings);
    J.IsAuxiliary |= !IsSure;
    (IsSure || J.WantsLinkedFindings ? Jobs : Unaffected)
        .push_back(std::move(J));
  }
  return Unaffected;
}

void confirmAffected(MutableArrayRef<Job> Jobs, ArrayRef<Outcome> Outcomes,
                     const Changes &Made) {
  for (auto [J, Result] : zip(Jobs, Outcomes))
    if (J.WantsLinkedFindings && Made.mayBeIncludedBy(J) &&
        (!Result.Lacks.empty() || Result.Is == Outcome::Failed ||
         any_of(Result.Sources,
                [&](const SourceFile &S) { return Made.include(S.Path); })))
      J.IsAuxiliary = false;
}

/// Dealing out the sorted files spreads each folder's heavy ones evenly.
std::vector<Job> keepShard(std::vector<Job> &Jobs, const RunOptions &O) {
  sort(Jobs, [](const Job &A, const Job &B) {
    return std::tie(A.File, A.Command) < std::tie(B.File, B.Command);
  });
  std::vector<Job> Others;
  size_t Number = 0;
  for (Job &J : std::exchange(Jobs, {}))
    (Number++ % O.Shards == O.Shard - 1 ? Jobs : Others)
        .push_back(std::move(J));
  return Others;
}

Error addAuxiliaries(std::vector<Job> &Jobs, StringRef What, Batch &Parser,
                     Program &P) {
  std::vector<const Job *> Added;
  for (Job &J : Jobs) {
    J.IsAuxiliary = true;
    J.WantsLinkedFindings = false;
    Added.push_back(&J);
  }
  Expected<std::vector<Outcome>> Outcomes = Parser.run(Added, What);
  if (!Outcomes)
    return Outcomes.takeError();
  append_range(P.Jobs, Added);
  append_range(P.Outcomes, *Outcomes);
  P.dropFragments();
  return Error::success();
}

/// Whether \p J may include one of \p Files.
static bool mayInclude(const Job &J, const std::set<std::string> &Files) {
  const Closure &C = J.Reads;
  auto HasName = [&](StringRef Spelling) {
    return any_of(Files, [&](StringRef File) {
      return (Spelling.empty() && !isCudaSource(File)) ||
             sys::path::filename(File) == sys::path::filename(Spelling);
    });
  };
  return any_of(C.Files,
                [&](const std::string &F) { return Files.count(F); }) ||
         any_of(C.Unresolved, HasName) || any_of(C.FromLibraries, HasName);
}

void keepIncluders(std::vector<Job> &Jobs, const Program &P) {
  const std::set<std::string> Headers(P.Headers.begin(), P.Headers.end());
  erase_if(Jobs, [&](const Job &J) {
    return !Headers.empty() && J.IsAuxiliary && !J.WantsLinkedFindings &&
           J.Error.empty() && !mayInclude(J, Headers);
  });
}

std::vector<Job> includersOfFragments(Program &P) {
  std::set<std::string> Broken;
  for (const auto &[J, O] : zip(P.Jobs, P.Outcomes))
    if (J->IsNamed && J->IsLinkUnknown &&
        (O.Is == Outcome::Failed || !O.LeftOut.empty()))
      Broken.insert(realPath(J->File));
  std::vector<Job> Others = P.Sources->jobsAround(Broken), Chosen;
  std::set<StringRef> Included;
  for (const Job &J : Others)
    if (!J.Reads.Files.empty())
      Included.insert(std::next(J.Reads.Files.begin()), J.Reads.Files.end());
  for (const std::string &File : Broken) {
    const Job *Best = nullptr;
    for (const Job &J : Others)
      if (is_contained(J.Reads.Files, File) && J.Reads.Files[0] != File &&
          !Included.count(J.Reads.Files[0]) &&
          (!Best || J.Reads.Files.size() < Best->Reads.Files.size()))
        Best = &J;
    if (!Best)
      continue;
    P.Headers.push_back(File);
    if (none_of(Chosen, [&](const Job &J) { return J.File == Best->File; }))
      Chosen.push_back(*Best);
  }
  return Chosen;
}

void keepPeers(std::vector<Job> &Others, const Program &P) {
  std::set<std::string> Headers;
  for (const Outcome &O : P.Outcomes)
    for (const FileCopy &Copy : O.Copies)
      Headers.insert(Copy.DeclaredIn);
  erase_if(Others, [&](const Job &J) { return !mayInclude(J, Headers); });
}

std::vector<Job> partiesToFixes(Project &Sources, const Program &P) {
  std::set<std::string> Units, Edited, Names;
  for (const auto &[J, O] : zip(P.Jobs, P.Outcomes)) {
    Units.insert(realPath(J->File));
    for (const UnitFinding &F : O.Findings)
      for (const TextEdit &E : F.Shown.Edits)
        Edited.insert(E.File);
    for (const Conversion &C : O.Conversions)
      if (!C.LinkedName.empty())
        Names.insert(C.LinkedName);
  }
  if (Edited.empty())
    return {};
  std::set<std::string> Around = Edited;
  Around.insert(Units.begin(), Units.end());
  StringMap<bool> Known;
  auto HasName = [&](const std::string &File) {
    const auto [Entry, IsNew] = Known.try_emplace(File);
    if (IsNew && !Names.empty()) {
      const std::string Text = textOf(File);
      Entry->second = any_of(
          Names, [&](StringRef N) { return StringRef(Text).contains(N); });
    }
    return Entry->second;
  };
  std::vector<Job> Others = Sources.jobsAround(Around);
  erase_if(Others, [&](const Job &J) {
    return Units.count(realPath(J.File)) ||
           !(mayInclude(J, Edited) ||
             (!J.IsHost && any_of(J.Reads.Files, HasName)));
  });
  return Others;
}

} // namespace cusym
