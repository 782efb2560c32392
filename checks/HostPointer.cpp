// cuda-symbol-host-pointer: an upload holds an address that only the host can
// use, and a kernel uses it.
#include "checks/Paths.h"
#include "program/Launches.h"

namespace cusym {
namespace {

class HostPointer : public HostAddressCheck {
public:
  using HostAddressCheck::HostAddressCheck;

private:
  void onHostAddress(const Value &Address, const Node &At) override;

  llvm::DenseSet<std::pair<const Node *, const clang::VarDecl *>> Seen;
};

} // namespace

void HostPointer::onHostAddress(const Value &Address, const Node &At) {
  const Step *Upload = Address.Via;
  const Step &Launch = S.runningLaunch().Did;
  if (!Upload || !Upload->Target || isMeantToFail(*Launch.At, F) ||
      !Seen.insert({Upload->At, Upload->Target}).second || mayBeShared(Address))
    return;
  const Block &Memory = S.block(Address.block());
  const bool IsTable = Address.Kind == Value::VTable;
  const std::string Kernel = nameOf(Launch);
  const std::string Fault =
      Address.block() ? ("a pointer to " + nameOf(Memory.Where) + ", and " +
                         Kernel + " follows it" + UnlessShared)
                            .str()
      : IsTable       ? "the host's table of virtual functions, and " + Kernel +
                            " calls one of them; the kernel crashes"
                      : "a function's host address, and " + Kernel +
                            " calls it; the kernel crashes";
  Report &Made = reportAt(*Upload->At, Upload->Target,
                          "upload to " + described(*Upload->Target, F) +
                              " holds " + Fault);
  noteCalls(Made, *Upload);
  if (Address.block())
    noteOrigin(Made, Memory.Origin, Memory.Var);
  else if (Address.From)
    Made.note(*Address.From, IsTable ? "the host makes the object here"
                                     : "the host takes the address here");
  noteStep(Made, Launch, "the kernel is launched here")
      .note(At, "it uses the address here");
}

void checkHostPointer(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<HostPointer>(S, R));
}

std::vector<Fault> findHostPointer(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  for (const program::Routine *In : Program.routinesOf(File))
    for (const summary::VariableWrite &Upload : In->Code->Writes) {
      const program::Symbol &Variable = Program.symbol(File, Upload.Variable);
      if (Program.asksForPageableAccess() ||
          !llvm::all_of(Variable.Writes,
                        [](const auto &Each) { return Each.second->IsTyped; }))
        continue;
      for (const summary::PointerId Held : Upload.Pointers) {
        const program::PointsTo &Graph = Program.pointers();
        const std::optional<program::Provenance> Memory = Graph.leadsOnlyTo(
            *In, Held, Upload.Under, summary::isPageableMemory);
        if (!Memory || !Program.hasAllUses(Variable, LinkedProgram::Unread))
          continue;
        llvm::DenseSet<const summary::VariableRead *> Following;
        for (const auto &[Reader, Read] : Variable.Reads)
          if (Graph.vertexOf(Reader->File, Read->Follows) ==
              Graph.vertexOf(File, Held))
            Following.insert(Read);
        const std::vector<program::LaunchedRead> Launches = launchesReading(
            Variable, Program, [&](const summary::VariableRead &Read) {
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

} // namespace cusym
