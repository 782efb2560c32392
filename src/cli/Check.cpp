// The main command: check, and perhaps fix.
#include "cli/Commands.h"
#include "cli/Fixer.h"
#include "report/Baseline.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

static std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

static void showProgress(size_t Done, size_t Total) {
  errs() << "\r\033[K";
  if (Done < Total)
    errs() << "cusym: " << Done << " of " << Total << " files";
}

Expected<std::vector<Job>> jobsOf(Project &Sources, const Options &O) {
  Expected<std::vector<Job>> Jobs = Sources.jobs(O.Paths);
  for (const std::string &Note : Sources.notes())
    tell("note", Note);
  if (Jobs && Jobs->empty())
    return failure("there is no CUDA file to check");
  return Jobs;
}

/// Dealing out the sorted files spreads each folder's heavy ones evenly.
static void keepShard(std::vector<Job> &Jobs, const Options &O) {
  sort(Jobs, [](const Job &A, const Job &B) {
    return std::tie(A.File, A.Command) < std::tie(B.File, B.Command);
  });
  size_t Number = 0;
  erase_if(Jobs,
           [&](const Job &) { return Number++ % O.Shards != O.Shard - 1; });
  tell("note",
       "cuda-symbol-separate-copies compares only the files of this shard; "
       "it needs a run over all shards' files to be complete");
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
  return failure("no check is enabled; see --checks and the .clang-tidy files");
}

static Results resultsOf(const Program &P, std::vector<Finding> Findings) {
  Results R{std::move(Findings), {}, 0, 0, P.Root};
  for (const auto &[I, O] : enumerate(P.Outcomes)) {
    if (!P.counts(I))
      continue;
    R.Analysed += O.Is == Outcome::Analysed;
    R.PassedOver += O.Is == Outcome::PassedOver;
    StringRef Error = O.Error;
    Error.consume_front(P.Root + "/");
    if (O.Is == Outcome::Failed)
      R.Failures.push_back({P.Jobs[I]->File, Error.str(), O.Cure});
  }
  for (const std::string &Header : P.Headers)
    if (none_of(P.Outcomes, [&](const Outcome &O) {
          return any_of(O.Sources,
                        [&](const SourceFile &S) { return S.Path == Header; });
        }))
      R.Failures.push_back(
          {Header, "no CUDA file of the project includes it",
           "name a .cu file that does, or give the build folder with -p"});
  return R;
}

static void nameStaleEntries(const Baseline &Accepted, const Program &P,
                             StringRef Checks) {
  Configuration Config(Checks);
  std::set<std::string> Read;
  for (const auto &[J, O] : zip(P.Jobs, P.Outcomes))
    for (const SourceFile &S : O.Sources)
      if (O.Is != Outcome::Failed &&
          (!J->IsCarrier || is_contained(P.Headers, S.Path)))
        Read.insert(S.Path);
  for (const Baseline::Entry &E : Accepted.unmatched(P.findings())) {
    const std::string File = realPath(E.File, Accepted.folder());
    const std::optional<clang::tidy::ClangTidyOptions> Tidy =
        expectedToOptional(Config.forFile(File));
    const bool WasLookedFor =
        Read.count(File) && Tidy &&
        is_contained(enabledChecks(Tidy->Checks.value_or("")), E.Check);
    if (WasLookedFor || !sys::fs::exists(File))
      tell("note", "stale baseline entry: " + E.Check + " for '" + E.Variable +
                       "' in " + E.File);
  }
}

