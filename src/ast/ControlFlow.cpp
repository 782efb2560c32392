#include "cusym/ast/ControlFlow.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Analysis/CFG.h"

using namespace clang;

namespace cusym {

/// Whether \p N is a throw, or a call that never comes back. Programs seldom
/// mark their own `die()`, so a callee is judged by its last statement too.
static bool neverReturns(const Node &N, const CodeIndex &Index, int Depth = 3) {
  const std::optional<Call> C = Call::at(N.inner());
  if (!C || !C->Callee)
    return N.inner().is<CXXThrowExpr>();
  const Body *Callee = Depth ? Index.calleeOf(*C) : nullptr;
  const Node *Block = Callee ? Callee->Roots.back() : nullptr;
  return C->Callee->isNoReturn() ||
         (Block && Block->is<CompoundStmt>() && !Block->Children.empty() &&
          neverReturns(*Block->Children.back(), Index, Depth - 1) &&
          !Block->any([](const Node &Part) { return Part.is<ReturnStmt>(); }));
}

/// Whether \p N has the form of "require(n <= 4)", and so may not come back.
static bool mayAssert(const Node &N, const CodeIndex &Index) {
  const std::optional<Call> C = Call::at(N);
  return C && C->arg(0) && C->arg(0)->type()->isBooleanType() &&
         N.type()->isVoidType() && Index.calleeOf(*C);
}

class ControlFlow::Builder {
public:
  Builder(ControlFlow &Result, const Body &B, const CodeIndex &Index)
      : Result(Result), Index(Index) {
    CFG::BuildOptions Options;
    Options.setAllAlwaysAdd();
    Options.AddInitializers = true;
    // Execution knows more constants than clang, and decides the branches.
    Options.PruneTriviallyFalseEdges = false;
    Graph = B.function()
                ? CFG::buildCFG(B.function(), B.function()->getBody(),
                                &Index.context(), Options)
                : CFG::buildCFG(B.Owner, const_cast<Stmt *>(B.Roots[0]->S),
                                &Index.context(), Options);
    if (!Graph) {
      Index.unfollowed().add(B, Obstacle::Construct);
      Result.IsExact = false;
      Drafts.emplace_back();
      for (const Node *Root : B.Roots)
        addWithParts(*Root, 0);
      layOut(0, 0);
      return;
    }
    for (const Node *Root : B.Roots)
      addNodes(*Root);
    for (const auto &[Own, Original] : Graph->synthetic_stmts())
      NodeOf.try_emplace(Own, NodeOf.lookup(Original));
    for (const CFGBlock *Dispatch : Graph->try_blocks())
      Handlers[Dispatch->getTerminatorStmt()] = Dispatch->getBlockID();
    for (const CFGBlock *From : *Graph)
      for (const CFGElement &Element : *From)
        if (const Node *N = nodeOf(Element))
          Listed.insert(N);
    Drafts.resize(Graph->getNumBlockIDs());
    for (const CFGBlock *From : *Graph)
      addBlock(*From);
    layOut(Graph->getEntry().getBlockID(), Graph->getExit().getBlockID());
  }

private:
  struct Draft : Block {
    SmallVector<const Node *, 8> Nodes;
  };

  void addNodes(const Node &N) {
    NodeOf.try_emplace(N.S, &N);
    // Clang's graph leaves out what these stand for, which is shared text.
    if (!N.is<CXXDefaultArgExpr, CXXDefaultInitExpr, DeclRefExpr>())
      for (const Node *Child : N.Children)
        addNodes(*Child);
  }

  const Node *nodeOf(const CFGElement &Element) const {
    const std::optional<CFGStmt> Statement = Element.getAs<CFGStmt>();
    return Statement ? NodeOf.lookup(Statement->getStmt()) : nullptr;
  }

  /// Adds \p N after those of its parts that clang's graph does not list.
  void addWithParts(const Node &N, unsigned To) {
    if (!Added.insert(&N).second)
      return;
    for (const Node *Child : N.Children)
      if (!Added.contains(Child) &&
          !Child->any([&](const Node &Part) { return Listed.contains(&Part); }))
        addWithParts(*Child, To);
    Drafts[To].Nodes.push_back(&N);
  }

