#include "cusym/simulation/Memory.h"

using namespace clang;

namespace cusym::simulation {

Value Value::moved(std::optional<int64_t> Bytes) const {
  Value V = *this;
  if (Kind == Pointer)
    V.HasOffset &= Bytes && !llvm::AddOverflow(Number, *Bytes, V.Number);
  else if (Bytes != 0)
    std::tie(V.Kind, V.Id, V.Number) = std::tuple(Unknown, 0, 0);
  return V;
}

BlockId Memory::add(Block New, bool IsZero) {
  const auto Id = static_cast<BlockId>(Blocks->size());
  Known[Id] = llvm::makeIntrusiveRefCnt<Contents>(New.Where, IsZero);
  Blocks->push_back(std::move(New));
  return Id;
}

void Memory::makeInitial(BlockId Id) {
  (*Blocks)[Id].Initial = Known.lookup(Id);
  Known.erase(Id);
  Globals->push_back(Id);
}

const Contents *Memory::find(BlockId Id) const {
  if (const auto It = Known.find(Id); It != Known.end())
    return It->second.get();
  const Block &Own = (*Blocks)[Id];
  return Own.Initial && (Own.IsConstant || Untouched == AllGlobals ||
                         (Untouched == InternalGlobals && Own.isInternal()))
             ? Own.Initial.get()
             : nullptr;
}

Region Memory::regionOf(BlockId Id) const {
  const Contents *Own = find(Id);
  const Region First = (*Blocks)[Id].Where;
  // Any other block is missing because only some paths have it.
  return Own                                                ? Own->Where
         : (*Blocks)[Id].Initial || First == Region::Symbol ? First
                                                            : Region::Unknown;
}

Contents &Memory::writable(BlockId Id) {
  const Contents *Old = find(Id);
  const Region Where = regionOf(Id);
  auto &Own = Known[Id];
  if (!Own || Own->UseCount() > 1)
    Own = Old ? llvm::makeIntrusiveRefCnt<Contents>(*Old)
              : llvm::makeIntrusiveRefCnt<Contents>(Where);
  return *Own;
}

/// The cells of \p Cells that have one of \p Size bytes from \p Offset on.
template <class MapT>
static auto cellsAt(MapT &Cells, int64_t Offset, int64_t Size) {
  auto First = Cells.lower_bound(Offset);
  if (First != Cells.begin() &&
      std::prev(First)->second.Size > Offset - std::prev(First)->first)
    --First;
  return llvm::make_range(
      First, Cells.lower_bound(Offset + std::min(Size, INT64_MAX / 2)));
}

Value Memory::load(const Value &Address, int64_t Size) const {
  const Contents *In = Address.block() ? find(Address.block()) : nullptr;
  if (!In)
    return {};
  const auto Cells = cellsAt(In->Cells, Address.Number, Size);
  if (Cells.empty())
    return In->IsZero && (Address.HasOffset || In->Cells.empty()) ? Value::of(0)
                                                                  : Value();
  const auto &[Offset, Cell] = *Cells.begin();
  // A table's first address shows which kind its other ones are.
  const bool IsSample = Address.IsPerThread && Cell.Holds.Kind > Value::Real;
  if (Offset != Address.Number || Cell.Size != Size ||
      (!Address.HasOffset && !IsSample))
    return {};
  return Address.HasOffset || !Cell.Holds.block()
             ? Cell.Holds
             : Cell.Holds.moved(std::nullopt);
}

void Memory::clear(Contents &In, Extent Bytes, bool KeepsPointers) {
  const auto Cells =
      cellsAt(In.Cells, Bytes.Offset.value_or(INT64_MIN / 4),
              Bytes.Offset ? Bytes.Size.value_or(INT64_MAX) : INT64_MAX);
  const bool IsExact = Bytes.Offset && Bytes.Size;
  for (auto It = Cells.begin(); It != Cells.end();) {
    const auto [Offset, Cell] = *It;
    if (KeepsPointers && Cell.Holds.Kind > Value::Real) {
      ++It;
      continue;
    }
    // What may be left of the old value is not known, but may still be used.
    const bool IsCovered = IsExact && Offset >= *Bytes.Offset &&
                           Offset + Cell.Size <= *Bytes.Offset + *Bytes.Size;
    In.IsZero &= IsCovered;
    It = In.Cells.erase(It);
    if (!IsCovered)
      lose(Cell.Holds);
  }
  In.IsZero &= IsExact;
}

bool Memory::isFull(BlockId Id) const {
  // A block is copied whenever two paths differ in it.
  constexpr size_t MostCells = 128;
  const Contents *In = find(Id);
  return In && In->Cells.size() >= MostCells;
}

void Memory::store(const Value &Address, std::optional<int64_t> Size,
                   const Value &New, bool IsNumber) {
  if (!Address.block()) {
    lose(New);
    return forgetLost(IsNumber);
  }
  if ((*Blocks)[Address.block()].IsLost)
    lose(New);
  Contents &In = writable(Address.block());
  const bool IsExact = Address.HasOffset && Size > 0;
  clear(In, {Address.offset(), Size}, IsNumber && !IsExact);
  if (IsExact && !isFull(Address.block())) {
    if (New.Kind != Value::Unknown || New.Id || New.IsPerThread || New.Lacks ||
        New.IsInput || New.Deferred || In.IsZero)
      In.Cells[Address.Number] = {Size.value_or(0), New};
  } else {
    In.IsZero = false;
    lose(New);
  }
}

void Memory::copy(const Value &To, const Value &From,
                  std::optional<int64_t> Size, const Step *Via) {
  const Contents *Source = From.block() ? find(From.block()) : nullptr;
  std::vector<std::pair<int64_t, Contents::Cell>> Cells;
  const bool IsExact = Size > 0 && From.offset() && To.offset();
  const bool IsZero = Source && Source->IsZero && IsExact;
  if (Source)
    llvm::append_range(
        Cells, cellsAt(Source->Cells, From.offset().value_or(INT64_MIN / 4),
                       From.offset() ? Size.value_or(INT64_MAX) : INT64_MAX));
  store(To, Size, {});
  if (Contents *In = To.block() ? &writable(To.block()) : nullptr;
      In && IsExact) {
    In->Cells.erase(To.Number);
    In->IsZero = IsZero &&
                 (In->IsZero || (To.Number == 0 &&
                                 (*Blocks)[To.block()].Size.integer() == Size));
  }
  for (auto &[Offset, Cell] : Cells) {
    Cell.Holds.Via = Via ? Via : Cell.Holds.Via;
    const int64_t Within = Offset - From.Number;
    if (IsExact && Within >= 0 && Within + Cell.Size <= Size) {
      store(To.moved(Within), Cell.Size, Cell.Holds);
    } else {
      lose(Cell.Holds);
      if (To.block())
        writable(To.block()).IsZero = false;
    }
  }
}

std::map<int64_t, Contents::Cell> Memory::cellsIn(const Value &Address,
                                                  int64_t Size) const {
  std::map<int64_t, Contents::Cell> All;
  if (const Contents *In = Address.offset() ? find(Address.block()) : nullptr)
    for (const auto &[Offset, Cell] : cellsAt(In->Cells, Address.Number, Size))
      All[Offset - Address.Number] = Cell;
  return All;
}

void Memory::lose(const Value &V) {
  if (!V.block() || std::exchange((*Blocks)[V.block()].IsLost, true))
    return;
  if (const Contents *In = find(V.block()))
    for (const Contents::Cell &Each : llvm::make_second_range(In->Cells))
      lose(Each.Holds);
}

void Memory::forget(llvm::function_ref<bool(BlockId)> Matches) {
  // What a forgotten pointer led to is lost, and may then match too.
  for (bool Again = true; std::exchange(Again, false);)
    for (auto &[Id, Own] : Known) {
      if ((Own->Cells.empty() && !Own->IsZero) || !Matches(Id))
        continue;
      const auto Old =
          std::exchange(Own, llvm::makeIntrusiveRefCnt<Contents>(Own->Where));
      for (const Contents::Cell &Each : llvm::make_second_range(Old->Cells)) {
        Again |= Each.Holds.block() != 0;
        lose(Each.Holds);
      }
    }
}

void Memory::forgetLost(bool KeepsPointers) {
  auto IsLost = [&](BlockId Id) {
    return (*Blocks)[Id].IsLost && !(*Blocks)[Id].IsConstant;
  };
  for (const BlockId Id : *Globals)
    if (IsLost(Id) && !Known.contains(Id) && find(Id))
      writable(Id);
  if (!KeepsPointers)
    return forget(IsLost);
  for (const auto &[Id, Own] : Known)
    if (IsLost(Id) &&
        (Own->IsZero || llvm::any_of(Own->Cells, [](const auto &Each) {
           return Each.second.Holds.Kind <= Value::Real;
         })))
      clear(writable(Id), {}, /*KeepsPointers=*/true);
}

void Memory::forgetGlobals(bool OnlyExternal) {
  auto MayChange = [&](BlockId Id) {
    const Block &Own = (*Blocks)[Id];
    return Own.Initial && !Own.IsConstant &&
           !(OnlyExternal && Own.isInternal());
  };
  for (const BlockId Id : *Globals)
    if (const Contents *In = find(Id); In && MayChange(Id))
      for (const Contents::Cell &Each : llvm::make_second_range(In->Cells))
        lose(Each.Holds);
  forget(MayChange);
  Untouched = std::min(Untouched, OnlyExternal ? InternalGlobals : NoGlobals);
}

Value Memory::join(const Value &A, const Value &B, const Memory *Other) {
  Value Both = A;
  if (A.block() && A.block() == B.block()) {
    Both.HasOffset &= B.HasOffset && A.Number == B.Number;
  } else if (A.Kind == Value::Function && B.Kind == Value::Function &&
             A.IsOfHost && B.IsOfHost) {
    // Whichever it is, the device cannot call it.
    Both.Names = A.Names == B.Names ? A.Names : nullptr;
  } else if (A.key() != B.key()) {
    lose(A);
    lose(B);
    const Range Within =
        Other ? Integers.rangeOf(A).join(Other->Integers.rangeOf(B)) : Range();
    Both = Within == Range() || A.Lacks || B.Lacks ? Value()
                                                   : Integers.make(Within);
  }
  Both.IsPerThread = A.IsPerThread || B.IsPerThread;
  Both.IsInput = A.IsInput || B.IsInput;
  Both.Deferred = B.Deferred ? B.Deferred : A.Deferred;
  return Both;
}

bool Memory::join(BlockId Id, const Contents &Theirs, const Memory *Ranges) {
  const Contents *Mine = find(Id);
  Contents Both(regionOf(Id) == Theirs.Where ? Theirs.Where : Region::Unknown,
                Mine && Mine->IsZero && Theirs.IsZero);
  const Contents None(Both.Where);
  bool Changed =
      Both.Where != regionOf(Id) || (Mine && Mine->IsZero != Both.IsZero);
  for (const bool IsMine : {true, false}) {
    const Contents &Own = !IsMine ? Theirs
                          : Mine  ? *Mine
                                  : None,
                   &Other = IsMine ? Theirs
                            : Mine ? *Mine
                                   : None;
    for (const auto &[Offset, Cell] : Own.Cells) {
      const auto Met = cellsAt(Other.Cells, Offset, Cell.Size);
      const bool IsAligned = !Met.empty() && Met.begin()->first == Offset &&
                             Met.begin()->second.Size == Cell.Size;
      if (IsAligned && !IsMine)
        continue;
      const Value Rival = IsAligned ? Met.begin()->second.Holds
                          : Met.empty() && Other.IsZero ? Value::of(0)
                                                        : Value();
      const Value Old = IsMine ? Cell.Holds : Rival,
                  New = join(Old, IsMine ? Rival : Cell.Holds, Ranges);
      Changed |= New.key() != Old.key();
      if (IsAligned || Met.empty())
        Both.Cells[Offset] = {Cell.Size, New};
      else
        Both.IsZero = false;
    }
  }
  Known[Id] = llvm::makeIntrusiveRefCnt<Contents>(Both);
  return Changed;
}

bool Memory::join(const Memory &Other, bool Widens) {
  llvm::SmallSetVector<BlockId, 8> Differing;
  for (const Memory *Side : {static_cast<const Memory *>(this), &Other})
    for (const auto &[Id, Own] : Side->Known)
      if (find(Id) != Other.find(Id))
        Differing.insert(Id);
  bool Changed = Other.Untouched < Untouched;
  for (const BlockId Id : Differing) {
    const Contents *Theirs = Other.find(Id);
    Changed |= join(Id, Theirs ? *Theirs : Contents(Other.regionOf(Id)),
                    Widens ? nullptr : &Other);
    if (regionOf(Id) == Region::Unknown &&
        (*Blocks)[Id].Where != Region::Unknown && !(*Blocks)[Id].Initial)
      Known.erase(Id);
  }
  Untouched = std::min(Untouched, Other.Untouched);
  Integers.join(Other.Integers);
  return Changed;
}

} // namespace cusym::simulation
