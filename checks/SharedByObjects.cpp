// cuda-symbol-shared-by-objects: each object of a class uploads a value of its
// own to one variable, so all work with that of the last.
#include "checks/Check.h"
#include "program/Launches.h"
#include "program/Search.h"

namespace cusym {

using program::Event;
using program::Object;
using program::Occurrence;
using program::Search;

constexpr llvm::StringLiteral SharingAdvice =
    "upload the object's value before each launch, or pass it as an argument";

/// The occurrences of \p E on the object of its method, up to where that is a
/// variable, or \p IsSettled.
static std::deque<Occurrence>
onObjects(const Event &E, const LinkedProgram &Program,
          llvm::function_ref<bool(const Occurrence &)> IsSettled) {
  return program::occurrencesOf(
      E, Object::thisOf(*E.In), Program, [&](const Occurrence &Own) {
        return Own.Of.Kind == summary::Path::Parameter && !Own.Of.IsPart &&
               !IsSettled(Own);
      });
}

static bool isNamed(const Occurrence &Own) {
  return Own.Inner && Own.Of.isDefinite() && !Own.Of.isParameter();
}

/// The innermost call that says which object \p Own is on.
static const Occurrence &namingCall(const Occurrence &Own) {
  const Occurrence *Call = &Own;
  while (isNamed(*Call->Inner))
    Call = Call->Inner;
  return *Call;
}

/// Whether the two calls are given other values for the data of \p Upload.
static bool uploadOtherData(const Occurrence &A, const Occurrence &B,
                            const summary::Payload &Upload) {
  const Occurrence &First = namingCall(A), &Second = namingCall(B);
  const program::LinkedCall &One = *First.At->Call, &Other = *Second.At->Call;
  const bool IsDirect =
      !First.Inner->Inner && !llvm::is_contained(Upload.Inputs, 0);
  if (One.Callee != Other.Callee ||
      One.Site->Spellings.size() != Other.Site->Spellings.size())
    return false;
  for (const auto &[I, Left, Right] :
       llvm::enumerate(One.Site->Spellings, Other.Site->Spellings))
    if (Left != Right && (!IsDirect || llvm::is_contained(Upload.Inputs, I)))
      return true;
  return false;
}

/// Whether \p A comes before \p B, which is in the same function.
static bool comesFirst(const Occurrence &A, const Occurrence &B) {
  return A.At == B.At ? A.Inner && B.Inner && comesFirst(*A.Inner, *B.Inner)
                      : A.At->In == B.At->In && A.At->When < B.At->When;
}

/// One object uploads, a second does, and then the first launches.
static std::optional<Fault> findTwoObjects(const Event &Upload,
                                           const LinkedProgram &Program) {
  const program::Symbol &Variable = *Upload.About;
  auto Launches = program::launchEvents(
      Variable, Program, [](const summary::VariableRead &) { return true; });
  Search Next([&](const Event &E) {
    return E.supersedes(Variable)  ? Search::Excuse
           : Launches.contains(&E) ? Search::Waypoint
                                   : Search::Nothing;
  });
  // An object that launches right after its upload has the value to itself.
  const std::deque<Occurrence> Uploads =
      onObjects(Upload, Program, [&](const Occurrence &Own) {
        return Launches.empty() ||
               (Own.Of.isParameter() && precedesLaunch(*Own.At, Variable));
      });
  for (const Occurrence &Last : Uploads)
    for (const Occurrence &First : Uploads) {
      if (!isNamed(First) || !isNamed(Last) || First.Of.hasPathOf(Last.Of) ||
          !comesFirst(First, Last) ||
          !uploadOtherData(First, Last, Upload.Upload->Data))
        continue;
      const Search::Outlook &Found = Next.after(Last);
      for (const auto [Through, Launch] : Found.hits())
        for (const Occurrence &Use :
             onObjects(*Launch, Program, [&](const Occurrence &Own) {
               return Own.At->In == Last.At->In;
             })) {
          if (Use.At != Through || !isNamed(Use) ||
              !Use.Of.hasPathOf(First.Of) ||
              !areAllSeen(Variable.Events, Last, Found, Program) ||
              !Program.hasAllUses(Variable, LinkedProgram::Unread))
            continue;
          return Fault{Upload.At.Node,
                       "each object uploads its own value to " +
                           described(*Variable.Is) +
                           ", but there is only one; kernel '" +
                           Launch->Call->Callee->Is->Name +
                           "' gets that of the last object",
                       Upload.Upload->NameNode, SharingAdvice.str()}
              .note(Program, *namingCall(First).At, "one object uploads here")
              .note(Program, *namingCall(Last).At, "a second one uploads here")
              .note(Program, *namingCall(Use).At,
                    "the first object then launches the kernel here");
        }
    }
  return std::nullopt;
}

/// A method fills its object's own slot of one variable, and not of another
/// that the same device code reads.
static std::optional<Fault> findMissingSlot(const Event &Upload,
                                            const LinkedProgram &Program) {
  const program::Symbol &Variable = *Upload.About;
  const program::Routine &In = *Upload.In;
  auto IsReadWith = [&](const program::Symbol &Other) {
    return llvm::any_of(Other.Reads, [&](const auto &Each) {
      return llvm::is_contained(llvm::make_first_range(Variable.Reads),
                                Each.first);
    });
  };
  const auto Sibling = llvm::find_if(In.Events, [&](const Event &E) {
    return E.Upload && E.Upload->Data.Slot && E.About != &Variable &&
           IsReadWith(*E.About);
  });
  // The value may be just for a launch that follows at once.
  Search Work([](const Event &E) {
    return E.isLaunch() ? Search::Goal : Search::Nothing;
  });
  if (Sibling == In.Events.end() || Variable.Writes.size() > 1 ||
      !llvm::is_contained(Upload.Upload->Data.Inputs, 0) ||
      !Work.from(In, Upload.When).Goals.empty())
    return std::nullopt;
  const std::string Slot =
      Program.symbol(In.File, Sibling->Upload->Data.Slot).Is->Name;
  return Fault{Upload.At.Node,
               "each object uploads its own value to " +
                   described(*Variable.Is) +
                   ", but there is only one; all objects get that of the last",
               Upload.Upload->NameNode,
               "make it an array with an element for each '" + Slot + "'"}
      .note(Program, *Sibling,
            "'" + Sibling->About->Is->Name + "', which is read with it, has " +
                "a place for each '" + Slot + "'");
}

std::vector<Fault> findSharedByObjects(const LinkedProgram &Program,
                                       FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Variable :
       program::variablesCopiedIn(File, Program))
    for (const Event *Each : program::onlyUploadsOf(*Variable)) {
      const summary::Payload &Data = Each->Upload->Data;
      if (Each->In->File != File || !Each->In->Code->IsMethod ||
          Data.Offset < 0 || Data.Inputs.empty())
        continue;
      std::optional<Fault> Own = findMissingSlot(*Each, Program);
      if (!Own)
        Own = findTwoObjects(*Each, Program);
      if (Own)
        Found.push_back(std::move(*Own));
    }
  return Found;
}

} // namespace cusym
