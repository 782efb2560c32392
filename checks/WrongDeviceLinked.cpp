// The part of cuda-symbol-wrong-device that reads the linked program: a loop
// runs a kernel on each device, and its variable is right only on one.
#include "checks/Check.h"
#include "program/Devices.h"
#include "program/Launches.h"

namespace cusym {
namespace {

using program::Event;
using program::Occurrence;

/// A launch that runs on each device, and the choice of that.
struct SpreadLaunch {
  program::LaunchedRead Use;
  const Event *Choice;
  /// The function with the loop.
  const program::Routine *In;
};

} // namespace

/// Whether a test, as of the device's number, may keep \p Own from running.
static bool isGuarded(const Occurrence &Own) {
  return (Own.At->Call &&
          Own.At->Call->Site->Under.Kind != summary::Guard::None) ||
         (Own.Inner && isGuarded(*Own.Inner));
}

/// Whether \p Upload could fail a device even if it is called for each.
static bool mayServeOne(const Event &Upload) {
  program::RoutineSet Leading;
  Leading.insert(Upload.In);
  bool IsOnce = Upload.Runs.IsOnce;
  addCallers(Leading, [&](const program::LinkedCall &Each) {
    IsOnce |= Each.Site->Runs.IsOnce;
    return true;
  });
  return IsOnce || (!Upload.Upload->Pointers.empty() &&
                    Upload.Upload->Data.Source.Kind == summary::Path::Global);
}

static std::optional<SpreadLaunch>
launchOnEachDevice(const Event &Upload, const LinkedProgram &Program) {
  const bool MayServeOne = mayServeOne(Upload);
  auto GoesOn = [&](const Occurrence &Own) {
    return !isGuarded(Own) && !choiceInLoop(Own) &&
           (MayServeOne || !followsUpload(*Own.At, *Upload.About));
  };
  for (const auto &[Launch, Use] : program::launchEvents(
           *Upload.About, Program, [](const summary::VariableRead &Read) {
             return !Read.MayBeZero && !Read.IsOnlyAdded;
           }))
    for (const Occurrence &Each :
         program::occurrencesOf(*Launch, {}, Program, GoesOn))
      if (const Event *Choice = isGuarded(Each) ? nullptr : choiceInLoop(Each))
        return SpreadLaunch{Use, Choice, Each.At->In};
  return std::nullopt;
}

/// The event on the way to \p Own that a static flag lets run only once.
static const Event *onceAt(const Occurrence &Own) {
  return Own.At->Runs.IsOnce ? Own.At
         : Own.Inner         ? onceAt(*Own.Inner)
                             : nullptr;
}

/// Whether the pointer that \p Upload copies is the same on each pass.
static bool isOneBuffer(const Occurrence &Upload,
                        const LinkedProgram &Program) {
  const Event &Own = Upload.event();
  if (!Upload.Of.isDefinite() || !Upload.Of.Members.empty() ||
      Upload.Of.isParameter() || Upload.Of.Depth != 0 ||
      Own.Upload->Pointers.size() != 1 ||
      (Upload.Of.Global && !Program.hasAllUses(*Upload.Of.Global)) ||
      Program.mayPerform(Own.In->File, Operation::EnablePeerAccess))
    return false;
  return llvm::all_of(program::actionsOn(Upload.Of),
                      [&](const Event *Each) {
                        return Each->is(summary::Action::Free) ||
                               Each->Runs.IsOnce ||
                               program::runOnOneDevice(Each, Program);
                      }) &&
         Program.pointers().leadsOnlyTo(*Own.In, Own.Upload->Pointers[0],
                                        Own.Upload->Under,
                                        [](const summary::Origin &Memory) {
                                          return Memory.Where == Region::Device;
                                        });
}

static std::optional<Fault> wrongDeviceAt(const Event &Upload,
                                          const LinkedProgram &Program) {
  const program::Symbol &Variable = *Upload.About;
  const std::optional<SpreadLaunch> Launch =
      launchOnEachDevice(Upload, Program);
  if (!Launch || !Program.hasAllUses(Variable, LinkedProgram::Unread))
    return std::nullopt;
  const std::string Kernel =
      "kernel '" + Launch->Use.Launch->Callee->Is->Name + "'";
  auto Describe = [&](const std::string &Text, std::string Advice) {
    return Fault{Upload.At.Node, "upload to " + described(*Variable.Is) + Text,
                 Upload.Upload->NameNode, std::move(Advice)}
        .note(Program, *Launch->Choice, "each device is chosen here")
        .noteUse(Program, Launch->Use);
  };
  // A function that uploads and always runs the loop as well is wrong the first
  // time, whoever calls it for whichever device.
  program::RoutineSet Looping;
  Looping.insert(Launch->In);
  addCallers(Looping, [](const program::LinkedCall &Each) {
    return Each.Site->Under.Kind == summary::Guard::None;
  });
  if (Variable.Is->StartsUnset &&
      program::runOnOneDevice(&Upload, Program, Looping))
    return Describe(" is for one device, but " + Kernel + " reads it on each",
                    "upload it once for each device");
  for (const Occurrence &Each : program::occurrencesOf(
           Upload, program::Object::of(Upload, Program), Program,
           [&](const Occurrence &Own) {
             return !choiceInLoop(Own) &&
                    (mayServeOne(Upload) || !Looping.contains(Own.At->In));
           })) {
    if (!choiceInLoop(Each))
      continue;
    if (const Event *Once = onceAt(Each); Once && Variable.Is->StartsUnset)
      return Describe(" runs only once in the process, but " + Kernel +
                          " reads it on each device",
                      "keep a flag for each device")
          .note(Program, *Once, "a static flag lets this run only once");
    if (Launch->Use.Read->Follows && isOneBuffer(Each, Program))
      return Describe(
          " gives each device the same buffer, which lies on one; " + Kernel +
              " cannot follow that pointer on the others",
          "allocate a buffer on each device");
  }
  return std::nullopt;
}

std::vector<Fault> findWrongDevice(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  const auto Variables = program::variablesCopiedIn(File, Program);
  if (Variables.empty() || !Program.mayPerform(File, Operation::SetDevice))
    return Found;
  for (const program::Symbol *Variable : Variables)
    if (const llvm::SmallVector<const Event *> Uploads =
            program::onlyUploadsOf(*Variable);
        Uploads.size() == 1 && Uploads[0]->In->File == File)
      if (std::optional<Fault> Own = wrongDeviceAt(*Uploads[0], Program))
        Found.push_back(std::move(*Own));
  return Found;
}

} // namespace cusym