  /// The block that chooses a handler for an exception from \p N, if any.
  std::optional<unsigned> handlerOf(const Node &N) const {
    for (const Node *Up = &N; !Handlers.empty() && Up->Parent; Up = Up->Parent)
      if (const auto It = Handlers.find(Up->Parent->S);
          It != Handlers.end() && !Up->is<CXXCatchStmt>())
        return It->second;
    return std::nullopt;
  }

  void addBlock(const CFGBlock &From) {
    unsigned Current = From.getBlockID();
    const Node *Last = nullptr;
    for (const CFGElement &Element : From) {
      Last = nodeOf(Element);
      if (!Last)
        continue;
      // Parentheses and their like follow the last thing that they hold.
      for (const Node *N = Last; N; N = N->parentAs<Expr>() &&
                                                !Listed.contains(N->Parent) &&
                                                N == N->Parent->Children.back()
                                            ? N->Parent
                                            : nullptr)
        addWithParts(*N, Current);
      if (!Last->is<CallExpr, CXXConstructExpr, CXXNewExpr, CXXThrowExpr>())
        continue;
      const std::optional<unsigned> Handler = handlerOf(*Last);
      const bool Ends = neverReturns(*Last, Index);
      if (!Handler && !Ends && !mayAssert(*Last, Index))
        continue;
      const unsigned Next = Drafts.size();
      Drafts.emplace_back();
      if (!Ends)
        Drafts[Current].Edges.push_back({Edge::IfReturns, Next});
      if (Handler)
        Drafts[Current].Edges.push_back({Edge::Exception, *Handler});
      Current = Next;
    }
    addEdges(From, Last, Drafts[Current]);
  }

  void addEdges(const CFGBlock &From, const Node *Last, Draft &To) const {
    const Stmt *Branch = From.getTerminatorStmt();
    // The parts of a condition that the compiler works out have no nodes.
    if (!Last)
      Last = NodeOf.lookup(From.getTerminatorCondition(/*StripParens=*/false));
    const bool IsSwitch = isa_and_nonnull<SwitchStmt>(Branch);
    const bool IsTry = isa_and_nonnull<CXXTryStmt>(Branch);
    To.TestsLoop =
        isa_and_nonnull<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(Branch);
    if (Last && Last->is<Expr>() && !IsTry && From.getTerminatorCondition() &&
        (IsSwitch || From.succ_size() == 2))
      To.Test = Last;
    for (const auto &[I, Next] : llvm::enumerate(From.succs())) {
      const CFGBlock *Target = Next.getReachableBlock();
      // A switch over all of an enum may still say what to do otherwise.
      if (const CFGBlock *Other = Next.getPossiblyUnreachableBlock();
          !Target && Other && isa_and_nonnull<DefaultStmt>(Other->getLabel()))
        Target = Other;
      // An exception that no handler takes is no return.
      if (!Target || (IsTry && Target == &Graph->getExit()))
        continue;
      Edge E{Edge::Always, Target->getBlockID()};
      if (To.Test && !IsSwitch)
        E.Kind = I == 0 ? Edge::IfTrue : Edge::IfFalse;
      else if (To.Test)
        E.Kind = I + 1 == From.succ_size() ? Edge::Default : Edge::Case;
      if (E.Kind == Edge::Case)
        E.Label = cast<CaseStmt>(Target->getLabel());
      To.Edges.push_back(E);
    }
  }

  /// Reverse post-order, which keeps `then` before `else` and a loop's body
  /// before what follows it. Blocks that nothing leads to come last.
  std::vector<unsigned> order(unsigned Entry) const {
    std::vector<unsigned> Order;
    std::vector<bool> Seen(Drafts.size());
    SmallVector<std::pair<unsigned, size_t>> Stack;
    auto Enter = [&](unsigned I) {
      if (!Seen[I])
        Stack.emplace_back(I, Drafts[I].Edges.size());
      Seen[I] = true;
    };
    for (Enter(Entry); !Stack.empty();)
      if (auto &[I, Left] = Stack.back(); Left)
        Enter(Drafts[I].Edges[--Left].To);
      else
        Order.push_back(Stack.pop_back_val().first);
    std::reverse(Order.begin(), Order.end());
    for (unsigned I = 0; I < Drafts.size(); ++I)
      if (!Seen[I])
        Order.push_back(I);
    return Order;
  }

