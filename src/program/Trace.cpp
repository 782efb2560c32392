// Follows an address forwards through the points-to graph, to its uses.
#include "program/Lookup.h"
#include "program/PointsTo.h"

namespace cusym::program {
namespace {

using namespace summary;
using VertexId = PointsTo::VertexId;

class Walk {
public:
  Walk(const Lookup &What, FileId File, const LinkedProgram &Program)
      : What(What), File(File), Program(Program), Graph(Program.pointers()) {}

  Resolution run() {
    const Symbol &Through = *Program.find(File, What.About);
    if (What.Kind == Lookup::Argument)
      return startInCallee() ? finish() : Resolution();
    Program.hasAllUses(Through);
    if (What.Kind == Lookup::Global)
      start(Graph.vertexOf(Through.File, Through.Is->Holds), nullptr);
    for (const Routine *Own : Through.Bodies)
      for (const LinkedCall *Each : Own->Callers)
        if (Each->From->File != File)
          start(pointerAt(*Each), nullptr);
    const Resolution All = finish();
    return All.Flow.Ends.empty() ? Resolution() : All;
  }

private:
  struct Step {
    VertexId At;
    /// The step that entered the innermost function, and the call if this one
    /// did. An address returns only to the call that brought it.
    const Step *Frame = nullptr;
    const LinkedCall *Call = nullptr;
    const Step *Previous = nullptr;
    bool IsDoubtful = false;
    /// Whether the address has been in a member, which all objects share.
    bool IsShared = false;
  };

  VertexId pointerAt(const LinkedCall &Call) const {
    const size_t Index = static_cast<size_t>(What.Position) + 1;
    return Graph.vertexOf(Call.From->File, What.Position == Crossing::Returned
                                               ? Call.Site->Result
                                           : Index < Call.Site->Arguments.size()
                                               ? Call.Site->Arguments[Index]
                                               : NoPointer);
  }

  /// Begins where the address is, given the pointer that crosses.
  void start(VertexId Crosses, const LinkedCall *Call) {
    if (!What.IsStored) {
      Step Own{Crosses, nullptr, Call};
      for (const PointsTo::Edge *Each : Graph[Crosses].In)
        if (Call && Each->Call == Call)
          doubtIfReplaced(*Each, Own);
      return reach(Own);
    }
    if (const Symbol *Member = Program.find(File, What.Member)) {
      Program.hasAllUses(*Member);
      const VertexId Own = Graph.vertexOf(Member->File, Member->Is->Holds);
      return reach(
          {Own, nullptr, nullptr, nullptr, countMemory(Own) > 1, true});
    }
    if (What.Member.Name.empty())
      for (const VertexId Each : Graph[Crosses].Targets)
        reach({Each, nullptr, nullptr, nullptr, true, true});
    Found.Flow.Ends.push_back({Sink::Untracked});
  }

  /// Whether the functions that \p Call may run are known, and of one file.
  bool isResolved(const LinkedCall &Call) const {
    const bool IsHere = !Call.Site->IsVirtual && Call.Targets.size() == 1 &&
                        Call.Targets[0]->File == Call.From->File;
    return (IsHere || Program.hasAllDefinitions(*Call.Callee)) &&
           !Call.Targets.empty() &&
           llvm::all_of(Call.Targets, [&](const Routine *Each) {
             return Each->Is->Is->DefinedIn ==
                    Call.Targets[0]->Is->Is->DefinedIn;
           });
  }

  bool startInCallee() {
    for (const Routine *R : Program.routinesOf(File))
      for (const LinkedCall *Each : R->Calls)
        if (Each->Site->At.Node == What.CallNode)
          First = Each;
    if (!First || !isResolved(*First))
      return false;
    Callees = calleesOf(First->Targets);
    for (const Routine *Target : First->Targets) {
      const Function &Code = *Target->Code;
      const size_t Index = static_cast<size_t>(What.Position) + 1;
      if (Index >= Code.Parameters.size())
        Found.Flow.Ends.push_back(
            {Code.PrintsLikePrintf ? Sink::LibraryRead : Sink::Unknown,
             Sink::Placement::Either, false, "'" + What.About.Name + "'"});
      else
        start(What.IsStored
                  ? pointerAt(*First)
                  : Graph.vertexOf(Target->File, Code.Parameters[Index]),
              First);
      for (const Wrapper &Each : Code.Wraps)
        if (Each.Symbol == What.Position && !What.IsStored &&
            !First->Site->IsVirtual)
          Found.Flow.Wraps.push_back(Each);
    }
    return true;
  }

  size_t countMemory(VertexId Id) const {
    size_t Count = 0;
    for (const VertexId Each : Graph[Id].Targets)
      Count += Graph.isMemory(Each);
    return Count;
  }

  /// Whether another assignment than \p Own brings other memory to its end.
  bool hasRival(const PointsTo::Edge &Own) const {
    return llvm::any_of(Graph[Own.To].In, [&](const PointsTo::Edge *Other) {
      if (Other->Call && Own.Call)
        return false;
      for (const VertexId Each : Graph[Other->From].Targets)
        if (Graph.isMemory(Each) && !Graph[Own.From].Targets.test(Each))
          return true;
      return false;
    });
  }

