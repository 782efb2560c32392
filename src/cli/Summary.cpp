#include "cli/Summary.h"
#include "cli/Commands.h"
#include "driver/Configurations.h"
#include "report/Formats.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace cusym {

std::function<void(size_t, size_t, StringRef)> progressShower() {
  using Clock = std::chrono::steady_clock;
  return [Last = Clock::now()](size_t Done, size_t Total,
                               StringRef What) mutable {
    const std::string Line =
        ("cusym: " + Twine(Done) + " of " + Twine(Total) + " " + What).str();
    if (errs().is_displayed()) {
      errs() << "\r\033[K" << (Done < Total ? Line : "");
    } else if (Done < Total && Clock::now() - Last > std::chrono::seconds(15)) {
      errs() << Line << '\n';
      Last = Clock::now();
    }
  };
}

void describeFiles(const Program &P, ArrayRef<std::string> Linked) {
  for (const auto &[J, O] : zip(P.Jobs, P.Outcomes)) {
    const std::string Name = shownPath(J->File, P.Root);
    tell("note", Name + " is parsed with: " +
                     join(drop_begin(J->Command, !J->Command.empty()), " "));
    for (const std::string &Assumption : J->Assumptions)
      tell("note", Name + ": " + Assumption);
    if (!O.Precompiled.empty())
      tell("note", Name + ": precompiled are " + join(O.Precompiled, ", "));
    for (const std::string &Error : O.AllErrors)
      tell("note", Name + ": " + P.shortened(Error));
    for (const std::string &Line : describe(O.Summary))
      tell("note", Name + ": " + Line);
    for (const std::string &Variable : O.OpenVariables)
      tell("note", Name + ": the linked program leaves open what '" + Variable +
                       "' holds at a launch");
  }
  if (any_of(P.Jobs, [](const Job *J) { return J->IsLinkUnknown; }))
    tell("note",
         "with a compile_commands.json, nothing is assumed; 'cmake "
         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON' and 'bear -- make' write one");
  for (const std::string &Line : Linked)
    tell("note", "linked: " + Line);
}

/// The first few of \p Items, and how many more there are.
static std::string sample(ArrayRef<std::string> Items) {
  constexpr size_t Shown = 4;
  return join(Items.take_front(Shown), ", ") +
         (Items.size() > Shown
              ? " and " + utostr(Items.size() - Shown) + " more"
              : "");
}

void describeUnread(ArrayRef<Branch> Unread, StringRef Root, bool WereTried,
                    bool Verbose) {
  if (Unread.empty())
    return;
  std::vector<std::string> Places;
  for (const Branch &B : Unread)
    Places.push_back(shownPath(B.File, Root) + ":" + utostr(B.FirstLine) +
                     (B.Pins.empty() ? "" : " (" + flagsOf(B.Pins) + ")"));
  tell("note",
       (WereTried ? "no configuration that parses was found for the code at "
                  : "#ifs leave out code that names a device variable or a "
                    "symbol call, at ") +
           (Verbose ? join(Places, ", ") : sample(Places)) +
           (WereTried ? "" : "; --all-configurations checks it"));
}

/// "a.cu was", or "2 files (a.cu, b.cu) were".
static std::string subjectOf(ArrayRef<std::string> Files, bool Verbose) {
  return Files.size() == 1
             ? Files[0] + " was"
             : counted(Files.size(), "file") + " (" +
                   (Verbose ? join(Files, ", ") : sample(Files)) + ") were";
}

void describeUnchecked(ArrayRef<UncheckedFile> Files, StringRef Root,
                       bool Verbose) {
  std::map<StringRef, std::vector<std::string>> ByReason;
  for (const UncheckedFile &F : Files)
    ByReason[F.Reason].push_back(shownPath(F.File, Root));
  for (const auto &[Reason, Alike] : ByReason)
    tell("note", subjectOf(Alike, Verbose) + " not checked: " + Reason);
}

static void describeFailures(const Results &R, bool Verbose) {
  // The causes that one cure is for are said together.
  MapVector<StringRef, MapVector<StringRef, std::vector<const Failure *>>>
      Cures;
  for (const Failure &F : R.Failures)
    Cures[F.Cure][F.Cause.empty() ? F.Message : F.Cause].push_back(&F);
  for (const auto &[Cure, Causes] : Cures) {
    for (const std::vector<const Failure *> &Alike :
         make_second_range(Causes)) {
      std::vector<std::string> Files;
      Files.reserve(Alike.size());
      for (const Failure *F : Alike)
        Files.push_back(shownPath(F->File, R.Root));
      tell("error", subjectOf(Files, Verbose) +
                        " not analysed in full: " + Alike[0]->Message);
    }
    if (!Cure.empty())
      tell("note", Cure);
  }
}

void printStatistics(ArrayRef<Finding> Findings, raw_ostream &OS) {
  std::map<StringRef, size_t> ByCheck;
  for (const Finding &F : Findings)
    ++ByCheck[F.Check];
  std::multimap<size_t, StringRef, std::greater<>> ByCount;
  for (const auto &[Check, Count] : ByCheck)
    ByCount.emplace(Count, Check);
  for (const auto &[Count, Check] : ByCount)
    OS << right_justify(utostr(Count), 6) << "  " << Check << '\n';
}

void summarise(const Results &R, const Twine &Extra, bool Verbose) {
  for (const UnfollowedFunction &F :
       Verbose ? ArrayRef(R.Unfollowed) : ArrayRef<UnfollowedFunction>())
    tell("note", shownPath(F.File, R.Root) + ":" + Twine(F.Line) + ": '" +
                     F.Function + "' was not followed in full: " + F.Reason);
  describeUnchecked(R.Unchecked, R.Root, Verbose);
  describeFailures(R, Verbose);
  std::map<StringRef, size_t> Lacked;
  for (const Lack &L : R.LackingHeaders)
    ++Lacked[L.Header];
  for (const auto &[Header, Count] : Lacked)
    tell("note", Header + " was not found for " + counted(Count, "file") +
                     " whose host code names no device variable and makes no "
                     "symbol call");
  std::string Line = counted(R.Findings.size(), "finding");
  if (const size_t Fixable = count_if(R.Findings, [](const Finding &F) {
        return F.Fix == FixKind::Certain;
      }))
    Line += " (" + utostr(Fixable) + " with a fix)";
  Line += Extra.str() + "; " + counted(R.Analysed, "file") + " analysed";
  if (const size_t Whole = R.PassedOver - R.LackingHeaders.size())
    Line += ", " + utostr(Whole) +
            " passed over (host code uses no device variable)";
  if (!R.LackingHeaders.empty())
    Line += ", " + utostr(R.LackingHeaders.size()) +
            " passed over without a library's header";
  if (!R.Failures.empty())
    Line += ", " + utostr(R.Failures.size()) + " not analysed in full";
  if (!R.Unchecked.empty())
    Line += ", " + utostr(R.Unchecked.size()) + " not checked";
  if (!R.Unfollowed.empty())
    Line += "; " + counted(R.Unfollowed.size(), "function") +
            " not followed in full" + (Verbose ? "" : " (see --verbose)");
  tell("", Line);
}

} // namespace cusym
