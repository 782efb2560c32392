#include "driver/Batch.h"
#include "cusym/runtime/Libraries.h"
#include "driver/Rescue.h"
#include "support/Archive.h"
#include "support/Files.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cusym {
namespace {

struct Record {
  /// The job's anchors, for which the paths in all the rest hold.
  std::vector<std::string> Anchors;
  std::vector<Input> Inputs;
  /// The cache entries with the inputs of the preludes that were offered.
  std::vector<std::string> PreludeInputs;
  /// What came of the job, as an archive.
  std::string Result;

  template <class Archive> void visit(Archive &A) {
    A(Anchors, Inputs, PreludeInputs, Result);
  }
};

} // namespace

struct Batch::Task {
  const Job *J = nullptr;
  clang::tidy::ClangTidyOptions Tidy;
  Link Linked;
  bool Scan = false;
  const Prelude *Precompiled = nullptr;
  std::string Key;
  Parsed Got;
};

Batch::Batch(BatchOptions Given)
    : Options(std::move(Given)), Config(Options.Checks),
      Store(Options.UseCache && Options.UseShortcuts),
      Precompiled(Store, Checker, Options.Limits) {}

Batch::~Batch() {
  if (HasParsed)
    Store.prune();
}

Error Batch::prepare(Task &T) {
  if (Error E = Config.forFile(T.J->File).moveInto(T.Tidy))
    return E;
  // A header that was asked for is wanted, whatever the filters say.
  if (T.J->IsAuxiliary && !T.J->WantsLinkedFindings) {
    T.Tidy.HeaderFilterRegex = ".*";
    T.Tidy.ExcludeHeaderFilterRegex.reset();
  }
  // A file that was asked for by name is read in full, so that its errors show.
  T.Scan = Options.UseShortcuts && !T.J->IsNamed && !T.J->NeedsSummary &&
           !T.Linked.Own.Program;
  return Error::success();
}

void Batch::assignKey(Task &T) const {
  std::vector<std::string> Description = T.J->Command;
  append_range(Description, T.J->Pins);
  for (const auto &[Tried, Meant] : T.J->Reads.Redirections)
    Description.insert(Description.end(), {Tried, Meant});
  append_range(Description, T.J->Reads.Files);
  append_range(Description, make_second_range(T.J->Reads.Generated));
  append_range(Description, T.J->Reads.Unsettled);
  Description.push_back(T.J->Reads.Doubt);
  Description.push_back(T.Linked.Facts);
  Description.insert(Description.end(),
                     {T.J->File, T.J->Directory, T.Scan ? "scan" : "",
                      T.J->IsLinkUnknown ? "assumed" : "",
                      clang::tidy::configurationAsText(T.Tidy)});
  // The checks take a folder called "thrust" for that library's.
  for (const std::string &Anchor : T.J->Anchors)
    Description.emplace_back(isToolkitHeader(Anchor + "/") ? "toolkit" : "");
  std::vector<std::string> Marks(T.J->Anchors.size());
  for (auto [I, Mark] : enumerate(Marks))
    Mark = "<anchor " + std::to_string(I) + ">";
  const Relocation Anywhere{T.J->Anchors, Marks};
  T.Key = Store.key(Anywhere(pack(std::move(Description)))) + ".result";
}

/// Whether the header filters take each of \p Inputs alike in both places.
static bool filtersAgree(const clang::tidy::ClangTidyOptions &Tidy,
                         ArrayRef<Input> Inputs, const Relocation &Moved) {
  for (const auto &Pattern :
       {Tidy.HeaderFilterRegex, Tidy.ExcludeHeaderFilterRegex}) {
    if (!Pattern || *Pattern == ".*")
      continue;
    const Regex Filter(*Pattern);
    for (const Input &I : Inputs)
      if (const std::string New = Moved(I.Path);
          I.Is == Input::Content && New != I.Path &&
          Filter.match(I.Path) != Filter.match(New))
        return false;
  }
  return true;
}

bool Batch::recall(Task &T) {
  const std::optional<Record> R =
      unpack<Record>(Store.load(T.Key).value_or(""));
  if (!R)
    return false;
  const Relocation Moved{R->Anchors, T.J->Anchors};
  if (!Checker.holds(R->Inputs, Moved) ||
      !all_of(R->PreludeInputs,
              [&](const std::string &Entry) {
                return Precompiled.holds(Entry, Moved);
              }) ||
      (!Moved.movesNothing() && !filtersAgree(T.Tidy, R->Inputs, Moved)))
    return false;
  std::optional<Parsed> Result = unpack<Parsed>(
      R->Result, Moved.movesNothing() ? StringEdit() : StringEdit(Moved));
  if (Result)
    T.Got = std::move(*Result);
  return Result.has_value();
}

std::string Batch::perform(const Task &T, const Shortcuts &Use,
                           const Overlay &Changed) const {
  const auto FS =
      makeIntrusiveRefCnt<RecordingFileSystem>(T.J->Directory, Changed);
  const Parsed Got = parseFile(*T.J, T.Tidy, Use, T.Linked.Own, FS);
  if (Store.isPersistent() && Changed.empty() && !Got.Result.Sources.empty() &&
      !Got.IsDoubtful && !FS->hasFailed()) {
    Record R{T.J->Anchors, FS->inputs(), {}, pack(Got)};
    for (const Prelude *P = Use.Precompiled; P; P = P->Below)
      R.PreludeInputs.push_back(P->Inputs);
    Store.store(T.Key, pack(std::move(R)));
  }
  return pack(Got);
}