  /// With no order of events, another value may have replaced the address.
  void doubtIfReplaced(const PointsTo::Edge &Way, Step &End) {
    if (!hasRival(Way))
      return;
    End.IsDoubtful = true;
    Found.Flow.Ends.emplace_back();
  }

  void reach(Step New) {
    const LinkedCall *Top = New.Call    ? New.Call
                            : New.Frame ? New.Frame->Call
                                        : nullptr;
    if (New.At == NoPointer || !Met.emplace(New.At, Top, New.IsDoubtful).second)
      return;
    Steps.push_back(New);
    if (New.Call)
      Steps.back().Frame = &Steps.back();
  }

  /// Whether the code under \p Own runs at \p S, if the call's constants tell.
  std::optional<bool> passes(const Guard &Own, const Step &S) const {
    const LinkedCall *Call = S.Frame ? S.Frame->Call : nullptr;
    if (Own.Kind == Guard::None)
      return true;
    if (Call && Call == First)
      return Own.passes(What.Given);
    return Call && Call->Site->Given.size() == 1
               ? Own.passes(Call->Site->Given[0])
               : std::nullopt;
  }

  void addEnd(const Step &S, const Routine &In, const PointerUse &Use) {
    const std::optional<bool> Runs = passes(Use.Under, S);
    // The file's own facts follow what does not leave it.
    if (Runs == false || (What.IsStored && First && !Callees.contains(&In)) ||
        (In.File == File && !First))
      return;
    ExternalSink &End = Found.Flow.Ends.emplace_back(ExternalSink{
        Use.Kind, Use.Expected,
        S.IsDoubtful || !Runs || (S.IsShared && In.Callers.empty()), Use.Callee,
        Use.Api});
    if (!Sink{Use.Kind, nullptr}.needsStorage())
      return;
    for (const Step *Each = &S; Each; Each = Each->Previous)
      if (const LinkedCall *Call = Each->Call;
          Call && Call != First && Call->Targets[0]->File != Call->From->File)
        End.Way.insert(End.Way.begin(),
                       Program.placeOf(Call->From->File, Call->Site->At,
                                       "it is handed on here"));
    End.Way.push_back(Program.placeOf(
        In.File, Use.At,
        Use.Kind == Sink::Read     ? "it is read here"
        : Use.Kind <= Sink::Update ? "it is written here"
                                   : "it reaches " + Use.Callee + " here"));
  }

  void follow(const Step &S, const PointsTo::Edge &Way) {
    const std::optional<bool> Runs = passes(Way.Under, S);
    if (Runs == false || (Way.IsReturn && S.Frame && S.Frame->Call != Way.Call))
      return;
    const PointsTo::Vertex &To = Graph[Way.To];
    if ((Way.Call && !Way.IsReturn && !isResolved(*Way.Call)) || To.Unknown) {
      Found.Flow.Ends.emplace_back();
      return;
    }
    Step Next{Way.To, S.Frame, nullptr, &S, S.IsDoubtful || !Runs, S.IsShared};
    const bool IsMember = To.Names && To.Names->Is->Kind == Entity::Member;
    if (Way.IsReturn) {
      const Step *Caller = S.Frame ? S.Frame->Previous : nullptr;
      Next.Frame = Caller ? Caller->Frame : nullptr;
    } else if (Way.Call) {
      Next.Call = Way.Call;
      Next.IsDoubtful |=
          Way.Call->Site->IsVirtual || Way.Call->Site->IsIndirect;
    } else if (To.Names && To.Names->Is->Kind != Entity::Function) {
      // What is stored there outlives the call.
      Program.hasAllUses(*To.Names);
      Next.Frame = nullptr;
      Next.IsShared |= IsMember;
      Next.IsDoubtful |= IsMember && countMemory(Way.To) > 1;
      Found.Flow.Kept = true;
    }
    doubtIfReplaced(Way, Next);
    reach(Next);
  }

  Resolution finish() {
    for (size_t I = 0; I < Steps.size(); ++I) {
      for (const auto &[In, Use] : Graph[Steps[I].At].Uses)
        addEnd(Steps[I], *In, *Use);
      for (const PointsTo::Edge *Each : Graph[Steps[I].At].Out)
        follow(Steps[I], *Each);
    }
    const std::optional<CallEffects> Does =
        First ? effectsOf(Callees, Program) : std::nullopt;
    Found.Flow.Kept |= Does ? Does->mayPerform(Operation::SetDevice) ||
                                  Does->mayPerform(Operation::Reset)
                            : Program.surroundings().mayOthersPerform(
                                  File, Operation::SetDevice);
    return Found;
  }

  const Lookup &What;
  FileId File;
  const LinkedProgram &Program;
  const PointsTo &Graph;
  /// The call that takes the address out of the file, and all that it runs.
  const LinkedCall *First = nullptr;
  RoutineSet Callees;
  std::deque<Step> Steps;
  std::set<std::tuple<VertexId, const LinkedCall *, bool>> Met;
  Resolution Found{true};
};

} // namespace

Resolution trace(const Lookup &What, FileId File,
                 const LinkedProgram &Program) {
  return Walk(What, File, Program).run();
}

} // namespace cusym::program
