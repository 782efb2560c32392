#include "driver/Batch.h"
#include "driver/Archive.h"
#include "driver/Parse.h"
#include "support/Files.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cusym {
namespace {

struct Record {
  Outcome Result;
  std::vector<Input> Inputs;
  /// The cache entry with the inputs of the prelude that was used, if any.
  std::string PreludeInputs;

  template <class Archive> void visit(Archive &A) {
    A(Result, Inputs, PreludeInputs);
  }
};

} // namespace

struct Batch::Task {
  const Job *J = nullptr;
  clang::tidy::ClangTidyOptions Tidy;
  bool Scan = false;
  std::string Key;
  Outcome Result;
};

Batch::Batch(BatchOptions Given)
    : Options(std::move(Given)), Config(Options.Checks),
      Store(Options.UseCache && Options.UseShortcuts),
      Precompiled(Store, Checker) {}

Batch::~Batch() {
  if (HasParsed)
    Store.prune();
}

Error Batch::prepare(Task &T) {
  if (Error E = Config.forFile(T.J->File).moveInto(T.Tidy))
    return E;
  // A header that was asked for is wanted, whatever the filters say.
  if (T.J->IsCarrier) {
    T.Tidy.HeaderFilterRegex = ".*";
    T.Tidy.ExcludeHeaderFilterRegex.reset();
  }
  // A file that was asked for by name is read in full, so that its errors show.
  T.Scan = Options.UseShortcuts && !T.J->IsNamed && T.J->Briefing.empty();
  std::vector<std::string> Description = T.J->Command;
  append_range(Description, T.J->Pins);
  for (const auto &[Tried, Meant] : T.J->Reads.Redirections)
    Description.insert(Description.end(), {Tried, Meant});
  append_range(Description, T.J->Reads.Files);
  append_range(Description, make_second_range(T.J->Reads.Generated));
  Description.push_back(T.J->Reads.Doubt);
  Description.push_back(T.J->Briefing);
  Description.insert(Description.end(),
                     {T.J->File, T.J->Directory, T.Scan ? "scan" : "",
                      T.J->IsLinkUnknown ? "assumed" : "",
                      clang::tidy::configurationAsText(T.Tidy)});
  T.Key = Store.key(pack(std::move(Description))) + ".result";
  return Error::success();
}

bool Batch::recall(Task &T) {
  std::optional<Record> R = unpack<Record>(Store.load(T.Key).value_or(""));
  if (!R || !Checker.holds(R->Inputs) ||
      (!R->PreludeInputs.empty() && !Precompiled.holds(R->PreludeInputs)))
    return false;
  T.Result = std::move(R->Result);
  return true;
}

/// A failure that a shortcut may have caused is not yet the answer.
static bool isFinal(const Outcome &O) {
  return O.Is != Outcome::Failed || !O.Lacks.empty() || O.IsRefused;
}

std::string Batch::perform(const Task &T, bool Plainly,
                           const Overlay &Changed) const {
  const Preludes::Prelude *Prelude = Plainly ? nullptr : Precompiled.of(*T.J);
  const Shortcuts Use{Prelude ? Store.pathOf(Prelude->Header) : "",
                      !Plainly && T.Scan, !Plainly};
  const auto FS =
      makeIntrusiveRefCnt<RecordingFileSystem>(T.J->Directory, Changed);
  const Outcome Result = parseFile(*T.J, T.Tidy, Use, FS);
  if (Store.isPersistent() && Changed.empty() && !Result.Sources.empty() &&
      (Plainly || isFinal(Result)))
    Store.store(T.Key, pack(Record{Result, FS->inputs(),
                                   Prelude ? Prelude->Inputs : ""}));
  return pack(Result);
}

Expected<std::vector<Outcome>>
Batch::run(ArrayRef<const Job *> Jobs, StringRef What, const Overlay &Changed) {
  std::vector<Task> Tasks(Jobs.size());
  std::vector<std::pair<uint64_t, Task *>> BySize;
  for (auto [T, J] : zip(Tasks, Jobs)) {
    T.J = J;
    T.Result.Error = J->Error;
    if (Error E = prepare(T))
      return E;
    if (!J->Error.empty() ||
        (Store.isPersistent() && Changed.empty() && recall(T)))
      continue;
    uint64_t Size = 0;
    std::ignore = sys::fs::file_size(J->File, Size);
    BySize.emplace_back(Size, &T);
  }
  // Large files go first, so that none is left to run alone at the end.
  sort(BySize, [](auto &A, auto &B) { return A.first > B.first; });
  std::vector<Task *> Open;
  append_range(Open, make_second_range(BySize));
  HasParsed |= !Open.empty();
  size_t Done = Jobs.size() - Open.size();
  if (Options.Progress)
    Options.Progress(Done, Jobs.size(), What);
  if (Options.UseShortcuts)
    Precompiled.prepare(map_to_vector(Open, [](Task *T) { return T->J; }),
                        Options.Limits);

  for (bool Plainly = !Options.UseShortcuts; !Open.empty(); Plainly = true) {
    std::vector<Task *> Again;
    runInChildren(
        Open.size(), Options.Limits,
        [&](size_t I) { return perform(*Open[I], Plainly, Changed); },
        [&](size_t I, Expected<std::string> Bytes) {
          Outcome &Result = Open[I]->Result;
          Result =
              Bytes ? unpack<Outcome>(*Bytes).value_or(Outcome()) : Outcome();
          if (!Bytes)
            Result.Error = toString(Bytes.takeError());
          const bool TimedOut =
              StringRef(Result.Error).starts_with("timed out");
          if (TimedOut)
            Result.Cure = "allow more time with --timeout";
          if (!isFinal(Result) && !Plainly && !TimedOut)
            Again.push_back(Open[I]);
          else if (Options.Progress)
            Options.Progress(++Done, Jobs.size(), What);
        });
    Open = std::move(Again);
  }
  std::vector<Outcome> Results;
  Results.reserve(Tasks.size());
  for (Task &T : Tasks)
    Results.push_back(std::move(T.Result));
  return Results;
}

} // namespace cusym
