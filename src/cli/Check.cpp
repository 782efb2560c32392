// The main command: check, and perhaps fix.
#include "cli/BaselineUpkeep.h"
#include "cli/Commands.h"
#include "cli/Configurations.h"
#include "cli/Fixer.h"
#include "cli/Inquiry.h"
#include "cli/Selection.h"
#include "cli/Summary.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "support/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cusym {

static std::vector<UncheckedFile>
uncheckedFiles(Project &Sources, StringSet<> Read = {},
               ArrayRef<Outcome> Outcomes = {}) {
  for (const Outcome &Each : Outcomes)
    for (const SourceFile &S : Each.Sources)
      Read.insert(S.Path);
  std::vector<UncheckedFile> All;
  for (const auto &[File, Reason] : Sources.uncheckedFiles(Read))
    All.push_back({File, Reason});
  return All;
}

static Error nothingToCheck(Project &Sources, const Options &O) {
  describeUnchecked(uncheckedFiles(Sources), realPath("."), O.Verbose);
  return failure("there is no CUDA file to check");
}

Expected<std::vector<Job>> jobsOf(Project &Sources, const Options &O) {
  Expected<std::vector<Job>> Jobs =
      Sources.jobs(O.PathsChanged ? std::vector<std::string>() : O.Paths);
  for (const std::string &Note : Sources.notes())
    tell("note", Note);
  if (Jobs && Jobs->empty() && !O.followsChange())
    return nothingToCheck(Sources, O);
  return Jobs;
}

