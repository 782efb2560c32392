// TEMPORARY HOME
#include "checks/Check.h"
#include "checks/Paths.h"
#include "program/Launches.h"
#include "program/PointsTo.h"

namespace cusym {

using namespace program;
using namespace summary;

static bool cannotFree(Region Frees, Region Where) {
  auto IsOfRuntime = [](Region Each) {
    return Each >= Region::Pinned && Each <= Region::Device;
  };
  if (Where == Frees || (Frees == Region::Device && Where == Region::Managed))
    return false;
  return IsOfRuntime(Where) || (IsOfRuntime(Frees) && isPageable(Where));
}

/// The launch if it is in \p File, and else the read.
static Fault faultOf(const LaunchedRead &Where, FileId File,
                     const LinkedProgram &Program, std::string Text) {
  const LinkedCall &Launch = *Where.Launch;
  Fault Made{Launch.From->File == File ? Launch.Site->At.Node
                                       : Where.Read->At.Node,
             std::move(Text)};
  Made.Variable = Where.Read->At.Node;
  if (Launch.From->File == File)
    return Made.note(Program, File, Where.Read->At, "the kernel reads it here");
  return Made.note(Program, Launch.From->File, Launch.Site->At,
                   "the kernel is launched here");
}

std::vector<Fault> findNeverSet(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  for (const Symbol *Variable : variablesReadIn(File, Program)) {
    if (Variable->Is->DefinedIn.empty())
      Program.hasAllDefinitions(*Variable);
    if (!Variable->Is->StartsUnset)
      continue;
    const std::vector<LaunchedRead> Launches =
        launchesReading(*Variable, Program, [](const VariableRead &Read) {
          return !Read.MayBeEmpty;
        });
    if (Launches.empty() || !isNeverSetBefore(*Variable, Launches, Program))
      continue;
    // A number that is only added in, and has a setter, is optional.
    const std::vector<LaunchedRead> Needs =
        launchesReading(*Variable, Program, [&](const VariableRead &Read) {
          return !Read.MayBeEmpty &&
                 (!Read.IsOnlyAdded || Variable->Writes.empty() ||
                  isRunByMain(writersOf(*Variable), Program));
        });
    const auto First = llvm::find_if(Needs, [&](const LaunchedRead &Each) {
      return Each.Reader->File == File;
    });
    if (First == Needs.end())
      continue;
    const bool Follows = First->Read->Follows;
    Fault &Made = Found.emplace_back(faultOf(
        *First, File, Program,
        "kernel '" + First->Launch->Callee->Is->Name +
            (Follows ? "' follows a pointer in " : "' reads ") +
            described(*Variable->Is) + ", which nothing has set by then; " +
            (Follows ? "the pointer is null" : "it gets zero")));
    for (const auto &[In, Write] : Variable->Writes)
      Made.note(Program, In->File, Write->At,
                "this upload has not run by then");
  }
  return Found;
}

static bool isHostMemory(const Origin &Memory) {
  return isPageable(Memory.Where);
}

static bool mayFollowHostPointers(const LinkedProgram &Program) {
  return llvm::any_of(Program.files(),
                      std::mem_fn(&FileSummary::AsksForPageableAccess));
}

std::vector<Fault> findHostPointer(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  for (const Routine *In : Program.routinesOf(File))
    for (const VariableWrite &Upload : In->Code->Writes) {
      const Symbol &Variable = Program.symbol(File, Upload.Variable);
      if (mayFollowHostPointers(Program) ||
          !llvm::all_of(Variable.Writes,
                        [](const auto &Each) { return Each.second->IsTyped; }))
        continue;
      for (const PointerId Held : Upload.Pointers) {
        const PointsTo &Graph = Program.pointers();
        const std::optional<Provenance> Memory =
            Graph.leadsOnlyTo(*In, Held, Upload.Under, isHostMemory);
        if (!Memory || !Program.hasAllUses(Variable, LinkedProgram::Unread))
          continue;
        llvm::DenseSet<const VariableRead *> Following;
        for (const auto &[Reader, Read] : Variable.Reads)
          if (Graph.vertexOf(Reader->File, Read->Follows) ==
              Graph.vertexOf(File, Held))
            Following.insert(Read);
        const std::vector<LaunchedRead> Launches =
            launchesReading(Variable, Program, [&](const VariableRead &Read) {
              return Following.contains(&Read);
            });
        if (Launches.empty())
          continue;
        const auto &[Launch, Reader, Read] = Launches.front();
        Fault Made{Upload.At.Node,
                   ("upload to " + described(*Variable.Is) +
                    " holds a pointer to " + nameOf(Memory->Is->Where) +
                    ", and kernel '" + Launch->Callee->Is->Name +
                    "' follows it" + UnlessShared)
                       .str(),
                   Upload.NameNode};
        Found.push_back(Made.noteOrigin(Program, *Memory)
                            .note(Program, Launch->From->File, Launch->Site->At,
                                  "the kernel is launched here")
                            .note(Program, Reader->File, Read->At,
                                  "it uses the address here"));
        break;
      }
    }
  return Found;
}

std::vector<Fault> findMemoryHostPointer(const LinkedProgram &Program,
                                         FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const Routine &In, const PointerUse &Use) -> std::optional<Fault> {
        if (!Use.Kernel || mayFollowHostPointers(Program))
          return std::nullopt;
        const std::optional<Provenance> Memory = Program.pointers().leadsOnlyTo(
            In, Use.Pointer, Use.Under, isHostMemory);
        const Symbol &Kernel = Program.symbol(File, Use.Kernel);
        if (Memory && Kernel.Bodies.empty())
          Program.hasAllDefinitions(Kernel);
        if (!Memory || (Use.Parameter >= 0 &&
                        llvm::none_of(Kernel.Bodies, [&](const Routine *Each) {
                          return llvm::is_contained(Each->Code->Follows,
                                                    Use.Parameter);
                        })))
          return std::nullopt;
        return Fault{Use.At.Node, (Use.Callee + " follows a pointer to " +
                                   nameOf(Memory->Is->Where) + UnlessShared)
                                      .str()}
            .noteOrigin(Program, *Memory);
      });
}

