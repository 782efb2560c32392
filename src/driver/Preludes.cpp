#include "driver/Preludes.h"
#include "driver/Precompile.h"
#include "support/Archive.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace cusym {
namespace {

struct StoredPrelude {
  /// It has no file if its headers are unsuitable.
  Prelude Made;
  /// The file of the prelude that it builds on, if any.
  std::string Below;

  template <class Archive> void visit(Archive &A) { A(Made, Below); }
};

} // namespace

// What it costs to read a header, in rough proportion.
constexpr unsigned CostOfScan = 2, CostOfParse = 10, CostOfPrelude = 13;
/// The cost from which a prelude is made. It is above that of making one, since
/// files must wait for it, and then load it.
constexpr unsigned Worthwhile = 2 * CostOfParse;

/// A header is named after its content, so that damage shows and so that
/// another run never replaces one that is in use.
static std::string nameOfHeader(StringRef Path) {
  const auto Buffer = MemoryBuffer::getFile(Path, false, false);
  return Buffer ? digest((*Buffer)->getBuffer()) + ".pch" : "";
}

bool Preludes::holds(const std::string &Inputs, const Relocation &Moved) {
  std::string Question = Inputs;
  if (!Moved.movesNothing())
    Question += pack(Moved.From.vec()) + pack(Moved.To.vec());
  const auto [Entry, IsNew] = Checked.try_emplace(Question);
  if (IsNew) {
    const auto List =
        unpack<std::vector<Input>>(Store.load(Inputs).value_or(""));
    Entry->second = List && Checker.holds(*List, Moved);
  }
  return Entry->second;
}

const Prelude *Preludes::nearest(const Node *N) {
  for (; N; N = N->Parent)
    if (N->Ready)
      return &*N->Ready;
  return nullptr;
}

void Preludes::load(Node &N) {
  std::optional<StoredPrelude> R =
      unpack<StoredPrelude>(Store.load(N.Key).value_or(""));
  if (!R || !holds(R->Made.Inputs))
    return;
  for (const Node *Up = N.Parent; Up; Up = Up->Parent)
    if (Up->Ready && Up->Ready->File == R->Below)
      R->Made.Below = &*Up->Ready;
  if (N.Parent && !R->Made.Below)
    return;
  N.IsHopeless = R->Made.File.empty();
  if (const std::string Name = nameOfHeader(R->Made.File);
      !N.IsHopeless && Store.pathOf(Name) == R->Made.File) {
    Store.touch(Name);
    N.Ready = std::move(R->Made);
  }
}

Preludes::Node &Preludes::nodeFor(Node *Parent, const Job &J,
                                  const LibraryInclude &Last) {
  std::string Description = Parent ? Parent->Key + pack(Last) : "";
  if (!Parent || !Parent->Parent)
    Description += pack(preludeCommand(J.Command, !Parent));
  const std::string Key = Store.key(Description) + ".prelude";
  const auto [Entry, IsNew] = Nodes.try_emplace(Key);
  Node &N = Entry->second;
  if (!IsNew)
    return N;
  N.Key = Key;
  N.Parent = Parent;
  if (Parent) {
    N.Includes = Parent->Includes;
    N.Includes.push_back(Last);
  }
  load(N);
  return N;
}

/// Runs in a child, and returns the prelude as an archive, or nothing.
std::string Preludes::build(const Node &N, const Job &J) const {
  const std::string Draft =
      Store.pathOf(N.Key + std::to_string(getpid()) + ".pch");
  if (Draft.empty())
    return "";
  StoredPrelude R;
  R.Made.File = Draft;
  R.Made.Includes = N.Includes;
  R.Made.Below = nearest(N.Parent);
  R.Below = R.Made.Below ? R.Made.Below->File : "";
  const Overlay None;
  const auto Disk = makeIntrusiveRefCnt<RecordingFileSystem>(J.Directory, None);
  const Precompiled Result = precompile(J, R.Made, Disk);
  const bool IsDone = Result == Precompiled::Done;
  if (!IsDone)
    R.Made = Prelude();
  else
    R.Made.File = Store.pathOf(nameOfHeader(Draft));
  const bool IsLost = IsDone && sys::fs::rename(Draft, R.Made.File);
  std::ignore = sys::fs::remove(Draft);
  if (IsLost || Result == Precompiled::Failed || Disk->hasFailed())
    return "";
  const std::string Inputs = pack(Disk->inputs());
  R.Made.Inputs = digest(Inputs) + ".inputs";
  Store.store(R.Made.Inputs, Inputs);
  Store.store(N.Key, pack(R));
  return IsDone ? pack(R.Made) : "";
}

