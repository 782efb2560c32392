// Decides which preludes are worth making for a set of files, and keeps them in
// the cache.
#ifndef CUSYM_DRIVER_PRELUDES_H
#define CUSYM_DRIVER_PRELUDES_H

#include "driver/Cache.h"
#include "driver/Inputs.h"
#include "driver/Prelude.h"
#include "driver/Workers.h"
#include "project/Job.h"

namespace cusym {

class Preludes {
public:
  struct Client {
    const Job *J;
    /// Whether the scan is likely to be all that it needs.
    bool IsOnlyScanned;
  };

  Preludes(const Cache &Store, InputChecker &Checker, WorkerLimits Limits)
      : Store(Store), Checker(Checker), Limits(Limits) {}

  /// The best prelude for each of \p Clients, or null.
  std::vector<const Prelude *> prepare(llvm::ArrayRef<Client> Clients,
                                       const Overlay &Changed);
  /// Whether the cache entry \p Inputs lists inputs that are all unchanged.
  bool holds(const std::string &Inputs, const Relocation &Moved = {});

private:
  /// A set of flags and a run of leading includes, which may have a prelude.
  /// Together they make a tree for each first prelude.
  struct Node {
    std::string Key;
    /// The node with one include less.
    Node *Parent = nullptr;
    std::vector<LibraryInclude> Includes;
    std::optional<Prelude> Ready;
    /// Whether it is known that there is to be no prelude.
    bool IsHopeless = false;
  };
  /// A prelude to make, and a job that has its flags.
  using Orders = std::map<Node *, const Job *>;

  Node &nodeFor(Node *Parent, const Job &J, const LibraryInclude &Last = {});
  void load(Node &N);
  std::string build(const Node &N, const Job &J) const;
  void buildAll(Orders Wanted);
  std::vector<Node *> firstNodes(llvm::ArrayRef<Client> Clients);
  Orders worthMaking(llvm::ArrayRef<Client> Clients,
                     llvm::ArrayRef<Node *> Ends) const;
  static const Prelude *nearest(const Node *N);

  const Cache &Store;
  InputChecker &Checker;
  WorkerLimits Limits;
  std::map<std::string, Node> Nodes;
  std::map<std::string, bool> Checked;
};

} // namespace cusym

#endif
