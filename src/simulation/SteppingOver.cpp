// Code that is not run: what it may do, and what is forgotten for that.
#include "cusym/ast/Spelling.h"
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

static uint64_t maskOf(std::initializer_list<Operation> Operations) {
  CallEffects All;
  for (const Operation Each : Operations)
    All.add(Each);
  return All.Operations;
}

bool Machine::stepOver(const CallEffects &Does) {
  using Op = Operation;
  auto May = [&](std::initializer_list<Op> Any) {
    return (Does.Operations & maskOf(Any)) != 0;
  };
  const bool Launches = May({Op::Launch, Op::ConfigureLaunch, Op::Configure}),
             Uploads = May({Op::Upload, Op::LookUpAddress}),
             Switches = May({Op::SetDevice, Op::Reset}),
             Captures = May({Op::BeginCapture, Op::EndCapture}),
             Shares = May({Op::Register, Op::EnablePeerAccess}),
             Writes = Launches || Uploads || May({Op::Copy, Op::Fill});
  // Nearly any work in the default stream orders that in the others.
  const bool Orders =
      Does.Operations &
      ~maskOf({Op::LookUpSize, Op::Describe, Op::CreateStream,
               Op::CreateFlaggedStream, Op::CreateEvent, Op::Destroy,
               Op::SetDevice, Op::GetDevice, Op::Query});
  const bool Hides = Uploads || Switches || Captures || Shares ||
                     May({Op::Wait, Op::Poll, Op::AwaitEvent, Op::CallBack}) ||
                     (Orders && hasUnorderedWork());
  if (Launches)
    afterKernel(nullptr);
  // Code that was handed a symbol can set its variable without naming it.
  for (auto &[Var, Own] : Now.Variables)
    if (const BlockId Shadow = Named.lookup(Var))
      Own.IsAnywhere |= Uploads && Blocks[Shadow].IsLost;
  // A variable that a reset takes its only value from is no less at fault.
  if (Writes || May({Op::Reset}))
    Now.Mem.forget([&](BlockId Id) {
      const VarDecl *Var = Blocks[Id].Var;
      return Blocks[Id].Where == Region::Symbol &&
             (Variables.find(Var)->second.IsExposed || LookUps.contains(Id) ||
              Now.Variables[Var].IsAnywhere);
    });
  for (auto &[Var, Own] : Now.Variables) {
    Own.IsAnywhere |= Writes && Variables.find(Var)->second.HasHiddenWriter;
    Own.Upload = Uploads || Switches ? nullptr : Own.Upload;
  }
  if (Switches) {
    Now.Device = {};
    Now.Choice = nullptr;
  }
  if (Orders)
    Now.Streams.finishAll();
  if (Captures && !Now.Captures.empty())
    Now.Captures = {{0, {0, nullptr}}};
  Now.HasRunUnseenCode |= Writes || Shares;
  tick(Now.size() / 8);
  return Hides;
}

void Machine::runUnseenCode() {
  if (Launch)
    return Now.Mem.forgetLost();
  Now.Mem.forgetGlobals();
  Now.Mem.forgetLost();
  AreThreadsOrdered |= HasThreads;
  stepOver({UINT64_MAX});
}

std::optional<CallEffects> Machine::effectsOf(const FunctionDecl *Function,
                                              ArrayRef<Value> Arguments) {
  // Each lookup may cost a second parse of this file.
  if (!OrderMatters || !Function || Function->isDefined() ||
      isLibrary(*Function))
    return std::nullopt;
  std::vector<KnownArgument> Successes;
  for (const auto &[Parameter, Own] :
       llvm::zip(Function->parameters(), Arguments))
    if (isStatus(Parameter->getType()) && Now.Mem.load(Own, 4).integer() == 0)
      Successes.push_back(
          {static_cast<int>(Parameter->getFunctionScopeIndex()), 0});
  return F.others().effectsOf(*Function, Successes);
}

/// Whether destroying a \p Type may run code that no edge of the call graph
/// leads to.
static bool hasUnseenDestructor(QualType Type, const CodeIndex &Index) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || isLibrary(*Class))
    return false;
  const CXXDestructorDecl *Own = Class->getDestructor();
  return Own && Own->isUserProvided() && !Index.bodyOf(Own);
}

