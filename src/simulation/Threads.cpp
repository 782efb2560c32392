// Threads and locks. A thread is run whole where it is started, and its uses of
// variables stay open until it is joined.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

/// The value of std::launch::async.
constexpr int64_t AsyncPolicy = 1;

void Machine::changeLocks(int By) {
  Now.Locks = std::max(0, static_cast<int>(Now.Locks) + By);
  Now.Lock = Now.Locks == 0 ? 0 : Now.Lock ? Now.Lock : ++Counter;
}

/// After this, other threads may have done anything, in any order.
void Machine::synchroniseUnseen() {
  if (!HasThreads)
    return;
  passOver(*Frames.back().At, Obstacle::Threads);
  runUnseenCode();
  markAllSet();
}

/// Runs the function among the arguments of the library's \p C.
void Machine::invokeGiven(const Call &C, ArrayRef<Value> Given) {
  const SmallVector<Call, 2> Inner = Index.forwardedBy(C);
  const auto *Named = llvm::find_if(C.Args, [](const Node *Each) {
    return !callTargets(*Each).empty() || Each->core().operandOf(UO_AddrOf) ||
           Each->type()->isMemberPointerType();
  });
  if (Inner.size() != 1 || Named == C.Args.end()) {
    passOver(*C.At, Obstacle::UnknownCallee);
    for (const Value &Each : Given)
      Now.Mem.lose(Each);
    runUnseenCode();
    return markAllSet();
  }
  const Node *Object = Inner[0].Object;
  inScope([&] {
    invokeForwarded(Inner[0], C, Given,
                    Object ? valueOf(*Object, Given[C.indexOf(*Object)])
                           : Value());
  });
}

Value Machine::startThread(const Call &C, ArrayRef<Value> Given) {
  const BlockId New = allocate(Region::Handle, C.At),
                Parent = std::exchange(Thread, New),
                Stream =
                    std::exchange(OwnStream, allocate(Region::Handle, nullptr));
  Blocks[OwnStream].IsBlocking = HasThreads = true;
  // The new thread may have to wait for that lock.
  if (Now.Locks)
    synchroniseUnseen();
  Now.Threads.chain(New, Parent);
  const State Before = Now;
  Now.Device = Value::of(0);
  Now.Choice = nullptr;
  Now.Locks = Now.Lock = 0;
  // What each thread has for itself is not kept apart.
  auto ForgetOwn = [&] {
    for (const BlockId Id : Globals)
      if (Blocks[Id].Var && Blocks[Id].Var->getTLSKind() != VarDecl::TLS_None)
        Now.Mem.store(Value::at(Id), std::nullopt, {});
  };
  ForgetOwn();
  invokeGiven(C, Given);
  ForgetOwn();
  // It may only have been waiting for what its parent does next.
  if (!Now.IsReached && !HasGivenUp) {
    Now = Before;
    synchroniseUnseen();
  }
  std::tie(Now.Device, Now.Choice, Now.Locks, Now.Lock) =
      std::tie(Before.Device, Before.Choice, Before.Locks, Before.Lock);
  Thread = Parent;
  OwnStream = Stream;
  return Value::at(New);
}

std::optional<Value> Machine::callThreads(const Call &C, const Value &Object,
                                          ArrayRef<Value> Given,
                                          const Value &Into) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  const bool IsGuard = Method && hasTrait(Method->getParent(), Trait::Locks);
  if (Launch)
    return std::nullopt;
  // Without a policy, std::async may put its function off until it is asked.
  if (C.startsThread() && Given.size() > !C.At->is<CXXConstructExpr>() &&
      (!C.has(Trait::Invokes) || (C.Args[0]->type()->isEnumeralType() &&
                                  Given[0].integer() == AsyncPolicy))) {
    const Value Handle = startThread(C, Given);
    Now.Mem.store(Into.block() ? Into : Given[0], 8, Handle);
    return Value::of(0);
  }
  if (C.has(Trait::JoinsThread)) {
    if (const BlockId Joined =
            (C.Object ? Now.Mem.load(Object, 8) : Given[0]).block())
      Now.Threads.chain(Thread, Joined);
    else
      Now.Threads.finishAll();
    return Value::of(0);
  }
  if (C.has(Trait::InvokesOnce)) {
    const std::optional<bool> IsDone = Now.Mem.load(Given[0], 4).truth();
    const State Other = IsDone ? nowhere() : Now;
    if (IsDone != true)
      invokeGiven(C, Given);
    Now.join(Other);
    Now.Mem.store(Given[0], 4, Value::of(1));
    // Any other thread waits here for the first.
    AreThreadsOrdered |= HasThreads;
    return Value();
  }
  if (IsGuard ? C.At->is<CXXConstructExpr>()
              : C.has(Trait::Locks) || C.has(Trait::Unlocks)) {
    changeLocks(C.has(Trait::Unlocks) ? -1 : 1);
    AreThreadsOrdered |= Given.size() > 1;
    return Value::of(0);
  }
  AreThreadsOrdered |= IsGuard;
  // A thread that is moved, and a flag that starts clear.
  if (C.At->is<CXXConstructExpr>() && Given.size() == 1 &&
      hasTrait(C.At->type(), Trait::StartsThread)) {
    Now.Mem.copy(Into, Given[0], 8);
    return Into;
  }
  if (C.isOperator(OO_Equal) && C.Object &&
      hasTrait(C.Object->type(), Trait::StartsThread)) {
    Now.Mem.copy(Object, Given[0], 8);
    return Object;
  }
  if (C.At->is<CXXConstructExpr>() && Given.empty() &&
      C.Callee->isConstexpr() &&
      !(hasTrait(C.At->type(), Trait::Tuple) && runsUserMembers(C)))
    return Into;
  return std::nullopt;
}

} // namespace cusym::simulation
