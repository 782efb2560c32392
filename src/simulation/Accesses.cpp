// Loads, stores and frees.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

void Machine::touch(const Value &Address, std::optional<int64_t> Size,
                    bool Writes, const Node &At) {
  if (Writes)
    Blocks[Address.block()].Lacks = nullptr;
  if (Launch)
    return touchOnDevice(Address, Size, Writes, At);
  if (!Address.block())
    return;
  announce(&Observer::onHostAccess,
           Observer::Access{Address, Size, Writes, At});
  if (Writes)
    Blocks[Address.block()].HostWrote = ++Counter;
}

Value Machine::load(const Value &Address, QualType Type, const Node &At) {
  const std::optional<int64_t> Size = bytesOf(Type);
  // The host may be waiting for a device or a thread to change it.
  if (Type.isVolatileQualified() && !Launch) {
    Now.Streams.finishAll();
    synchroniseUnseen();
  }
  touch(Address, Size, false, At);
  const Block &Own = Blocks[Address.block()];
  Value V = Size && !Type.isVolatileQualified() && Own.Where != Region::Shadow
                ? Now.Mem.load(Address, *Size)
                : Value();
  if (const Needs *Deferred = std::exchange(V.Deferred, nullptr))
    for (const auto &[Source, How] : *Deferred)
      need(Source, How);
  const bool IsInput = V.IsInput || (Address.IsInput && !V.truth());
  if (Launch && Own.Where == Region::Symbol)
    doubtValue(*Own.Var);
  if (Launch && V.Kind == Value::Unknown &&
      (Own.Lacks || (Own.Where == Region::Symbol && Own.Device == device() &&
                     isUnset(*Own.Var)))) {
    V = Value::of(0);
    V.Lacks = Own.Lacks ? Own.Lacks : Own.Var;
    V.From = &At;
    return V;
  }
  if (V.Kind == Value::Unknown && Type->isPointerType() && !Address.offset())
    Now.Mem.lose(Address);
  // A value that is read as another kind is not known.
  if (Type->isPointerType()    ? V.Kind == Value::Real
      : Type->isFloatingType() ? V.Kind != Value::Real && V.integer() != 0
                               : V.Kind > Value::Integer) {
    Now.Mem.lose(std::exchange(V, {}));
  } else if (V.integer() && Type->isIntegralOrEnumerationType()) {
    V = convert(V, Type);
  }
  // Until it changes, an unknown number is at least equal to itself.
  V.IsInput = IsInput;
  if (V.Kind == Value::Unknown && !V.Id && Address.offset() &&
      Type->isIntegerType() && !Type.isVolatileQualified() &&
      Own.Where == (Launch ? Region::Private : Region::Variable) &&
      !Own.IsConstant && Size >= 4) {
    std::tie(V.Id, V.Number) = Term(unknown().Id, 1);
    Now.Mem.store(Address, Size, V);
  }
  V.IsPerThread |= Address.IsPerThread && V.Kind != Value::Pointer;
  return V;
}

void Machine::store(const Value &Address, QualType Type, const Value &New,
                    const Node &At) {
  touch(Address, bytesOf(Type), true, At);
  if (Blocks[Address.block()].Where != Region::Private &&
      !Type->isPointerType())
    need(New, Need::AsTerm);
  if (New.block() && Now.Mem.isFull(Address.block()))
    passOver(At, Obstacle::TooManyValues);
  // A lost write is reported. What follows is judged as its author meant it.
  if (const Block &Own = Blocks[Address.block()]; Own.Where == Region::Shadow)
    forgetSymbols([&](const VarDecl &Var) { return &Var == Own.Var; });
  // What a kernel writes through an unknown pointer is none of its locals.
  if (Address.block() || !Launch)
    Now.Mem.store(Address, bytesOf(Type), New,
                  Type->isArithmeticType() && !Type->isCharType());
}

void Machine::copyObject(const Value &To, const Value &From,
                         std::optional<int64_t> Size, const Node &At) {
  touch(From, Size, false, At);
  touch(To, Size, true, At);
  if (To.block() || !Launch)
    Now.Mem.copy(To, From, Size);
  const Block &Source = Blocks[From.block()];
  if (Launch && Source.Where == Region::Symbol)
    doubtValue(*Source.Var);
  // A kernel's own copy of a struct lacks its value as much.
  if (Launch && To.block() && Source.Where == Region::Symbol &&
      isUnset(*Source.Var))
    Blocks[To.block()].Lacks =
        Blocks[To.block()].Size.integer() == Size ? Source.Var : nullptr;
}

bool Machine::release(const Value &Pointer, const Node &At,
                      const Node &Argument, ArrayRef<Region> Accepted) {
  const BlockId Id = Pointer.block();
  const Region Where = Now.Mem.regionOf(Id);
  // Memory that was pinned later is still freed as it was allocated.
  const bool Fails = !Launch && Where == Blocks[Id].Where &&
                     !llvm::is_contained(Accepted, Where) &&
                     cannotFree(Accepted[0], Where) &&
                     (!cusym::isPageable(Where) || isPageable(Pointer));
  announce(&Observer::onFree,
           Observer::Free{Pointer, At, Argument, Accepted[0], Fails});
  if (Id && !Fails && Blocks[Id].Where != Region::Symbol && !Blocks[Id].Initial)
    Now.Mem.setRegion(Id, Region::Freed);
  return !Fails || !isSure(Id);
}

} // namespace cusym::simulation