static void summarise(const Results &R, const Twine &Extra) {
  for (const Failure &F : R.Failures) {
    tell("error",
         shownPath(F.File, R.Root) + " was not analysed in full: " + F.Message);
    if (!F.Cure.empty())
      tell("note", F.Cure);
  }
  std::string Line = counted(R.Findings.size(), "finding");
  if (const size_t Fixable = count_if(R.Findings, [](const Finding &F) {
        return F.Fix == FixKind::Certain;
      }))
    Line += " (" + utostr(Fixable) + " with a fix)";
  Line += Extra.str() + "; " + counted(R.Analysed, "file") + " analysed";
  if (R.PassedOver)
    Line += ", " + utostr(R.PassedOver) +
            " passed over (no device variable or symbol call)";
  if (!R.Failures.empty())
    Line += ", " + utostr(R.Failures.size()) + " not analysed in full";
  tell("", Line);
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

/// A fix in a header also changes the files that were not asked for but include
/// it, so they must be heard.
static Error addIncluders(Project &Sources, Batch &Parser, Program &P,
                          std::vector<Job> &Others) {
  std::set<std::string> Units, Folders;
  for (const Job *J : P.Jobs)
    Units.insert(realPath(J->File));
  for (const auto &[J, O] : zip(P.Jobs, P.Outcomes))
    for (const UnitFinding &F : O.Findings)
      if (F.Shown.Fix == FixKind::Certain && !Units.count(F.Shown.At.File))
        Folders.insert({sys::path::parent_path(F.Shown.At.File).str(),
                        sys::path::parent_path(realPath(J->File)).str()});
  if (Folders.empty())
    return Error::success();
  Others = Sources.jobsAround({Folders.begin(), Folders.end()});
  erase_if(Others, [&](const Job &J) { return Units.count(realPath(J.File)); });
  std::vector<const Job *> Added;
  for (Job &J : Others) {
    J.IsCarrier = true;
    Added.push_back(&J);
  }
  Expected<std::vector<Outcome>> Outcomes = Parser.run(Added);
  if (!Outcomes)
    return Outcomes.takeError();
  append_range(P.Jobs, Added);
  append_range(P.Outcomes, *Outcomes);
  P.dropFragments();
  return Error::success();
}

Expected<ExitStatus> check(const Options &O) {
  if (Error E = checkReplaceable("--write-baseline", O.WriteBaseline,
                                 "\"cusymBaseline\""))
    return E;
  if (Error E = checkReplaceable("--export-fixes", O.ExportFixes,
                                 "\nMainSourceFile:"))
    return E;
  std::optional<Baseline> Accepted;
  if (!O.Baseline.empty())
    if (Error E = Baseline::read(O.Baseline).moveInto(Accepted))
      return E;
  Expected<Project> Sources = Project::openAround(O.Project, O.Paths);
  Expected<std::vector<Job>> Jobs =
      Sources ? jobsOf(*Sources, O) : Sources.takeError();
  if (!Jobs)
    return Jobs.takeError();
  if (Error E = checkSomethingIsEnabled(*Jobs, O))
    return E;
  if (O.Shards > 1 && !Sources->headers().empty())
    return failure("--shard cannot be combined with a header, which any "
                   "shard's files may include");
  if (O.Shards > 1)
    keepShard(*Jobs, O);

  BatchOptions Settings = O.Batch;
  if (errs().is_displayed())
    Settings.Progress = showProgress;
  Batch Parser(std::move(Settings));
  Program P{{}, {}, Sources->headers(), realPath(".")};
  for (const Job &J : *Jobs)
    P.Jobs.push_back(&J);
  if (Error E = Parser.run(P.Jobs).moveInto(P.Outcomes))
    return E;
  P.dropFragments();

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
  std::vector<Job> Includers;
  if (O.plansFixes()) {
    if (Error E = addIncluders(*Sources, Parser, P, Includers))
      return E;
    Fixer Fixes(P, Parser, Shown, O.FixNotes, O.Fix);
    if (Error E = fix(Fixes, O).moveInto(Extra))
      return E;
    if (O.Fix)
      P = Fixes.result();
  }
  const Results R = resultsOf(P, Shown(P));
  const bool IsIncomplete =
      !R.Failures.empty() &&
      (!O.AllowErrors || none_of(P.Outcomes, [](const Outcome &Each) {
        return !Each.Sources.empty();
      }));
  if (!O.WriteBaseline.empty()) {
    summarise(R, IsIncomplete ? "" : " written to " + O.WriteBaseline);
    if (IsIncomplete)
      return failure("the baseline would be incomplete, so it was not written; "
                     "--allow-errors writes it anyway");
    if (Error E = Baseline::write(O.WriteBaseline, R.Findings))
      return E;
    return Clean;
  }
  if (!O.Diff)
    O.Print(R, outs());
  outs().flush();
  if (Accepted)
    nameStaleEntries(*Accepted, P, O.Batch.Checks);
  summarise(R, Extra + (Hidden ? ", " + utostr(Hidden) + " more in the baseline"
                               : ""));
  if (IsIncomplete)
    return Trouble;
  return R.Findings.empty() ? Clean : FindingsRemain;
}

} // namespace cusym
