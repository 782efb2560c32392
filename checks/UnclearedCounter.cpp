// cuda-symbol-uncleared-counter: a kernel counts on from the last round, where
// the host's code shows that each round is to start from zero.
#include "checks/Check.h"
#include "program/Launches.h"
#include "program/Search.h"

namespace cusym {
namespace {

using program::Event;
using program::Occurrence;
using program::Search;
using summary::Action;

class Counter {
public:
  Counter(const program::Symbol &Variable, const LinkedProgram &Program)
      : Variable(Variable), Program(Program),
        Launches(program::launchEvents(
            Variable, Program,
            [](const summary::VariableRead &Read) { return Read.Raises; })) {
    llvm::copy_if(
        Variable.Events, std::back_inserter(Clears),
        [](const Event *E) { return E->Upload || E->is(Action::Fill); });
  }

  /// A launch that follows the use \p Use of the count with no clear between.
  const Event *launchAfter(const Event &Use) const {
    return Use.is(Action::Sum) ? launchAfterSum(Use) : launchAfterTest(Use);
  }
  Fault describe(const Event &Use, const Event &Launch) const;

private:
  /// A search that a clear excuses, as does a change to another device.
  Search searchFor(std::function<bool(const Event &)> IsGoal) const {
    return Search([this, IsGoal = std::move(IsGoal)](const Event &E) {
      return llvm::is_contained(Clears, &E) || E.choosesDevice()
                 ? Search::Excuse
             : IsGoal(E) ? Search::Goal
                         : Search::Nothing;
    });
  }
  Search searchForLaunch() const {
    return searchFor([this](const Event &E) { return Launches.contains(&E); });
  }
  const Event *launchAfterSum(const Event &Sum) const;
  const Event *launchAfterTest(const Event &Test) const;

  const program::Symbol &Variable;
  const LinkedProgram &Program;
  const program::LaunchMap Launches;
  llvm::SmallVector<const Event *> Clears;
};

} // namespace

const Event *Counter::launchAfterSum(const Event &Sum) const {
  Search Launch = searchForLaunch();
  Search Again = searchFor([&](const Event &E) {
    return E.is(Action::Sum) && E.About == &Variable;
  });
  for (const Occurrence &Each :
       program::occurrencesOf(Sum, {}, Program, [&](const Occurrence &Own) {
         return Launch.after(Own).AtExit == Search::Plain;
       })) {
    const Search::Outlook &Found = Launch.after(Each);
    for (const auto [Through, Goal] : Found.hits()) {
      // The next sum is after the launch, or in the same call.
      const Search::Outlook Rest = Again.from(*Through->In, Through->When);
      if (Through->In == Each.At->In && !Rest.hits().empty() &&
          areAllSeen(Clears, Each, Found, Program))
        return Goal;
    }
  }
  return nullptr;
}

const Event *Counter::launchAfterTest(const Event &Test) const {
  Search Launch = searchForLaunch();
  const Search::Outlook IfHigh = Launch.from(*Test.In, Test.Action->IfHigh),
                        IfLow = Launch.from(*Test.In, Test.Action->IfLow);
  for (const Search::Hit Each : IfHigh.hits())
    // Only the high count leads there. A count that is not zero must also lead
    // back to the test, or the launch is merely the next stage.
    if (!(IfLow.Goals.lookup({Each.Through, Each.Goal}) & Search::Plain) &&
        (Test.is(Action::TestForOverflow) ||
         Test.In->Code->shareLoop(Test.When, Each.Through->When)) &&
        areAllSeen(Clears, {&Test, nullptr, {}}, IfHigh, Program))
      return Each.Goal;
  return nullptr;
}

Fault Counter::describe(const Event &Use, const Event &Launch) const {
  const program::LaunchedRead Raise = Launches.lookup(&Launch);
  Fault Made{Launch.At.Node,
             "kernel '" + Launch.Call->Callee->Is->Name + "' raises " +
                 described(*Variable.Is) +
                 ", which is not cleared after the last round; " +
                 (Use.is(Action::Sum) ? "the host adds that round in twice"
                  : Use.is(Action::TestForZero)
                      ? "the loop waits for a zero that cannot come"
                      : "the retry starts beyond the end of the list"),
             Raise.Reader->File == Launch.In->File ? Raise.Read->At.Node : 0,
             "set it to zero before this launch"};
  Made.note(Program, Use,
            Use.is(Action::Sum) ? "each round's count is added to a total here"
                                : "the last round's count is tested here")
      .note(Program, Raise.Reader->File, Raise.Read->At,
            "the kernel raises it here");
  if (!Clears.empty())
    Made.note(Program, *Clears.front(),
              "it is set here, but not between the two");
  return Made;
}

std::vector<Fault> findUnclearedCounter(const LinkedProgram &Program,
                                        FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Variable :
       program::variablesCopiedIn(File, Program)) {
    llvm::SmallVector<const Event *> Uses;
    llvm::copy_if(Variable->Events, std::back_inserter(Uses),
                  [](const Event *E) {
                    return E->is(Action::Sum) || E->is(Action::TestForZero) ||
                           E->is(Action::TestForOverflow);
                  });
    if (Uses.empty() || !llvm::all_of(Variable->Writes, [](const auto &Each) {
          return Each.second->NameNode || Each.second->Raises ||
                 Each.second->HasActions;
        }))
      continue;
    const Counter Own(*Variable, Program);
    llvm::DenseSet<const Event *> Reported;
    for (const Event *Use : Uses)
      if (const Event *Launch = Own.launchAfter(*Use);
          Launch && Launch->In->File == File &&
          Program.hasAllUses(*Variable, LinkedProgram::Unread) &&
          Reported.insert(Launch).second)
        Found.push_back(Own.describe(*Use, *Launch));
  }
  return Found;
}

} // namespace cusym