  void layOut(unsigned Entry, unsigned Exit) {
    const std::vector<unsigned> Order = order(Entry);
    std::vector<unsigned> IndexOf(Order.size());
    for (const auto &[I, Id] : llvm::enumerate(Order)) {
      IndexOf[Id] = I;
      Drafts[Id].Steps.First = Result.Steps.size();
      Result.Steps.emplace_back(nullptr, I);
      for (const Node *N : Drafts[Id].Nodes) {
        Result.Positions[N] = Result.Steps.size();
        Result.Steps.emplace_back(N, I);
      }
      Drafts[Id].Steps.Last = Result.Steps.size() - 1;
      Result.Blocks.push_back(std::move(static_cast<Block &>(Drafts[Id])));
    }
    Result.Exit = IndexOf[Exit];
    std::vector<SmallVector<unsigned, 2>> Before(Order.size());
    for (auto [I, B] : llvm::enumerate(Result.Blocks))
      for (Edge &E : B.Edges) {
        E.To = IndexOf[E.To];
        Before[E.To].push_back(I);
      }
    for (SmallVector<unsigned> Work{Result.Exit}; !Work.empty();)
      if (const unsigned I = Work.pop_back_val();
          !std::exchange(Result.Blocks[I].Returns, true))
        Work.append(Before[I]);
    findLoops(Before);
  }

  /// A loop runs from a block to the last one that leads back to it.
  void findLoops(ArrayRef<SmallVector<unsigned, 2>> Before) {
    std::vector<Loop> &Loops = Result.Loops;
    std::vector<bool> Reached(Before.size());
    for (const auto &[I, From] : llvm::enumerate(Before))
      Reached[I] =
          I == 0 || llvm::any_of(From, [&](unsigned J) { return Reached[J]; });
    int Open = -1;
    for (auto [I, B] : llvm::enumerate(Result.Blocks)) {
      while (Open >= 0 && Loops[Open].Steps.Last < B.Steps.First)
        Open = Loops[Open].Outer;
      unsigned Last = 0;
      for (const unsigned From : Before[I])
        if (From >= I && Reached[From])
          Last = std::max(Last, Result.Blocks[From].Steps.Last);
      if (Last) {
        for (int Up = Open; Up >= 0; Up = Loops[Up].Outer)
          Loops[Up].Steps.Last = std::max(Loops[Up].Steps.Last, Last);
        Loops.push_back({{B.Steps.First, Last}, Open});
        Open = static_cast<int>(Loops.size()) - 1;
      }
      B.Loop = Open;
    }
  }

  ControlFlow &Result;
  const CodeIndex &Index;
  std::unique_ptr<CFG> Graph;
  std::vector<Draft> Drafts;
  llvm::DenseMap<const Stmt *, const Node *> NodeOf;
  llvm::DenseMap<const Stmt *, unsigned> Handlers;
  llvm::DenseSet<const Node *> Listed, Added;
};

ControlFlow::ControlFlow(const Body &B, const CodeIndex &Index) {
  const Builder Build(*this, B, Index);
}

unsigned ControlFlow::position(const Node &N) const {
  for (const Node *Up = &N; Up; Up = Up->Parent)
    if (const auto It = Positions.find(Up); It != Positions.end())
      return It->second;
  return 0;
}

Window ControlFlow::withLoops(Window W) const {
  if (W.Last < Steps.size())
    for (int I = Blocks[blockAt(W.Last)].Loop;
         I >= 0 && Loops[I].Steps.First > W.First; I = Loops[I].Outer)
      W.Last = Loops[I].Steps.Last;
  return W;
}

} // namespace cusym
