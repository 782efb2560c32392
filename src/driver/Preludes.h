// Decides which preludes are worth making for a set of files, and keeps them in
// the cache.
#ifndef CUSYM_DRIVER_PRELUDES_H
#define CUSYM_DRIVER_PRELUDES_H

#include "driver/Cache.h"
#include "driver/Forecast.h"
#include "driver/Workers.h"
#include "llvm/ADT/MapVector.h"

namespace cusym {

class Preludes {
public:
  struct Client {
    const Job *J;
    /// Whether the scan is likely to be all that it needs.
    bool IsOnlyScanned;
    /// The best prelude for it, or null. It is set before its task starts.
    const Prelude *Offered = nullptr;
  };

  Preludes(const Cache &Store, InputChecker &Checker, WorkerLimits Limits)
      : Store(Store), Checker(Checker), Limits(Limits) {}

  /// As runInChildren() for \p Clients, but makes their preludes meanwhile.
  void
  serve(llvm::MutableArrayRef<Client> Clients, const Overlay &Changed,
        llvm::function_ref<std::string(size_t)> Task,
        llvm::function_ref<void(size_t, llvm::Expected<std::string>)> Done);
  /// Whether the cache entry \p Inputs lists inputs that are all unchanged.
  bool holds(const std::string &Inputs, const Relocation &Moved = {});

private:
  /// A set of flags and a list of includes, which may have a prelude.
  /// Together they make a tree for each first prelude.
  struct Node {
    std::string Key;
    /// The node with one include less.
    Node *Parent = nullptr;
    std::vector<LibraryInclude> Includes;
    /// That of the last include, and the bytes which it adds to the others.
    const HeaderProfile *Profile = nullptr;
    uint64_t Size = 0;
    std::optional<Prelude> Ready;
    /// Whether it is known that there is to be no prelude.
    bool IsHopeless = false;
  };
  /// The preludes to make, each with a job that has its flags.
  using Orders = llvm::MapVector<Node *, const Job *>;
  using Forecasts = std::vector<std::vector<LibraryInclude>>;

  Node &nodeFor(Node *Parent, const Job &J, const LibraryInclude &Last = {},
                const HeaderProfile *Profile = nullptr);
  void load(Node &N);
  std::string build(const Node &N, const Job &J) const;
  static void takeBuilt(Node &N, llvm::Expected<std::string> Bytes);
  std::vector<Node *> firstNodes(llvm::ArrayRef<Client> Clients);
  Forecasts forecast(llvm::ArrayRef<Client> Clients,
                     llvm::ArrayRef<Node *> First,
                     const Overlay &Changed) const;
  void profile(llvm::ArrayRef<Client> Clients, llvm::ArrayRef<Node *> First,
               const Forecasts &Includes);
  Node *lastNode(Node &First, const Job &J,
                 std::vector<LibraryInclude> Includes);
  Orders worthMaking(llvm::ArrayRef<Client> Clients,
                     llvm::ArrayRef<Node *> Ends) const;
  static const Prelude *nearest(const Node *N);

  const Cache &Store;
  InputChecker &Checker;
  WorkerLimits Limits;
  std::map<std::string, Node> Nodes;
  /// By the first node, and the header's path.
  std::map<std::pair<const Node *, std::string>, HeaderProfile> Profiles;
  std::map<std::string, bool> Checked;
};

} // namespace cusym

#endif