static Error checkSomethingIsEnabled(ArrayRef<Job> Jobs, const Options &O) {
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
                         const Options &Asked) {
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

/// The end of a run with --write-baseline.
static Expected<ExitStatus> accept(const Results &R, const Program &P,
                                   ArrayRef<Branch> Unread, const Options &O) {
  describeUnread(Unread, P.Root, O.AllConfigurations, O.Verbose);
  if (R.HasFailed) {
    summarise(R, "", O.Verbose);
    return failure("the baseline would be incomplete, so it was not written; "
                   "--allow-errors writes it anyway");
  }
  Expected<size_t> Kept = writeBaseline(P, Unread, O);
  if (!Kept)
    return Kept.takeError();
  std::string Extra = " written to " + O.WriteBaseline;
  if (*Kept)
    Extra +=
        ", and " + utostr(*Kept) + " kept there that this run did not look for";
  summarise(R, Extra, O.Verbose);
  return Clean;
}

/// What the summary says of the findings that comments and filters hide.
static std::string hiddenFindings(const Program &P) {
  std::set<FindingKey> Seen;
  for (const Finding &F : P.findings())
    Seen.insert(keyOf(F));
  std::string Text;
  for (const auto &[List, Cause] :
       {std::pair(&Outcome::HiddenByComment, "NOLINT"),
        std::pair(&Outcome::HiddenByFilter, "a header filter of .clang-tidy")})
    if (const size_t Count = count_if(P.findings(List), [&](const Finding &F) {
          return Seen.insert(keyOf(F)).second;
        }))
      Text += ", " + utostr(Count) + " hidden by " + Cause;
  return Text;
}

/// A misspelt name in an option would leave its calls unchecked without a word.
static void nameIdlePatterns(const Program &P) {
  std::set<StringRef> Idle;
  for (const Outcome &O : P.Outcomes)
    Idle.insert(O.Patterns.begin(), O.Patterns.end());
  for (const Outcome &O : P.Outcomes)
    for (const std::string &Matched : O.MatchedPatterns)
      Idle.erase(Matched);
  for (const StringRef Each : Idle)
    tell("warning", "'" + Each.split(':').second + "' in cuda-symbol." +
                        Each.split(':').first +
                        " matches no function that an analysed file calls");
}

/// Makes, prints or exports the fixes, and says how many for the summary.
static Expected<std::string> fix(Fixer &Fixes, const Options &O) {
  if (Error E = Fixes.plan())
    return E;
  for (const std::string &Obstacle : Fixes.obstacles())
    tell("warning", Obstacle);
  if (!O.ExportFixes.empty())
    if (Error E = Fixes.exportTo(O.ExportFixes))
      return E;
  if (O.Diff)
    Fixes.printDiff(outs());
  if (O.Fix)
    if (Error E = Fixes.write())
      return E;
  return (O.Fix ? " left, " + utostr(Fixes.fixedCount()) + " fixed in "
                : ", " + utostr(Fixes.fixedCount()) + " to be fixed in ") +
         counted(Fixes.fileCount(), "file");
}

/// With its value forgotten, as in "--write-baseline *.cu", an option would
/// name a source file.
static Error checkReplaceable(StringRef Option, StringRef Path,
                              StringRef Mark) {
  if (Path.empty() || !sys::fs::is_regular_file(Path))
    return Error::success();
  const std::optional<std::string> Text =
      expectedToOptional(readText(Path, 1024 * Mebibyte));
  if (Text &&
      (StringRef(*Text).trim().empty() || StringRef(*Text).contains(Mark)))
    return Error::success();
  return failure(Path + " was not written by " + Option +
                 ", so it is left as it is; name another file, or remove it");
}

static Expected<Project> projectOf(const Options &O) {
  ProjectOptions Wanted = O.Project;
  Wanted.FollowsLibraries = O.followsChange();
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

Expected<ExitStatus> check(const Options &O) {
  prepareHeap();
  if (Error E = checkReplaceable("--write-baseline", O.WriteBaseline,
                                 "\"cusymBaseline\""))
    return E;
  if (Error E = checkReplaceable("--export-fixes", O.ExportFixes,
                                 "\nMainSourceFile:"))
    return E;
  Expected<Project> Sources = projectOf(O);
  if (!Sources)
    return Sources.takeError();
  std::optional<Baseline> Accepted;
  const std::string BaselinePath =
      O.Baseline.empty() ? Sources->settings().Baseline : O.Baseline;
  if (!BaselinePath.empty() && O.WriteBaseline.empty())
    if (Error E = Baseline::read(BaselinePath).moveInto(Accepted))
      return E;
  Expected<std::vector<Job>> Jobs = jobsOf(*Sources, O);
  if (!Jobs)
    return Jobs.takeError();
  Program P{{}, {}, Sources->headers(), realPath("."), topOf(*Jobs), &*Sources};
  std::vector<Job> Peers, Includers;
  Expected<Changes> Made = changesOf(*Jobs, P, O);
  if (!Made)
    return Made.takeError();
  // A change may affect no file, but only of a project that has some.
  if (O.followsChange() &&
      none_of(*Jobs, [](const Job &J) { return sys::fs::exists(J.File); }))
    return nothingToCheck(*Sources, O);
  StringSet<> Covered;
  for (const Job &J : *Jobs) {
    Covered.insert(realPath(J.File));
    Covered.insert(J.Reads.Files.begin(), J.Reads.Files.end());
  }
  // What an older baseline hid may now be shown in any file.
  if (O.followsChange() && !(Accepted && Made->include(realPath(BaselinePath))))
    Peers = keepAffected(*Jobs, *Made);
  if (Error E = checkSomethingIsEnabled(*Jobs, O))
    return E;
  if (O.Shards > 1 && !Sources->headers().empty())
    return failure("--shard cannot be combined with a header, which any "
                   "shard's files may include");
  if (O.Shards > 1)
    append_range(Peers, keepShard(*Jobs, O));

  BatchOptions Settings = O.Batch;
  Settings.Progress = progressShower();
  Settings.BeginsWithAll = Peers.empty();
  Batch Parser(std::move(Settings));
  for (const Job &J : *Jobs)
    P.Jobs.push_back(&J);
  if (Error E = Parser.run(P.Jobs, "files").moveInto(P.Outcomes))
    return E;
  confirmAffected(*Jobs, P.Outcomes, *Made);
  keepPeers(Peers, P);
  if (Error E = addCarriers(Peers, "files that share a variable", Parser, P))
    return E;
  Inquiry Across(Parser);
  if (Error E = Across.settle(P))
    return E;

  size_t Hidden = 0;
  auto Shown = [&](const Program &Of) {
    std::vector<Finding> Findings = Of.findings();
    const std::vector<bool> Known = Accepted
                                        ? Accepted->accepts(Findings)
                                        : std::vector<bool>(Findings.size());
    Hidden = count(Known, true);
    size_t I = 0;
    erase_if(Findings, [&](const Finding &) { return Known[I++]; });
    return Findings;
  };
  std::string Extra;
  if (O.plansFixes()) {
    Includers = partiesToFixes(*Sources, P);
    if (Error E =
            addCarriers(Includers, "files that a fix concerns", Parser, P))
      return E;
    if (Error E = Includers.empty() ? Error::success() : Across.settle(P))
      return E;
    Fixer Fixes(P, Parser, Shown, O.FixNotes, O.Fix);
    if (Error E = fix(Fixes, O).moveInto(Extra))
      return E;
    if (O.Fix)
      P = Fixes.result();
  }
  Expected<std::vector<Branch>> Unread =
      O.AllConfigurations ? checkBranches(P, Parser) : unreadBranches(P);
  if (!Unread)
    return Unread.takeError();
  if (O.Verbose)
    describeFiles(P);
  Results R = resultsOf(P, Shown(P), O);
  // The shards together name each such file once.
  if (O.Shard == 1)
    R.Unchecked = uncheckedFiles(*Sources, std::move(Covered), P.Outcomes);
  erase_if(R.Unchecked, [&](const UncheckedFile &F) {
    return O.followsChange() && !Made->include(F.File);
  });
  if (!O.WriteBaseline.empty())
    return accept(R, P, *Unread, O);
  if (!O.Diff)
    O.Print(R, outs());
  outs().flush();
  if (Accepted)
    nameStaleEntries(*Accepted, P, *Unread, O);
  if (O.Shards == 1 && !O.followsChange())
    nameIdlePatterns(P);
  describeUnread(*Unread, P.Root, O.AllConfigurations, O.Verbose);
  if (Hidden)
    Extra += ", " + utostr(Hidden) + " more in the baseline";
  summarise(R, Extra + hiddenFindings(P), O.Verbose);
  if (R.HasFailed)
    return Trouble;
  return R.Findings.empty() ? Clean : FindingsRemain;
}

} // namespace cusym
