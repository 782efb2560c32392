#include "summary/Summary.h"

namespace cusym::summary {

size_t Function::blockAt(Moment When) const {
  return llvm::partition_point(
             Blocks, [&](const Block &Each) { return Each.First <= When; }) -
         Blocks.begin() - 1;
}

bool Function::shareLoop(Moment A, Moment B) const {
  return Blocks.empty() || llvm::any_of(Loops, [&](const Loop &Each) {
           return Each.contains(A) && Each.contains(B);
         });
}

bool Function::mayPrecede(Moment First, Moment Second) const {
  if (shareLoop(First, Second))
    return true;
  if (First >= Second)
    return false;
  const size_t Goal = blockAt(Second);
  llvm::SetVector<size_t> Reached;
  Reached.insert(blockAt(First));
  for (size_t I = 0; I < Reached.size() && !Reached.contains(Goal); ++I) {
    const Block &From = Blocks[Reached[I]];
    Reached.insert(From.Next.begin(), From.Next.end());
    Reached.insert(From.OnFailure.begin(), From.OnFailure.end());
  }
  return Reached.contains(Goal);
}

} // namespace cusym::summary