std::vector<Fault> findMemoryHostAccess(const LinkedProgram &Program,
                                        FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const Routine &In, const PointerUse &Use) -> std::optional<Fault> {
        const Sink End{Use.Kind, nullptr};
        // A method that nothing calls may be for objects that the project
        // lacks.
        const std::optional<Provenance> Memory =
            End.isHostAccess() ? Program.pointers().leadsOnlyTo(
                                     In, Use.Pointer,
                                     In.Callers.empty() && !In.Code->IsMain
                                         ? Guard{Guard::Mode}
                                         : Use.Under,
                                     [](const Origin &Each) {
                                       return Each.Where == Region::Device;
                                     })
                               : std::nullopt;
        if (!Memory)
          return std::nullopt;
        return Fault{Use.At.Node, std::string("host code ") +
                                      (End.writes() ? "writes to" : "reads") +
                                      " device memory; the program crashes"}
            .noteOrigin(Program, *Memory);
      });
}

std::vector<Fault> findMemoryCopyDirection(const LinkedProgram &Program,
                                           FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const Routine &In, const PointerUse &Use) -> std::optional<Fault> {
        const Sink End{Use.Kind, nullptr, Use.Expected};
        const RuntimeFunction *Api = runtimeFunction(Use.Api);
        if (!Api || Api->has(Role::Symbol) ||
            !(End.isCopy() || Api->Does == Operation::Fill))
          return std::nullopt;
        const PointsTo &Graph = Program.pointers();
        std::optional<Provenance> Memory;
        if (End.needsDeviceMemory())
          Memory = Graph.leadsOnlyTo(In, Use.Pointer, Use.Under, isHostMemory);
        // The runtime forgives a wrong kind unless the other side is pageable.
        else if (Use.Expected == Sink::Placement::Host && Use.Other &&
                 !Graph.mayLeadTo(File, Use.Other, std::not_fn(isHostMemory)))
          Memory = Graph.leadsOnlyTo(In, Use.Pointer, Use.Under,
                                     [](const Origin &Each) {
                                       return Each.Where == Region::Device ||
                                              Each.Where == Region::Symbol;
                                     });
        if (!Memory)
          return std::nullopt;
        return Fault{Use.At.Node,
                     End.needsDeviceMemory()
                         ? (Use.Callee + " takes " + nameOf(Memory->Is->Where) +
                            " for device memory; the call fails with "
                            "cudaErrorInvalidValue")
                               .str()
                         : Use.Callee +
                               " takes device memory for the host's; the "
                               "copy fails, or goes the wrong way",
                     0, "correct the kind, or the order of the pointers"}
            .noteOrigin(Program, *Memory);
      });
}

std::vector<Fault> findMemoryWrongFree(const LinkedProgram &Program,
                                       FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const Routine &In, const PointerUse &Use) -> std::optional<Fault> {
        const std::optional<Provenance> Memory =
            Use.Kind == Sink::Freed
                ? Program.pointers().leadsOnlyTo(In, Use.Pointer, Use.Under,
                                                 [&](const Origin &Each) {
                                                   return cannotFree(
                                                       Use.Frees, Each.Where);
                                                 })
                : std::nullopt;
        if (!Memory)
          return std::nullopt;
        return Fault{
            Use.CallNode,
            (Use.Callee + " is given " + nameOf(Memory->Is->Where) +
             (isPageable(Use.Frees) ? "; the program crashes"
                                    : "; the call fails, and frees nothing"))
                .str(),
            0, "free it with the function that goes with its allocation"}
            .noteOrigin(Program, *Memory);
      });
}

std::vector<Fault> findMemoryShortAllocation(const LinkedProgram &Program,
                                             FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const Routine &In, const PointerUse &Use) -> std::optional<Fault> {
        const Size &Count = Use.Bytes;
        // Variables may change, so only the lack of a sizeof shows them short.
        const std::optional<Provenance> Memory =
            Count.Factor
                ? Program.pointers().leadsOnlyTo(
                      In, Use.Pointer, Use.Under,
                      [&](const Origin &Each) {
                        const Size &Room = Each.Bytes;
                        return Each.Where == Region::Device && Room.Factor &&
                               Room.Terms == Count.Terms &&
                               Room.Factor < Count.Factor &&
                               (Room.Terms.empty() || !Room.HasSizeOf);
                      })
                : std::nullopt;
        if (!Memory)
          return std::nullopt;
        return Fault{Use.CallNode,
                     Use.Callee + " is given " +
                         (Count.Terms.empty()
                              ? bytes(Count.Factor) +
                                    ", but its device memory has " +
                                    std::to_string(Memory->Is->Bytes.Factor)
                              : "more bytes than its device memory has") +
                         "; the call fails with cudaErrorInvalidValue",
                     0, "make the allocation larger, or the copy smaller"}
            .noteOrigin(Program, *Memory);
      });
}

} // namespace cusym
