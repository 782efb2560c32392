#include "driver/Run.h"
#include "driver/Configurations.h"
#include "driver/UnusedComments.h"
#include "support/Files.h"
#include "support/Git.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cusym {

Expected<Project> projectOf(const RunOptions &O) {
  ProjectOptions Wanted = O.Project;
  Wanted.FollowsLibraries = O.followsChange();
  // What is wrong with the configuration is said for the files that have it.
  const std::string First = realPath(O.Paths.empty() ? "." : O.Paths[0]);
  if (const auto Tidy = expectedToOptional(
          Configuration(O.Batch.Checks)
              .forFile(sys::fs::is_directory(First) ? First + "/any.cu"
                                                    : First)))
    Wanted.WantsHostFiles = checksOrdinaryMemory(*Tidy);
  if (!O.followsChange() || (!O.PathsChanged && !O.Paths.empty()))
    return Project::openAround(Wanted, O.Paths);
  // A change reaches beyond the working directory.
  Expected<Project> Here = Project::open(Wanted);
  const std::optional<std::string> Top = workTreeOf(realPath("."));
  if (!Here || !Top || Wanted.ExtraFlags ||
      (Here->hasCudaEntries() && !Here->isAbove()))
    return Here;
  Wanted.Root =
      Here->settings().Folder.empty() ? *Top : Here->settings().Folder;
  Expected<Project> Around = Project::openAround(O.Project, {});
  if (Around && Around->hasCudaEntries() && Wanted.Build.empty())
    Wanted.Build = Around->buildFolder();
  consumeError(Around.takeError());
  return Project::open(Wanted);
}

std::vector<UncheckedFile> uncheckedFiles(Project &Sources, StringSet<> Read,
                                          ArrayRef<Outcome> Outcomes) {
  for (const Outcome &Each : Outcomes)
    for (const SourceFile &S : Each.Sources)
      Read.insert(S.Path);
  std::vector<UncheckedFile> All;
  for (const auto &[File, Reason] : Sources.uncheckedFiles(Read))
    All.push_back({File, Reason});
  return All;
}

static Error checkSomethingIsEnabled(ArrayRef<Job> Jobs, const RunOptions &O) {
  Configuration Config(O.Batch.Checks);
  for (const Job &J : Jobs) {
    Expected<clang::tidy::ClangTidyOptions> Tidy = Config.forFile(J.File);
    if (!Tidy)
      return Tidy.takeError();
    if (!enabledChecks(Tidy->Checks.value_or("")).empty())
      return Error::success();
  }
  return Jobs.empty() ? Error::success()
                      : failure("no check is enabled; see --checks and the "
                                ".clang-tidy files");
}

static Results resultsOf(const Program &P, std::vector<Finding> Findings,
                         const RunOptions &Asked) {
  Results R{std::move(Findings), {}, 0, 0, P.Root, P.Top};
  for (const auto &[I, O] : enumerate(P.Outcomes)) {
    if (!P.counts(I))
      continue;
    R.Analysed += O.Is == Outcome::Analysed;
    R.PassedOver += O.Is == Outcome::PassedOver;
    if (O.Is == Outcome::Failed)
      R.Failures.push_back(
          {realPath(P.Jobs[I]->File), P.shortened(O.Error), O.Cure, O.Cause});
    else if (!O.Lacks.empty())
      R.LackingHeaders.push_back({realPath(P.Jobs[I]->File), O.Lacks});
  }
  for (const std::string &Header : P.Headers)
    if (none_of(P.Outcomes,
                [&](const Outcome &O) { return O.hasRead(Header); }))
      R.Failures.push_back(
          {Header, "no CUDA file of the project includes it",
           "name a .cu file that does, or give the build folder with -p"});
  R.Unfollowed = P.unfollowed();
  R.HasFailed = !R.Failures.empty() &&
                (!Asked.AllowErrors || all_of(P.Outcomes, [](const Outcome &O) {
                  return O.Sources.empty();
                }));
  return R;
}

Run::Run(Project &Sources, std::vector<Job> Given, const RunOptions &O,
         const Baseline *Accepted)
    : O(O), Accepted(Accepted), Jobs(std::move(Given)),
      P{{}, {}, Sources.headers(), realPath("."), topOf(Jobs), &Sources} {}