Machine::Summary Machine::ownSummaryOf(const Body &B) {
  if (const auto [Known, IsNew] = OwnSummaries.try_emplace(&B); !IsNew)
    return Known->second;
  Summary Own;
  if (Unparsed.holders().contains(&B))
    Own.Unseen = Obstacle::Error;
  B.each([&](const Node &N) {
    const std::optional<Call> C = Call::at(N);
    const auto *Delete = N.as<CXXDeleteExpr>();
    if (Own.Unseen)
      return;
    // The host may be waiting for the device to change it.
    if (N.isCast(CK_LValueToRValue) &&
        N.Children[0]->type().isVolatileQualified()) {
      Own.Does.Operations |= maskOf({Operation::Poll});
    } else if (Delete ? Delete->getDestroyedType().isDestructedType() !=
                            QualType::DK_none
                      : C && (!C->Callee ||
                              (C->isDispatched() && !isLibrary(*C->Callee)))) {
      Own.Unseen = Obstacle::UnknownCallee;
    } else if (N.is<CXXConstructExpr, InitListExpr>() &&
               hasUnseenDestructor(N.type(), Index)) {
      Own.Unseen = Obstacle::OtherFile;
    } else if (!C) {
      return;
    } else if (const RuntimeFunction *Api = C->api()) {
      Own.Does.Operations |= maskOf({Api->Does});
    } else if (isLibrary(*C->Callee)) {
      const Library In = libraryOf(*C->Callee);
      if (In == Library::Standard ? runsUserMembers(*C) : !isPlain(*C, In))
        Own.Unseen = In == Library::Standard ? Obstacle::CalledByLibrary
                                             : Obstacle::UnknownLibrary;
    } else if (Index.isIndirectCall(N)) {
      if (const std::optional<CallEffects> Far = effectsOf(C->Callee))
        Own.Does.Operations |= Far->Operations;
      else
        Own.Unseen = Obstacle::OtherFile;
    }
  });
  return OwnSummaries[&B] = Own;
}

Machine::Summary Machine::summaryOf(const Body &B) {
  if (const auto [Known, IsNew] = Summaries.try_emplace(&B); !IsNew)
    return Known->second;
  BodySet Reached;
  Reached.insert(&B);
  addCallees(Reached,
             [](const CallEdge &E) { return E.isCall() && E.To->OnHost; });
  Summary All;
  for (size_t I = 0; I < Reached.size() && !All.Unseen; ++I) {
    const Summary Own = ownSummaryOf(*Reached[I]);
    All.Does.Operations |= Own.Does.Operations;
    All.Unseen = Own.Unseen;
  }
  return Summaries[&B] = All;
}

void Machine::skip(const Body &B) {
  Unfinished.insert(&B);
  const Summary Own = summaryOf(B);
  if (Own.Unseen && OrderMatters && Now.IsReached && !matters(B))
    Index.unfollowed().add(B, *Own.Unseen, !isOrderAtStake());
  if (Own.Unseen || !B.OnHost) {
    runUnseenCode();
  } else {
    Now.Mem.forgetGlobals();
    Now.Mem.forgetLost();
    AreThreadsOrdered |= HasThreads;
    stepOver(Own.Does);
  }
  forgetSymbols([&](const VarDecl &Var) {
    return Variables.find(&Var)->second.Writers.contains(&B);
  });
  for (const auto &[Var, Users] : Variables) {
    Now.Variables[Var].IsAnywhere |= Users.Writers.contains(&B);
    if (Users.Readers.contains(&B))
      announce(&Observer::onLaunch, *Var, -1);
  }
}

void Machine::skipUnparsed(SourceRange Text) {
  if (Text.isInvalid() || !tick())
    return;
  Frame &Own = Frames.back();
  llvm::StringSet<> Words;
  mentions(F.preprocessor(), Text, [&](StringRef Word) {
    Words.insert(Word);
    return false;
  });
  if (llvm::any_of(ArrayRef{"goto", "break", "continue"},
                   [&](StringRef Word) { return Words.contains(Word); }))
    return giveUp(*Own.At, Obstacle::Error);
  for (const auto &[Var, Address] : Own.Addresses)
    if (Words.contains(Var->getName()))
      Now.Mem.lose(Address);
  Now.Mem.lose(Own.This);
  runUnseenCode();
  if (!Words.contains("return") || !Own.Return)
    return;
  Now.Path.Doubt = ++Counter;
  State Stays = Now;
  if (Own.Result.block())
    Now.Mem.store(Own.Result, std::nullopt, {});
  ++Own.FarJumps;
  jump(*Own.Return);
  Now = std::move(Stays);
}

} // namespace cusym::simulation
