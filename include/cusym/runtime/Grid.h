// How CUDA spells the shape of a launch, and a thread's place in it.
#ifndef CUSYM_RUNTIME_GRID_H
#define CUSYM_RUNTIME_GRID_H

#include <optional>

namespace clang {
class Expr;
class QualType;
} // namespace clang

namespace cusym {

/// One member of threadIdx, blockIdx, blockDim or gridDim.
struct Coordinate {
  /// Whether it counts the threads of a block, and not the blocks of the grid.
  bool IsInBlock;
  /// Whether it is their number, and not the position among them.
  bool IsExtent;
  int Axis;
};

std::optional<Coordinate> coordinateOf(const clang::Expr &E);
/// Whether \p Type is that of the extents of a grid or a block.
bool isExtents(clang::QualType Type);

} // namespace cusym

#endif
