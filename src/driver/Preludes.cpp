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

// What it costs to read a byte of a header, in rough proportion. A file with a
// device variable is often parsed again: for what other files say of it, for a
// fix, or after an edit.
constexpr uint64_t CostOfScan = 2, CostOfParse = 14, CostOfPrelude = 13,
                   CostOfEditing = 30;
/// What a prelude costs beyond its bytes: a process, and a load for each file.
constexpr uint64_t Overhead = 3'000'000;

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

template <class T>
static std::optional<T> unpacked(Expected<std::string> Bytes) {
  return unpack<T>(expectedToOptional(std::move(Bytes)).value_or(""));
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

Preludes::Forecasts Preludes::forecast(ArrayRef<Client> Clients,
                                       ArrayRef<Node *> First,
                                       const Overlay &Changed) const {
  std::vector<size_t> Includers;
  for (const auto &[I, C] : enumerate(Clients))
    if (const Closure &Reads = C.J->Reads;
        First[I]->Ready &&
        !(Reads.FromLibraries.empty() && Reads.Unresolved.empty()))
      Includers.push_back(I);
  Forecasts All(Clients.size());
  runInChildren(
      Includers.size(), Limits,
      [&](size_t K) {
        const size_t I = Includers[K];
        return pack(forecastIncludes(*Clients[I].J, *First[I]->Ready, Changed));
      },
      [&](size_t K, Expected<std::string> Bytes) {
        if (auto Own = unpacked<std::vector<LibraryInclude>>(std::move(Bytes)))
          All[Includers[K]] = std::move(*Own);
      });
  return All;
}

/// Gives each header of \p Includes its profile. One that is out of date costs
/// only time, so the header's own date is all that is compared.
void Preludes::profile(ArrayRef<Client> Clients, ArrayRef<Node *> First,
                       const Forecasts &Includes) {
  auto KeyOf = [&](const Node &N, const std::string &Path) {
    sys::fs::file_status Status;
    std::ignore = sys::fs::status(Path, Status);
    return Store.key(N.Key + Path +
                     pack(sys::toTimeT(Status.getLastModificationTime()))) +
           ".profile";
  };
  std::map<std::pair<const Node *, StringRef>, size_t> Users;
  // By the first client that has the first node.
  std::map<const Node *, size_t> Leaders;
  MapVector<size_t, std::vector<std::string>> Unknown;
  for (const auto &[I, N, Own] : enumerate(First, Includes))
    for (const LibraryInclude &Each : Own) {
      if (Users[{N, Each.Path}]++ > 0 || Profiles.count({N, Each.Path}))
        continue;
      HeaderProfile &Profile = Profiles[{N, Each.Path}];
      if (auto Stored = unpack<HeaderProfile>(
              Store.load(KeyOf(*N, Each.Path)).value_or("")))
        Profile = std::move(*Stored);
      else
        Unknown[Leaders.try_emplace(N, I).first->second].push_back(Each.Path);
    }
  const auto All = Unknown.takeVector();
  runInChildren(
      All.size(), Limits,
      [&](size_t K) {
        const auto &[I, Paths] = All[K];
        return pack(profileHeaders(Paths, *Clients[I].J, *First[I]->Ready));
      },
      [&](size_t K, Expected<std::string> Bytes) {
        const auto &[I, Paths] = All[K];
        if (auto Made = unpacked<std::vector<HeaderProfile>>(std::move(Bytes)))
          for (auto [Path, Profile] : zip(Paths, *Made)) {
            for (const HeaderProfile::File &File : Profile.Files)
              Profile.Rank += File.Size * Users[{First[I], Path}];
            Store.store(KeyOf(*First[I], Path), pack(Profile));
            Profiles[{First[I], Path}] = std::move(Profile);
          }
      });
}

/// The node for all \p Includes of \p J. Where the order is free, the costliest
/// headers come first, so that files share the preludes that matter most.
Preludes::Node *Preludes::lastNode(Node &First, const Job &J,
                                   std::vector<LibraryInclude> Includes) {
  auto ProfileOf = [&](const LibraryInclude &I) -> const HeaderProfile & {
    return Profiles.at({&First, I.Path});
  };
  Node *Last = &First;
  auto Add = [&](LibraryInclude &I) {
    erase_if(I.Macros, [&](const MacroSetting &Macro) {
      return !ProfileOf(I).Options.contains(Macro.Name);
    });
    Last = &nodeFor(Last, J, I, &ProfileOf(I));
  };
  std::map<std::pair<uint64_t, StringRef>, LibraryInclude *, std::greater<>>
      Free;
  // A header that \p Next is sure to include adds nothing, and is left out.
  auto AddFree = [&](const LibraryInclude *Next) {
    for (auto &[Rank, I] : std::exchange(Free, {})) {
      const HeaderProfile::File *Within =
          Next ? ProfileOf(*Next).find(xxh3_64bits(I->Path)) : nullptr;
      if (!Within || !Within->IsCertain)
        Add(*I);
    }
  };
  for (LibraryInclude &I : Includes)
    if (I.IsOrderFree) {
      Free[{ProfileOf(I).Rank, I.Path}] = &I;
    } else {
      AddFree(&I);
      Add(I);
    }
  AddFree(nullptr);
  return Last;
}

/// Adds up, from the \p Ends of the clients' lists towards the roots, what each
/// include would cost without a prelude. A prelude comes after those below it.
Preludes::Orders Preludes::worthMaking(ArrayRef<Client> Clients,
                                       ArrayRef<Node *> Ends) const {
  // A run over one or two files is likely to come again after the next edit.
  const bool WillRecur = Store.isPersistent() && Clients.size() <= 2;
  struct Demand {
    size_t Users = 0;
    uint64_t Cost = 0;
    const Job *J = nullptr;
  };
  MapVector<Node *, Demand> Demands;
  for (const auto &[C, End] : zip(Clients, Ends)) {
    for (Node *N = End; N; N = N->Parent) {
      ++Demands[N].Users;
      Demands[N].J = C.J;
    }
    Demands[End].Cost += C.IsOnlyScanned ? CostOfScan
                         : WillRecur     ? CostOfEditing
                                         : CostOfParse;
  }
  auto LongestFirst = to_vector(make_first_range(Demands));
  sort(LongestFirst, [](const Node *A, const Node *B) {
    return A->Includes.size() > B->Includes.size();
  });
  SmallVector<Node *> Chosen;
  for (Node *N : LongestFirst) {
    if (!N->Parent || N->Ready)
      continue;
    const Demand &Own = Demands[N];
    // The includes that just these clients share.
    uint64_t Size = 0;
    for (Node *Up = N; Up && !Up->Ready && Demands[Up].Users == Own.Users;
         Up = Up->Parent)
      Size += Up->Size;
    const bool IsWanted =
        !N->IsHopeless && Own.Cost * Size > CostOfPrelude * Size + Overhead;
    if (IsWanted)
      Chosen.push_back(N);
    // What a prelude is to hold has no need of a second one.
    Demands[N->Parent].Cost += IsWanted ? CostOfPrelude : Own.Cost;
  }
  Orders Wanted;
  for (Node *N : reverse(Chosen))
    Wanted[N] = Demands[N].J;
  return Wanted;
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
