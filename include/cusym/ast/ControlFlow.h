// The order in which the nodes of a body can run: clang's CFG, laid out in a
// line. Every step has a position, and only a loop leads to an earlier one.
//
//   p = a;            block 0: a, p, =, c     true: block 1, false: block 2
//   if (c) p = b;     block 1: b, p, =        always: block 2
//   use(p);           block 2: p, use(p)      always: the exit
#ifndef CUSYM_AST_CONTROLFLOW_H
#define CUSYM_AST_CONTROLFLOW_H

#include "cusym/ast/CodeIndex.h"

namespace cusym {

/// Positions from First to Last, both included.
struct Window {
  unsigned First = 0, Last = ~0U;
};

class ControlFlow {
public:
  struct Edge {
    /// IfReturns leads on from a block that ends with a call.
    enum KindTy {
      Always,
      IfTrue,
      IfFalse,
      IfReturns,
      Case,
      Default,
      Exception
    };
    KindTy Kind;
    /// The index of a block.
    unsigned To;
    const clang::CaseStmt *Label = nullptr;
  };

  struct Block {
    /// The position First holds no node, so that no block is empty.
    Window Steps;
    /// The condition that chooses among the edges, if one does.
    const Node *Test = nullptr;
    bool TestsLoop = false;
    /// Whether the function can return after this block.
    bool Returns = false;
    /// The index of the innermost loop around this block, or -1.
    int Loop = -1;
    llvm::SmallVector<Edge, 2> Edges;
  };

  ControlFlow(const Body &B, const CodeIndex &Index);

  /// False if clang can make no graph of the body, which then has one block.
  bool isExact() const { return IsExact; }
  /// The first is the entry.
  llvm::ArrayRef<Block> blocks() const { return Blocks; }
  unsigned exit() const { return Exit; }
  /// The node at \p Position, or null at the start of a block.
  const Node *step(unsigned Position) const { return Steps[Position].first; }
  unsigned blockAt(unsigned Position) const { return Steps[Position].second; }
  bool isStep(const Node &N) const { return Positions.contains(&N); }
  /// Where \p N has just been evaluated. A node that is no step has the
  /// position of the nearest one around it.
  unsigned position(const Node &N) const;
  /// \p W, extended by the loops that can lead back into it from behind.
  Window withLoops(Window W) const;
  /// The innermost loop around \p Position, if there is one.
  std::optional<Window> loopAt(unsigned Position) const {
    const int Index = Blocks[blockAt(Position)].Loop;
    return Index < 0 ? std::nullopt : std::optional(Loops[Index].Steps);
  }

private:
  class Builder;
  struct Loop {
    Window Steps;
    int Outer;
  };

  std::vector<std::pair<const Node *, unsigned>> Steps;
  std::vector<Block> Blocks;
  std::vector<Loop> Loops;
  llvm::DenseMap<const Node *, unsigned> Positions;
  unsigned Exit = 0;
  bool IsExact = true;
};

} // namespace cusym

#endif