void Preludes::buildAll(Orders Wanted) {
  while (!Wanted.empty()) {
    std::vector<std::pair<Node *, const Job *>> Round;
    for (const auto &[N, J] : Wanted) {
      Node *Awaited = N->Parent;
      while (Awaited && !Wanted.count(Awaited))
        Awaited = Awaited->Parent;
      if (!Awaited)
        Round.emplace_back(N, J);
    }
    runInChildren(
        Round.size(), Limits,
        [&](size_t I) { return build(*Round[I].first, *Round[I].second); },
        [&](size_t I, Expected<std::string> Bytes) {
          Node &N = *Round[I].first;
          N.Ready = unpack<Prelude>(
              expectedToOptional(std::move(Bytes)).value_or(""));
          N.IsHopeless = !N.Ready;
          if (N.Ready)
            N.Ready->Below = nearest(N.Parent);
          Wanted.erase(&N);
        });
  }
}

/// For each of \p Clients, the node with CUDA's headers alone.
std::vector<Preludes::Node *> Preludes::firstNodes(ArrayRef<Client> Clients) {
  std::vector<Node *> First;
  std::map<Node *, size_t> Users;
  for (const Client &C : Clients)
    ++Users[First.emplace_back(&nodeFor(nullptr, *C.J))];
  Orders Wanted;
  for (const auto &[C, N] : zip(Clients, First))
    // For one file it pays only in later runs, and those are mostly of few
    // files.
    if (!N->Ready && !N->IsHopeless &&
        (Users[N] > 1 || (Store.isPersistent() && Users.size() == 1)))
      Wanted.emplace(N, C.J);
  buildAll(std::move(Wanted));
  return First;
}

/// Adds up, from the \p Ends of the clients' leads towards the roots, what each
/// include would cost without a prelude.
Preludes::Orders Preludes::worthMaking(ArrayRef<Client> Clients,
                                       ArrayRef<Node *> Ends) const {
  struct Demand {
    unsigned Cost = 0;
    const Job *J = nullptr;
  };
  // The longest runs of includes come first.
  std::map<std::pair<size_t, Node *>, Demand, std::greater<>> Demands;
  auto Add = [&](Node *N, unsigned Cost, const Job *J) {
    Demand &D = Demands[{N->Includes.size(), N}];
    D = {D.Cost + Cost, J};
  };
  // A run over one or two files is likely to come again after the next edit.
  const bool WillRecur = Store.isPersistent() && Clients.size() <= 2;
  for (const auto &[C, N] : zip(Clients, Ends))
    Add(N,
        C.IsOnlyScanned ? CostOfScan
        : WillRecur     ? Worthwhile
                        : CostOfParse,
        C.J);
  Orders Wanted;
  for (const auto &[Key, D] : Demands) {
    Node *N = Key.second;
    if (!N->Parent || N->Ready)
      continue;
    const bool IsWanted = D.Cost >= Worthwhile && !N->IsHopeless;
    if (IsWanted)
      Wanted.emplace(N, D.J);
    Add(N->Parent, IsWanted ? CostOfPrelude : D.Cost, D.J);
  }
  return Wanted;
}

std::vector<const Prelude *> Preludes::prepare(ArrayRef<Client> Clients,
                                               const Overlay &Changed) {
  std::vector<Node *> Ends = firstNodes(Clients);
  std::vector<size_t> Includers;
  for (const auto &[I, C] : enumerate(Clients))
    if (const Closure &Reads = C.J->Reads;
        Ends[I]->Ready &&
        !(Reads.FromLibraries.empty() && Reads.Unresolved.empty()))
      Includers.push_back(I);
  runInChildren(
      Includers.size(), Limits,
      [&](size_t K) {
        const size_t I = Includers[K];
        return pack(leadOf(*Clients[I].J, *nearest(Ends[I]), Changed));
      },
      [&](size_t K, Expected<std::string> Bytes) {
        const size_t I = Includers[K];
        if (const auto Lead = unpack<std::vector<LibraryInclude>>(
                expectedToOptional(std::move(Bytes)).value_or("")))
          for (const LibraryInclude &Next : *Lead)
            Ends[I] = &nodeFor(Ends[I], *Clients[I].J, Next);
      });
  buildAll(worthMaking(Clients, Ends));
  std::vector<const Prelude *> Best(Ends.size());
  transform(Ends, Best.begin(), nearest);
  return Best;
}

} // namespace cusym
