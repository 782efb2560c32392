// cuda-symbol-overwritten-upload: an upload is replaced by another before any
// kernel can read it.
#include "checks/Check.h"
#include "program/Launches.h"
#include "program/Search.h"

namespace cusym {

using program::Event;
using program::Search;
using summary::Payload;

static bool replaces(const Payload &Later, const Payload &Earlier) {
  const summary::Size &New = Later.Bytes, &Old = Earlier.Bytes;
  if (Earlier.Offset < 0 || Later.Offset < 0 || !New.Factor || !Old.Factor ||
      New.Terms != Old.Terms)
    return false;
  return Old.Terms.empty()
             ? Later.Offset <= Earlier.Offset &&
                   Later.Offset + New.Factor >= Earlier.Offset + Old.Factor
             : Later.Offset == Earlier.Offset && New.Factor >= Old.Factor;
}

/// Whether data is lost if \p Later replaces \p Earlier. A default that gives
/// way to a setting is not, nor is an object that is sent once more.
static bool losesData(const Event &Earlier, const Event &Later) {
  const Payload &Old = Earlier.Upload->Data, &New = Later.Upload->Data;
  // A loop may send one element after another to the same place.
  if (&Earlier == &Later)
    return Old.Source.IsPart && Earlier.Runs.CountsUntil && replaces(New, Old);
  if (Old.Spelling == New.Spelling || !replaces(New, Old))
    return false;
  if (Earlier.In == Later.In)
    return Old.Kind != Payload::Blank && Old.Kind >= New.Kind;
  return Old.Kind == Payload::Varying && New.Kind == Payload::Constant &&
         llvm::any_of(Old.Inputs, [](uint32_t Each) { return Each > 0; });
}

/// Whether \p E may have the device or the host look at \p Variable, or takes
/// the code to another device's.
static bool mayLookAt(const Event &E, const program::Symbol &Variable,
                      const LinkedProgram &Program) {
  if (E.Call && !E.isLaunch() &&
      (E.Call->Targets.empty() || E.Call->Site->IsVirtual)) {
    Program.hasAllDefinitions(*E.Call->Callee);
    return true;
  }
  return E.isLaunch() || E.choosesDevice() ||
         E.is(summary::Action::OtherWork) || E.is(summary::Action::Unseen) ||
         E.About == &Variable;
}

static std::optional<Fault>
overwriteOf(const Event &Upload, const LinkedProgram &Program, FileId File) {
  const program::Symbol &Variable = *Upload.About;
  auto Loses = [&](const Event *Later) {
    return Later->Upload && Later->About == &Variable &&
           losesData(Upload, *Later);
  };
  if (Variable.Reads.empty() || llvm::none_of(Variable.Events, Loses))
    return std::nullopt;
  // A kernel that is still running may be watching a __device__ variable.
  if (Variable.Is->Keyword != keywordOf(MemorySpace::Constant) &&
      (Upload.Upload->Data.IsQueued ||
       llvm::any_of(Program.routines(), [](const program::Routine &R) {
         return R.Code->Effects.mayPerform(Operation::CreateFlaggedStream);
       })))
    return std::nullopt;
  Search Next([&](const Event &E) {
    return Loses(&E)                         ? Search::Goal
           : mayLookAt(E, Variable, Program) ? Search::Excuse
                                             : Search::Nothing;
  });
  const bool MayLeave = llvm::any_of(Variable.Events, [&](const Event *Each) {
    return Each->In != Upload.In && Loses(Each);
  });
  for (const program::Occurrence &Each : program::occurrencesOf(
           Upload, {}, Program, [&](const program::Occurrence &Own) {
             const Search::Outlook &Found = Next.after(Own);
             return MayLeave && !Found.MeetsExcuse && Found.Goals.empty();
           })) {
    const Search::Outlook &Found = Next.after(Each);
    if (Found.hits().empty())
      continue;
    const auto [Through, Later] = Found.hits().front();
    if (Through == &Upload)
      return Fault{Upload.At.Node,
                   "each pass of the loop uploads to the same place in " +
                       described(*Variable.Is) +
                       "; kernels get only the last element",
                   Upload.Upload->NameNode,
                   "give the element's offset in bytes as the fourth argument"};
    if (!Found.isInevitable())
      continue;
    // Two calls of one function may each take a branch of their own.
    if (Later->In->File != File || (Each.Inner && Later->In == Upload.In))
      continue;
    Fault Made{
        Later->At.Node,
        "upload to " + described(*Variable.Is) +
            " replaces an earlier one that no kernel has read",
        Later->Upload->NameNode,
        Later->In == Upload.In
            ? "check whether one of the two is meant for another variable"
            : "upload the defaults first, or only if nothing is set"};
    Made.note(Program, Upload, "this upload is lost").noteCalls(Program, Each);
    if (Through != Later)
      Made.note(Program, *Through, "this call then replaces it");
    return Made;
  }
  return std::nullopt;
}

std::vector<Fault> findOverwrittenUpload(const LinkedProgram &Program,
                                         FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Variable :
       program::variablesCopiedIn(File, Program))
    for (const Event *Each : program::onlyUploadsOf(*Variable))
      if (std::optional<Fault> Own = Each->In->File == File
                                         ? overwriteOf(*Each, Program, File)
                                         : std::nullopt)
        Found.push_back(std::move(*Own));
  return Found;
}

} // namespace cusym
