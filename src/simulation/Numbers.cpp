// Interval arithmetic on unknown integers. The extremes of a Range stand for no
// bound at all.
#include "cusym/simulation/Memory.h"

using namespace clang;

namespace cusym::simulation {

/// How many operations are looked through for the range of one number.
constexpr unsigned DeepestTerm = 6;

static bool isUnbounded(int64_t Bound) {
  return Bound == INT64_MIN || Bound == INT64_MAX;
}

static int64_t addBounds(int64_t A, int64_t B) {
  int64_t Sum = 0;
  if (isUnbounded(A) || isUnbounded(B))
    return isUnbounded(A) ? A : B;
  return !llvm::AddOverflow(A, B, Sum) ? Sum : A < 0 ? INT64_MIN : INT64_MAX;
}

static int64_t multiplyBounds(int64_t A, int64_t B) {
  int64_t Product = 0;
  if (A != 0 && B != 0 &&
      (isUnbounded(A) || isUnbounded(B) || llvm::MulOverflow(A, B, Product)))
    return (A < 0) != (B < 0) ? INT64_MIN : INT64_MAX;
  return Product;
}

static Range rangeAfter(BinaryOperatorKind Op, const Range &A, const Range &B) {
  const bool DividesCount = A.Low >= 0 && B.Low > 0;
  switch (Op) {
  case BO_Add:
    return {addBounds(A.Low, B.Low), addBounds(A.High, B.High)};
  case BO_Sub:
    return rangeAfter(BO_Add, A, rangeAfter(BO_Mul, B, Range::of(-1)));
  case BO_Mul: {
    const auto [Low, High] = std::minmax(
        {multiplyBounds(A.Low, B.Low), multiplyBounds(A.Low, B.High),
         multiplyBounds(A.High, B.Low), multiplyBounds(A.High, B.High)});
    return {Low, High};
  }
  case BO_Div:
    if (!DividesCount && B.exact() <= 0)
      return {};
    return {isUnbounded(A.Low) ? A.Low : A.Low / B.High,
            isUnbounded(A.High) ? A.High : A.High / B.Low};
  case BO_Rem:
    return DividesCount && !isUnbounded(B.High)
               ? Range{0, std::min(A.High, B.High - 1)}
               : Range();
  case BO_Shl:
  case BO_Shr:
    // A shift to the right rounds a negative number down, and a division up.
    return B.exact() >= 0 && B.Low < 32 && (A.Low >= 0 || isUnbounded(A.Low)) &&
                   A.High >= 0
               ? rangeAfter(Op == BO_Shl ? BO_Mul : BO_Div, A,
                            Range::of(int64_t{1} << B.Low))
               : Range();
  case BO_And:
    return B.Low >= 0 ? Range{0, B.High} : Range();
  default:
    return {};
  }
}

Value Numbers::make(const Range &Within) {
  Value V;
  V.Id = All->Definitions.size();
  V.Number = 1;
  All->Definitions.push_back({Within});
  return V;
}

Value Numbers::apply(BinaryOperatorKind Op, const Value &L, const Value &R,
                     bool IsUnsigned) {
  if (!L.isNumber() || !R.isNumber())
    return make();
  // All comparisons are put in terms of two, so that a test is known again in
  // another spelling.
  if (Op == BO_GT || Op == BO_LE)
    return apply(BinaryOperator::reverseComparisonOp(Op), R, L, IsUnsigned);
  if (Op == BO_GE || Op == BO_NE)
    return apply(
        BO_EQ, apply(BinaryOperator::negateComparisonOp(Op), L, R, IsUnsigned),
        Value::of(0), false);
  Term A(L.Id, L.Number), B(R.Id, R.Number);
  if (Op == BO_EQ && A < B)
    std::swap(A, B);
  IsUnsigned &= Op != BO_EQ;
  const auto [Entry, IsNew] = All->Results.try_emplace({Op, A, B, IsUnsigned});
  if (IsNew) {
    Entry->second = make();
    All->Definitions.back() = {BinaryOperator::isComparisonOp(Op) ? Range{0, 1}
                                                                  : Range(),
                               Op, A, B, IsUnsigned};
  }
  return Entry->second;
}

Range Numbers::rangeOf(Term T, unsigned Depth) const {
  const auto [Id, Factor] = T;
  if (!Id)
    return Range::of(Factor);
  const Unknowns::Definition &Own = All->Definitions[Id];
  const auto Known = Narrowed.find(Id);
  Range Within = Known == Narrowed.end() ? Own.Within : Known->second;
  if (Own.Op && !BinaryOperator::isComparisonOp(*Own.Op) && Depth < DeepestTerm)
    // An unsigned result that may wrap around may be anything.
    if (const Range Result = rangeAfter(*Own.Op, rangeOf(Own.L, Depth + 1),
                                        rangeOf(Own.R, Depth + 1));
        !Own.IsUnsigned ||
        (Result.Low >= 0 && (Result.High <= INT32_MAX || Result.Low == 0)))
      Within = Within.meet(Result).value_or(Within);
  return Factor == 1 ? Within : rangeAfter(BO_Mul, Within, Range::of(Factor));
}

Range Numbers::rangeOf(const Value &V) const {
  return V.isNumber() ? rangeOf({V.Id, V.Number}, 0) : Range();
}

bool Numbers::narrow(Term T, const Range &To) {
  const auto [Id, Factor] = T;
  const std::optional<Range> Both = rangeOf(T, 0).meet(To);
  if (!Both || !Id || Factor < 1)
    return Both.has_value();
  Range Own = *Both;
  if (Factor > 1) {
    Own = {isUnbounded(Own.Low) ? Own.Low
                                : llvm::divideCeilSigned(Own.Low, Factor),
           isUnbounded(Own.High) ? Own.High
                                 : llvm::divideFloorSigned(Own.High, Factor)};
    if (Own.Low > Own.High)
      return false;
  }
  Narrowed[Id] = Own;
  const Unknowns::Definition &Test = All->Definitions[Id];
  if (!Own.exact() || (Test.Op != BO_EQ && Test.Op != BO_LT))
    return true;
  const bool Holds = Own.Low != 0;
  Range A = rangeOf(Test.L, 0), B = rangeOf(Test.R, 0);
  if (Test.Op == BO_EQ)
    return Holds ? narrow(Test.L, B) && narrow(Test.R, A)
                 : !B.exact() || narrow(Test.L, Range::allBut(B.Low));
  // What is compared as unsigned is not negative, unless it is seen to be.
  for (Range *Each : {&A, &B})
    if (Test.IsUnsigned && Each->Low == INT64_MIN && Each->High >= 0)
      Each->Low = 0;
    else if (Test.IsUnsigned && Each->Low < 0)
      return true;
  return Holds ? narrow(Test.L, {INT64_MIN, addBounds(B.High, -1)}) &&
                     narrow(Test.R, {addBounds(A.Low, 1), INT64_MAX})
               : narrow(Test.L, {B.Low, INT64_MAX}) &&
                     narrow(Test.R, {INT64_MIN, A.High});
}

bool Numbers::assume(const Value &Test, bool Holds) {
  return !Test.isNumber() || narrow({Test.Id, Test.Number}, Range::when(Holds));
}

void Numbers::join(const Numbers &Other) {
  for (const auto &[Id, Mine] : std::exchange(Narrowed, Ranges()))
    if (const auto Theirs = Other.Narrowed.find(Id);
        Theirs != Other.Narrowed.end())
      if (const Range Both = Mine.join(Theirs->second);
          Both.key() != All->Definitions[Id].Within.key())
        Narrowed[Id] = Both;
}

} // namespace cusym::simulation