void Batch::recoverFromCrash(Task &T, const Overlay &Changed) const {
  // All the tries together get the time of one file.
  const auto Deadline = std::chrono::steady_clock::now() + Options.Limits.Time;
  std::optional<Parsed> Rest = rescue([&](const BodyFilter &Omits) {
    std::optional<Parsed> Got;
    runInChildren(
        std::chrono::steady_clock::now() < Deadline, Options.Limits,
        [&](size_t) {
          return pack(parseFile(
              *T.J, T.Tidy, {T.Precompiled, false, false, Omits}, T.Linked.Own,
              makeIntrusiveRefCnt<RecordingFileSystem>(T.J->Directory,
                                                       Changed)));
        },
        [&](size_t, Expected<std::string> Bytes) {
          Got = unpacked<Parsed>(std::move(Bytes));
        });
    return Got;
  });
  if (Rest)
    T.Got = std::move(*Rest);
}

/// Gives each of \p Tasks its result. \p Total is for the progress line.
void Batch::complete(ArrayRef<Task *> Tasks, size_t Total, StringRef What,
                     const Overlay &Changed) {
  std::vector<std::pair<uint64_t, Task *>> BySize;
  for (Task *T : Tasks) {
    assignKey(*T);
    if (Store.isPersistent() && Changed.empty() && recall(*T))
      continue;
    uint64_t Size = 0;
    std::ignore = sys::fs::file_size(T->J->File, Size);
    BySize.emplace_back(Size, T);
  }
  // Large files go first, so that none is left to run alone at the end.
  sort(BySize, [](auto &A, auto &B) { return A.first > B.first; });
  std::vector<Task *> Open;
  append_range(Open, make_second_range(BySize));
  HasParsed |= !Open.empty();
  size_t Done = Total - Open.size();
  if (Options.Progress)
    Options.Progress(Done, Total, What);

  for (bool Plainly = !Options.UseShortcuts; !Open.empty(); Plainly = true) {
    auto Clients = map_to_vector(Open, [](const Task *T) {
      return Preludes::Client{T->J, T->Scan && !T->J->Reads.MayHoldFinding};
    });
    auto Perform = [&](size_t I) {
      return perform(*Open[I],
                     Plainly
                         ? Shortcuts()
                         : Shortcuts{Clients[I].Offered, Open[I]->Scan, true},
                     Changed);
    };
    // Each page that this process writes makes all later children slower to
    // start, so the archives are opened only at the end.
    std::vector<std::string> Archives(Open.size()), Errors(Open.size());
    auto Take = [&](size_t I, Expected<std::string> Bytes) {
      Errors[I] = toString(std::move(Bytes).moveInto(Archives[I]));
      if (Options.Progress && Done < Total)
        Options.Progress(++Done, Total, What);
    };
    if (Plainly)
      runInChildren(Open.size(), Options.Limits, Perform, Take);
    else
      Precompiled.serve(Clients, Changed, Perform, Take);

    for (auto [I, T] : enumerate(std::exchange(Open, {}))) {
      // A crash may be a shortcut's doing.
      Parsed Failed{{}, /*IsDoubtful=*/true};
      Failed.Result.Error = Errors[I];
      T->Got = unpack<Parsed>(Archives[I]).value_or(std::move(Failed));
      if (!Plainly)
        T->Precompiled = Clients[I].Offered;
      if (StringRef(Errors[I]).starts_with("timed out"))
        T->Got.Result.Cure = "allow more time with --timeout";
      else if (T->Got.IsDoubtful && !Plainly)
        Open.push_back(T);
    }
  }
  for (Task *T : make_second_range(BySize))
    if (T->Got.IsDoubtful &&
        StringRef(T->Got.Result.Error).starts_with("the parser "))
      recoverFromCrash(*T, Changed);
}

Expected<std::vector<Outcome>> Batch::run(ArrayRef<const Job *> Jobs,
                                          StringRef What,
                                          const Overlay &Changed,
                                          ArrayRef<Link> Links) {
  std::vector<Task> Tasks(Jobs.size());
  for (auto [T, Own] : zip(Tasks, Links))
    T.Linked = Own;
  std::vector<Task *> Open;
  for (auto [T, J] : zip(Tasks, Jobs)) {
    T.J = J;
    T.Got.Result.Error = J->Error;
    if (Error E = prepare(T))
      return E;
    if (J->Error.empty())
      Open.push_back(&T);
  }
  complete(Open, Jobs.size(), What, Changed);

  // A file's copy of a table matters once any file's host code uses its own.
  const bool HasAll = std::exchange(Options.BeginsWithAll, false);
  StringSet<> Shared;
  for (const Task &T : Tasks)
    for (const FileCopy &Copy : T.Got.Result.Copies)
      if (Copy.HostSets || Copy.HostGets)
        Shared.insert(Copy.DeclaredIn);
  erase_if(Open, [&](const Task *T) {
    return !T->Got.HasTables ||
           (HasAll && none_of(T->Got.Result.Sources, [&](const SourceFile &S) {
              return Shared.contains(S.Path);
            }));
  });
  for (Task *T : Open)
    T->Scan = false;
  if (!Open.empty())
    complete(Open, Jobs.size(), What, Changed);

  std::vector<Outcome> Results;
  Results.reserve(Tasks.size());
  for (Task &T : Tasks)
    Results.push_back(std::move(T.Got.Result));
  return Results;
}

} // namespace cusym
