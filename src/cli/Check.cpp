// The main command: has a Run made, and says what came of it.
#include "cli/BaselineUpkeep.h"
#include "cli/Commands.h"
#include "cli/Summary.h"
#include "driver/Run.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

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
  for (const std::string &Obstacle : Fixes.obstacles())
    tell("warning", Obstacle);
  if (!O.ExportFixes.empty())
    if (Error E = Fixes.exportTo(O.ExportFixes))
      return E;
  if (O.Diff)
    Fixes.printDiff(outs());
  const Overlay New = Fixes.changedTexts();
  if (O.Fix && O.ReadsInput) {
    const std::string File = realPath(O.Paths[0]);
    const auto Own = New.find(File);
    outs() << (Own == New.end()
                   ? (*sourceFiles().getBufferForFile(File))->getBuffer()
                   : StringRef(Own->second));
  } else if (O.Fix) {
    if (Error E = Fixes.write())
      return E;
    for (const std::string &File : make_first_range(New))
      tell("note", "changed " + shownPath(File, Fixes.result().Root));
  }
  return (O.Fix ? " left, " + utostr(Fixes.fixedCount()) + " fixed in "
                : ", " + utostr(Fixes.fixedCount()) + " to be fixed in ") +
         counted(New.size(), "file");
}

/// Prints the findings. A fixed text from standard input leaves them only
/// standard error.
static void print(const Results &R, const Options &O) {
  raw_ostream &OS = O.Fix && O.ReadsInput ? errs() : outs();
  if (!O.Diff)
    O.Print(O.IsForCodeHost ? forCodeHost(R) : R, OS);
  OS.flush();
  if (O.Statistics)
    printStatistics(R.Findings, O.Print == printText && !O.Diff ? OS : errs());
  OS.flush();
  if (const size_t Guesses = count_if(
          R.Findings, [](const Finding &F) { return F.Fix == FixKind::Guess; });
      Guesses && O.Fix && !O.FixNotes)
    tell("note", "--fix-notes would make " + utostr(Guesses) +
                     (Guesses == 1 ? " more fix, which guesses"
                                   : " more fixes, which guess") +
                     " at what is meant");
}

/// Has standard input stand in for the file \p Name.
static Error readInput(StringRef Name) {
  if (sys::fs::is_directory(Name))
    return failure("--stdin-filename names a file, and " + Name +
                   " is a folder");
  if (!sys::fs::is_directory(sys::path::parent_path(absolutePath(Name))))
    return failure("the folder of " + Name + " does not exist");
  const auto Text = MemoryBuffer::getSTDIN();
  if (!Text)
    return failure("cannot read standard input: " + Text.getError().message());
  substitute(realPath(Name), (*Text)->getBuffer());
  return Error::success();
}

/// Opens the project, and puts the checks of its settings before those of \p O.
static Expected<Project> openProject(Options &O) {
  Expected<Project> Sources = projectOf(O);
  if (!Sources || Sources->settings().Checks.empty())
    return Sources;
  const Settings &Own = Sources->settings();
  if (Error E = checkGlobs(Own.Checks))
    return failure(Own.Folder + "/.cusym.yaml: " + toString(std::move(E)));
  O.Batch.Checks = Own.Checks + "," + O.Batch.Checks;
  // The checks decide which files are wanted.
  return projectOf(O);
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

Expected<ExitStatus> check(Options O) {
  prepareHeap(420 * Mebibyte);
  if (Error E = O.ReadsInput ? readInput(O.Paths[0]) : Error::success())
    return E;
  if (Error E = checkReplaceable("--write-baseline", O.WriteBaseline,
                                 "\"cusymBaseline\""))
    return E;
  if (Error E = checkReplaceable("--export-fixes", O.ExportFixes,
                                 "\nMainSourceFile:"))
    return E;
  Expected<Project> Sources = openProject(O);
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
  Run Work(*Sources, std::move(*Jobs), O, Accepted ? &*Accepted : nullptr);
  if (Error E = Work.select(BaselinePath))
    return E;
  if (!Work.hasFiles())
    return nothingToCheck(*Sources, O);
  if (Error E = Work.analyse(O.Quiet ? nullptr : progressShower()))
    return E;
  std::string Extra, Patch;
  if (O.plansFixes() || O.ShowsPatch) {
    Expected<Fixer> Fixes = Work.planFixes();
    if (!Fixes)
      return Fixes.takeError();
    if (Error E =
            O.plansFixes() ? fix(*Fixes, O).moveInto(Extra) : Error::success())
      return E;
    raw_string_ostream OS(Patch);
    if (O.Fix)
      Work.adopt(*Fixes);
    else if (O.ShowsPatch)
      Fixes->printDiff(OS);
  }
  Expected<std::vector<Branch>> Unread = Work.checkBranches();
  if (!Unread)
    return Unread.takeError();
  const Program &P = Work.program();
  if (O.Verbose)
    describeFiles(P, Work.linkedFacts());
  Results R = Work.results(O.ReportsUnusedComments ? filesLookedAt(P, {}, O)
                                                   : std::set<std::string>());
  R.Patch = std::move(Patch);
  if (!O.WriteBaseline.empty())
    return accept(R, P, *Unread, O);
  print(R, O);
  if (Accepted)
    nameStaleEntries(*Accepted, P, *Unread, O);
  if (O.Shards == 1 && !O.followsChange())
    nameIdlePatterns(P);
  describeUnread(*Unread, P.Root, O.AllConfigurations, O.Verbose);
  if (R.Accepted)
    Extra += ", " + utostr(R.Accepted) + " more in the baseline";
  summarise(R, Extra + hiddenFindings(P), O.Verbose);
  if (R.HasFailed)
    return Trouble;
  return R.Findings.empty() || O.ExitZero ? Clean : FindingsRemain;
}

} // namespace cusym
