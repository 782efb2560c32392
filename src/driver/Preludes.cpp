// The part of Preludes that makes them, and keeps them in the cache.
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
                                  const LibraryInclude &Last,
                                  const HeaderProfile *Profile) {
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
    N.Profile = Profile;
    for (const HeaderProfile::File &File : Profile->Files) {
      const Node *Up = Parent;
      while (Up->Profile && !Up->Profile->find(File.Path))
        Up = Up->Parent;
      N.Size += Up->Profile ? 0 : File.Size;
    }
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

void Preludes::takeBuilt(Node &N, Expected<std::string> Bytes) {
  N.Ready = unpacked<Prelude>(std::move(Bytes));
  N.IsHopeless = !N.Ready;
  if (N.Ready)
    N.Ready->Below = nearest(N.Parent);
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
      Wanted.try_emplace(N, C.J);
  const auto All = Wanted.takeVector();
  runInChildren(
      All.size(), Limits,
      [&](size_t I) { return build(*All[I].first, *All[I].second); },
      [&](size_t I, Expected<std::string> Bytes) {
        takeBuilt(*All[I].first, std::move(Bytes));
      });
  return First;
}

void Preludes::serve(MutableArrayRef<Client> Clients, const Overlay &Changed,
                     function_ref<std::string(size_t)> Task,
                     function_ref<void(size_t, Expected<std::string>)> Done) {
  std::vector<Node *> Ends = firstNodes(Clients);
  Forecasts Includes = forecast(Clients, Ends, Changed);
  profile(Clients, Ends, Includes);
  for (auto [C, End, Own] : zip(Clients, Ends, Includes))
    End = lastNode(*End, *C.J, std::move(Own));

  const Orders Wanted = worthMaking(Clients, Ends);
  const ArrayRef<Orders::value_type> Builds(Wanted.begin(), Wanted.end());
  auto IsAwaited = [&](Node *N) {
    for (; N && !N->Ready; N = N->Parent)
      if (!N->IsHopeless && Wanted.contains(N))
        return true;
    return false;
  };
  const size_t Count = Builds.size();
  runInChildren(
      Count + Clients.size(), Limits,
      [&](size_t I) {
        return I < Count ? build(*Builds[I].first, *Builds[I].second)
                         : Task(I - Count);
      },
      [&](size_t I, Expected<std::string> Bytes) {
        if (I < Count)
          takeBuilt(*Builds[I].first, std::move(Bytes));
        else
          Done(I - Count, std::move(Bytes));
      },
      [&](size_t I) {
        if (I < Count)
          return !IsAwaited(Builds[I].first->Parent);
        Clients[I - Count].Offered = nearest(Ends[I - Count]);
        return !IsAwaited(Ends[I - Count]);
      });
}

} // namespace cusym