Error Run::select(StringRef BaselinePath) {
  Expected<Changes> Found = changesOf(Jobs, P, O);
  if (!Found)
    return Found.takeError();
  Made = std::make_unique<Changes>(std::move(*Found));
  HasFiles = !O.followsChange() || any_of(Jobs, [](const Job &J) {
    return sourceFiles().exists(J.File);
  });
  if (!HasFiles)
    return Error::success();
  for (const Job &J : Jobs) {
    Covered.insert(realPath(J.File));
    Covered.insert(J.Reads.Files.begin(), J.Reads.Files.end());
  }
  keepIncluders(Jobs, P);
  // What an older baseline hid may now be shown in any file.
  if (O.followsChange() && !(Accepted && Made->include(realPath(BaselinePath))))
    Peers = keepAffected(Jobs, *Made, P.Sources->wantsHostFiles());
  if (Error E = checkSomethingIsEnabled(Jobs, O))
    return E;
  if (O.Shards > 1 && !P.Headers.empty())
    return failure("--shard cannot be combined with a header, which any "
                   "shard's files may include");
  if (O.Shards > 1)
    append_range(Peers, keepShard(Jobs, O));
  return Error::success();
}

Error Run::analyse(decltype(BatchOptions::Progress) Progress) {
  BatchOptions Settings = O.Batch;
  Settings.Progress = std::move(Progress);
  Settings.BeginsWithAll = Peers.empty();
  Parser = std::make_unique<Batch>(std::move(Settings));
  Links = std::make_unique<Linker>(*Parser);
  // Only a run that has all the allocations can tell where their memory goes.
  const bool HasAll = O.Batch.UseShortcuts && O.Paths.empty() &&
                      !O.followsChange() && O.Shards == 1 &&
                      !P.Sources->isAbove();
  for (const Job &J : Jobs)
    (HasAll && J.WantsLinkedFindings ? P.Waiting : P.Jobs).push_back(&J);
  if (Error E = Parser->run(P.Jobs, "files").moveInto(P.Outcomes))
    return E;
  confirmAffected(Jobs, P.Outcomes, *Made);
  Wholes = includersOfFragments(P);
  if (Error E = Wholes.empty()
                    ? Error::success()
                    : addAuxiliaries(Wholes, "files that include a named one",
                                     *Parser, P))
    return E;
  keepPeers(Peers, P);
  if (Error E =
          addAuxiliaries(Peers, "files that share a variable", *Parser, P))
    return E;
  return Links->link(P);
}

std::vector<Finding> Run::shown(const Program &Of) const {
  std::vector<Finding> Findings = Of.findings();
  if (!Accepted)
    return Findings;
  const std::vector<bool> Known = Accepted->accepts(Findings);
  // A baseline tells equal lines apart only by their order.
  std::map<std::tuple<StringRef, StringRef, StringRef>, std::vector<Position>>
      Equals;
  auto EqualsOf = [&](const Finding &F) -> std::vector<Position> & {
    return Equals[{F.Check, F.At.File, F.At.Text.get().trim()}];
  };
  for (const auto &[F, IsKnown] : zip(Findings, Known))
    if (IsKnown)
      EqualsOf(F).push_back(F.At);
  std::vector<Finding> New;
  for (const auto &[F, IsKnown] : zip(Findings, Known))
    if (!IsKnown) {
      New.push_back(F);
      for (const Position &Old : EqualsOf(F))
        New.back().Notes.push_back({Old,
                                    "the baseline accepts one of these equal "
                                    "lines; this may be the new one"});
    }
  return New;
}

Expected<Fixer> Run::planFixes() {
  Includers = partiesToFixes(*P.Sources, P);
  if (Error E =
          addAuxiliaries(Includers, "files that a fix concerns", *Parser, P))
    return E;
  if (Error E = Includers.empty() ? Error::success() : Links->link(P))
    return E;
  Fixer Fixes(P, *Parser, *Links,
              [this](const Program &Of) { return shown(Of); },
              {O.FixNotes, O.Fix && !O.ReadsInput,
               O.ReadsInput ? realPath(O.Paths[0]) : ""});
  if (Error E = Fixes.plan())
    return E;
  return Fixes;
}

Expected<std::vector<Branch>> Run::checkBranches() {
  return cusym::checkBranches(P, *Parser, O.AllConfigurations);
}

Results Run::results(const std::set<std::string> &LookedAt) {
  Results R = resultsOf(P, shown(P), O);
  R.Accepted = P.findings().size() - R.Findings.size();
  Configuration Config(O.Batch.Checks);
  append_range(R.Findings, unusedComments(P, LookedAt, Config));
  // The shards together name each such file once.
  if (O.Shard == 1)
    R.Unchecked = uncheckedFiles(*P.Sources, Covered, P.Outcomes);
  erase_if(R.Unchecked, [&](const UncheckedFile &F) {
    return O.followsChange() && !Made->include(F.File);
  });
  return R;
}

} // namespace cusym
