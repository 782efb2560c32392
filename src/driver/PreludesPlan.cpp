// The part of Preludes that decides which are worth making.
#include "driver/Preludes.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cusym {

// What it costs to read a byte of a header, in rough proportion. A file with a
// device variable is often parsed again: for what other files say of it, for a
// fix, or after an edit.
constexpr uint64_t CostOfScan = 2, CostOfParse = 14, CostOfPrelude = 13,
                   CostOfEditing = 30;
/// What a prelude costs beyond its bytes: a process, and a load for each file.
constexpr uint64_t Overhead = 3'000'000;

Preludes::Forecasts Preludes::forecast(ArrayRef<Client> Clients,
                                       ArrayRef<Node *> First,
                                       const Overlay &Changed) const {
  std::vector<size_t> Includers;
  for (const auto &[I, C] : enumerate(Clients))
    if (const Closure &Reads = C.J->Reads;
        First[I]->Ready &&
        !(Reads.FromLibraries.empty() && Reads.Unresolved.empty()))
      Includers.push_back(I);
  // A forecast takes about as long as the start of a process, so they share
  // one.
  const size_t Count =
      std::min(Includers.size(),
               std::max<size_t>(Limits.Processes, Includers.size() / 12));
  Forecasts All(Clients.size());
  runInChildren(
      Count, Limits,
      [&](size_t Group) {
        Forecasts Own;
        for (size_t K = Group; K < Includers.size(); K += Count)
          Own.push_back(forecastIncludes(*Clients[Includers[K]].J,
                                         *First[Includers[K]]->Ready, Changed));
        return pack(std::move(Own));
      },
      [&](size_t Group, Expected<std::string> Bytes) {
        if (auto Made = unpacked<Forecasts>(std::move(Bytes)))
          for (auto [K, Own] : enumerate(*Made))
            All[Includers[Group + (K * Count)]] = std::move(Own);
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

/// Drops the macros that are not among \p Options, and that none of those
/// names.
static void keepOptions(std::vector<MacroSetting> &Macros,
                        const NameSet &Options) {
  auto Rest = partition(Macros, [&](const MacroSetting &Macro) {
    return Options.contains(Macro.Name);
  });
  for (auto Kept = Macros.begin(); Kept != Rest; ++Kept) {
    StringSet<> Words;
    eachRawToken(Kept->Directive, [&](const clang::Token &Tok, clang::Lexer &) {
      if (Tok.is(clang::tok::raw_identifier))
        Words.insert(Tok.getRawIdentifier());
    });
    Rest = std::partition(Rest, Macros.end(), [&](const MacroSetting &Macro) {
      return Words.contains(Macro.Name);
    });
  }
  Macros.erase(Rest, Macros.end());
  sort(Macros, [](const MacroSetting &A, const MacroSetting &B) {
    return A.Name < B.Name;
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
    keepOptions(I.Macros, ProfileOf(I).Options);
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

} // namespace cusym
