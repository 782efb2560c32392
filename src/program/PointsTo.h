// Where the pointers of a whole program may lead: Andersen's analysis, which
// keeps no order of events, with one pointer for each member of a class.
//
//   cudaMalloc(&grid.cells, n);       Grid::cells leads to that allocation,
//   release(grid.cells);              and so does the parameter of release(),
//   void release(float *p) { free(p); }   which is all that free() gets here
//
// The same graph is walked backwards, for where a pointer's memory comes from,
// and forwards, for what becomes of a device variable's address.
#ifndef CUSYM_PROGRAM_POINTSTO_H
#define CUSYM_PROGRAM_POINTSTO_H

#include "program/LinkedProgram.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SparseBitVector.h"

namespace cusym::program {

/// A piece of memory, and the function that makes it.
struct Provenance {
  const summary::Origin *Is = nullptr;
  const Routine *In = nullptr;
};

class PointsTo {
public:
  /// A pointer of the program. A piece of memory is known by the vertex of what
  /// it holds.
  using VertexId = unsigned;

  struct Edge {
    VertexId From, To;
    summary::Guard Under = {};
    /// The call whose argument, or result, the edge stands for.
    const LinkedCall *Call = nullptr;
    bool IsReturn = false;
  };
  struct Vertex {
    llvm::SparseBitVector<> Targets;
    llvm::SmallVector<const Edge *, 1> In, Out;
    llvm::SmallVector<const summary::Assignment *, 0> Loads, Stores;
    llvm::SmallVector<std::pair<const Routine *, const summary::PointerUse *>,
                      0>
        Uses;
    /// The variable or the member that it is; or the function of a parameter.
    const Symbol *Names = nullptr;
    /// The memory whose contents it is, and that whose address it is.
    Provenance Memory, Address;
    /// If it stands for all memory that unseen code has: a pointer to it. That
    /// code is Names, if it has a name, and Targets have escaped to it.
    VertexId Unknown = 0;
    bool IsWidened = false;
  };

  explicit PointsTo(const LinkedProgram &Program);

  VertexId vertexOf(FileId File, summary::PointerId Pointer) const {
    return Ids[File][Pointer];
  }
  const Vertex &operator[](VertexId Id) const { return Vertices[Id]; }
  /// Whether \p Id is the contents of memory, and not a member within some.
  bool isMemory(VertexId Id) const {
    return !Vertices[Id].Memory.Is || !Vertices[Id].Memory.Is->IsMember;
  }

  using Filter = llvm::function_ref<bool(const summary::Origin &)>;
  /// Some memory that surely gets to \p Pointer under \p Guard, if all that can
  /// get there is known and \p Matches.
  std::optional<Provenance> leadsOnlyTo(const Routine &In,
                                        summary::PointerId Pointer,
                                        summary::Guard Under,
                                        Filter Matches) const;
  /// Whether any known memory that \p Pointer may lead to \p Matches.
  bool mayLeadTo(FileId File, summary::PointerId Pointer, Filter Matches) const;
  /// Asks for all files that can get the address of memory that \p Matches.
  void askForHolders(Filter Matches) const;

private:
  VertexId addVertex();
  VertexId addUnknown(const Symbol *Code);
  void numberPointers();
  void addFunction(const Routine &R);
  void addCall(const LinkedCall &C);
  void addTargets(VertexId To, const llvm::SparseBitVector<> &New);
  void addEdge(const Edge &New);
  void solve();
  void resolve(VertexId Id, VertexId Target);
  bool isKnown(VertexId Memory, FileId From) const;
  std::optional<Provenance> sureProvenance(const Routine &In, VertexId Start,
                                           summary::Guard Under) const;

  const LinkedProgram &Program;
  std::deque<Vertex> Vertices;
  std::deque<Edge> Edges;
  /// The loads and the stores, in terms of vertices.
  std::deque<summary::Assignment> Indirect;
  std::vector<std::vector<VertexId>> Ids;
  llvm::MapVector<const Symbol *, VertexId> Unknowns;
  llvm::DenseSet<std::pair<VertexId, VertexId>> Resolved;
  llvm::SetVector<VertexId> Changed;
};

} // namespace cusym::program

#endif
