#include "driver/Linker.h"
#include "program/Launches.h"
#include "support/Archive.h"
#include "support/Files.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

std::map<std::string, Linker::Candidate> &Linker::sources() {
  if (Sources)
    return *Sources;
  std::map<std::string, Candidate> &All = Sources.emplace();
  std::set<std::string> Files, Included;
  for (const Job *J : Run->Jobs) {
    Files.insert(realPath(J->File));
    All.try_emplace(realPath(J->File), Candidate{*J});
  }
  for (const Job &J : Run->Sources->jobsAround(Files))
    All.try_emplace(realPath(J.File), Candidate{J});
  for (auto &[File, Each] : All) {
    Each.Own.NeedsSummary = true;
    // A file with no command has no closure.
    if (Each.Own.Reads.Files.empty())
      Each.Own.Reads.Files = {File};
    Included.insert(std::next(Each.Own.Reads.Files.begin()),
                    Each.Own.Reads.Files.end());
  }
  // A file that another includes speaks through that one.
  for (const std::string &File : Included)
    if (const auto It = All.find(File);
        It != All.end() && It->second.Own.IsFound && !Files.count(File))
      All.erase(It);
  findMembers();
  return All;
}

/// Tells each source which of the members it is.
void Linker::findMembers() {
  if (!Sources)
    return;
  for (Candidate &Each : make_second_range(*Sources))
    Each.Linked.reset();
  for (const auto &[I, Each] : enumerate(Members))
    if (const auto It = Sources->find(realPath(Each.File->File));
        It != Sources->end())
      It->second.Linked = I;
}

/// The members are the run's files that have a summary, in their order, and
/// then the others that were read.
void Linker::chooseMembers() {
  Members.clear();
  for (const auto &[J, O] : zip(Run->Jobs, Run->Outcomes))
    if (!O.Summary.empty())
      Members.push_back({J, &O});
  findMembers();
  if (Sources)
    for (Candidate &Each : make_second_range(*Sources))
      if (!Each.Linked && Each.Read && !Each.Read->Summary.empty()) {
        Each.Linked = Members.size();
        Members.push_back({&Each.Own, &*Each.Read});
      }
  Partners.clear();
  Definers.clear();
  for (const Member &Each : Members)
    for (const uint64_t Function : Each.Said->Defines)
      ++Definers[Function];
}

/// Those of \p All that do not define the commonest function of \p From, such
/// as main(). With thousands of programs, that rules out most at once.
ArrayRef<Linker::Candidate *> Linker::partnersAmong(ArrayRef<Candidate *> All,
                                                    FileId From) {
  const std::vector<uint64_t> &Own = Members[From].Said->Defines;
  if (Own.empty())
    return All;
  const uint64_t Commonest = *max_element(
      Own, [&](uint64_t A, uint64_t B) { return Definers[A] < Definers[B]; });
  const auto [Entry, IsNew] = Partners.try_emplace({All.data(), Commonest});
  if (IsNew)
    copy_if(All, std::back_inserter(Entry->second), [&](const Candidate *Each) {
      return !Each->Linked ||
             !binary_search(Members[*Each->Linked].Said->Defines, Commonest);
    });
  return Entry->second;
}

void Linker::indexSources() {
  if (std::exchange(IndexedCount, sources().size()) == sources().size())
    return;
  Readers.clear();
  Performers.clear();
  for (const auto &[Path, Each] : sources())
    for (const std::string &File : Each.Own.Reads.Files) {
      Texts.add(File);
      Readers[File].push_back(Path);
    }
}

const std::vector<Linker::Candidate *> &
Linker::candidatesFor(const summary::Entity &E, Naming How) {
  // Many small programs may each have a global with one name, and share the
  // list.
  const bool IsPlain = How != InDefinition && E.Scope == E.Word &&
                       E.Kind != summary::Entity::Member &&
                       !isHeader(E.DeclaredIn);
  const auto [Entry, IsNew] = Candidates.try_emplace(
      {E.Word, E.Scope, IsPlain ? "" : E.DeclaredIn, How});
  auto Names = [&](StringRef File) {
    // The header that declares it has the word once in any case.
    return How == InDefinition
               ? (Texts.functionsOf(File).contains(E.Word) ||
                  (Texts.functionsOf(File).contains("operator") &&
                   Texts.count(File, E.Word))) &&
                     File != E.DeclaredIn
               : Texts.count(File, E.Word) >
                     (File == E.DeclaredIn && isHeader(File));
  };
  // Only a file that has the definition of a class can name its members.
  auto MayDeclare = [&](const Job &J) {
    return is_contained(J.Reads.Files, E.DeclaredIn) ||
           (E.Kind != summary::Entity::Member &&
            (E.Scope.empty() || Texts.mayDeclare(J, E.Scope)));
  };
  if (!IsNew)
    return Entry->second;
  indexSources();
  std::set<StringRef> Found;
  for (const StringRef File : Texts.filesWith(E.Word))
    if (Names(File))
      Found.insert(Readers[File].begin(), Readers[File].end());
  for (const StringRef Path : Found)
    if (Candidate &Each = sources().at(Path.str()); MayDeclare(Each.Own))
      Entry->second.push_back(&Each);
  return Entry->second;
}

bool Linker::hasMain(const Job &J) {
  return !J.Reads.Files.empty() &&
         Texts.functionsOf(J.Reads.Files[0]).contains("main");
}

static StringRef folderOf(const Job &J) {
  return sys::path::parent_path(J.Reads.Files[0]);
}

/// Whether \p Other lies in the folder of another program than \p Own.
bool Linker::isElsewhere(const Job &Own, const Job &Other) {
  return folderOf(Own) != folderOf(Other) && liesBesideMain(Other);
}

bool Linker::liesBesideMain(const Job &J) {
  const StringRef Folder = folderOf(J);
  const auto [Entry, IsNew] = FoldersWithMain.try_emplace(Folder);
  for (auto It = sources().lower_bound(Folder.str() + "/");
       IsNew && It != sources().end() && isInside(It->first, Folder); ++It)
    Entry->second |=
        sys::path::parent_path(It->first) == Folder && hasMain(It->second.Own);
  return Entry->second;
}

/// Whether \p Other is another file, and its text does not show another
/// program. One that includes \p Header may be linked from any folder.
bool Linker::mayShareProgram(const Job &Own, const Job &Other,
                             StringRef Header) {
  return Own.Reads.Files[0] != Other.Reads.Files[0] &&
         !(hasMain(Own) && hasMain(Other)) &&
         (!isElsewhere(Own, Other) || !isElsewhere(Other, Own) ||
          is_contained(Other.Reads.Files, Header));
}

bool Linker::mayBeLinked(FileId A, FileId B) {
  return cusym::mayBeLinked(*Members[A].Said, *Members[B].Said);
}

std::optional<std::vector<FileId>>
Linker::filesNaming(FileId From, const summary::Entity &E, Naming How) {
  std::vector<FileId> Found;
  bool IsComplete = true;
  for (Candidate *Each : partnersAmong(candidatesFor(E, How), From)) {
    if ((Each->Linked && !mayBeLinked(From, *Each->Linked)) ||
        !mayShareProgram(*Members[From].File, Each->Own, E.DeclaredIn))
      continue;
    Needed.insert(Each->Own.Reads.Files[0]);
    if (Each->Linked)
      Found.push_back(*Each->Linked);
    if (!Each->Linked && !Each->Read)
      Missing.insert(Each);
    IsComplete &= Each->Linked.has_value();
  }
  return IsComplete ? std::optional(Found) : std::nullopt;
}

bool Linker::mayOthersPerform(FileId From, ArrayRef<Operation> What) {
  indexSources();
  const auto [Entry, IsNew] = Performers.try_emplace(What.vec());
  if (IsNew)
    for (const Candidate &Each : make_second_range(sources()))
      if (Texts.mayPerform(Each.Own, What))
        Entry->second.push_back(&Each.Own);
  return any_of(Entry->second, [&](const Job *Other) {
    return mayShareProgram(*Members[From].File, *Other, "");
  });
}

std::optional<FileId> Linker::sourceOfModule(FileId From, StringRef Module) {
  const std::string &User = Members[From].File->File;
  const auto [Entry, IsNew] = Modules.try_emplace({Module.str(), User});
  if (IsNew)
    Entry->second = Run->Sources->sourceOfModule(Module, User);
  if (Entry->second.empty())
    return std::nullopt;
  // A database lacks a source that a custom command compiles.
  if (!sources().count(Entry->second))
    sources()
        .try_emplace(Entry->second,
                     Candidate{Run->Sources->jobFor(Entry->second)})
        .first->second.Own.NeedsSummary = true;
  Candidate &Source = sources().at(Entry->second);
  if (Source.Own.Reads.Files.empty())
    Source.Own.Reads.Files = {Entry->second};
  if (!Source.Linked && !Source.Read)
    Missing.insert(&Source);
  return Source.Linked;
}

Error Linker::readMissing(const Overlay &Changed) {
  const SmallVector<Candidate *, 0> Wanted = Missing.takeVector();
  Expected<std::vector<Outcome>> Outcomes = Parser.run(
      map_to_vector(Wanted, [](const Candidate *Each) { return &Each->Own; }),
      "files that others lead to", Changed);
  if (!Outcomes)
    return Outcomes.takeError();
  for (auto [Each, O] : zip(Wanted, *Outcomes))
    Each->Read = std::move(O);
  return Error::success();
}

/// Takes the waiting files that the device memory of \p Linked may get to.
std::vector<const Job *> Linker::takeReached(Program &P,
                                             const LinkedProgram &Linked) {
  std::vector<const Job *> Reached;
  if (P.Waiting.empty())
    return Reached;
  Needed.clear();
  Linked.pointers().askForHolders(
      [](const summary::Origin &Each) { return Each.Where >= Region::Pinned; });
  Missing.clear();
  for (const Job *J : std::exchange(P.Waiting, {}))
    (Needed.contains(realPath(J->File)) ? Reached : P.Waiting).push_back(J);
  return Reached;
}

/// Marks the findings of \p New that the file did not have on its own.
static void markNews(Outcome &New, const Outcome &Old) {
  std::set<FindingKey> Own;
  for (const UnitFinding &F : Old.Findings)
    if (!F.RestsOnOthers)
      Own.insert(keyOf(F.Shown));
  for (UnitFinding &F : New.Findings)
    F.RestsOnOthers = !Own.count(keyOf(F.Shown));
}

Error Linker::link(Program &P, const Overlay &Changed) {
  Run = &P;
  // What each file was last parsed with, so that none is parsed alike twice.
  std::vector<std::string> Tried(P.Jobs.size());
  for (;;) {
    chooseMembers();
    std::vector<const FileSummary *> Summaries;
    Summaries.reserve(Members.size());
    for (const Member &Each : Members)
      Summaries.push_back(&Each.Said->Summary);
    const LinkedProgram Linked(std::move(Summaries), *this);

    if (const std::vector<const Job *> Reached = takeReached(P, Linked);
        !Reached.empty()) {
      Expected<std::vector<Outcome>> Outcomes =
          Parser.run(Reached, "files that get device memory", Changed);
      if (!Outcomes)
        return Outcomes.takeError();
      append_range(P.Jobs, Reached);
      append_range(P.Outcomes, *Outcomes);
      Tried.resize(P.Jobs.size());
      continue;
    }

    std::vector<size_t> Stale;
    std::vector<Batch::Link> Links;
    FileId Next = 0;
    for (const auto &[I, O] : enumerate(P.Outcomes)) {
      if (O.Summary.empty())
        continue;
      const LinkedFile Own{&Linked, Next++};
      std::string Now = pack(O.Needs.in(Linked, Own.File));
      if (Now != pack(O.Needs) && Now != Tried[I]) {
        Stale.push_back(I);
        Links.push_back({Own, std::move(Now)});
      }
    }
    if (!Missing.empty()) {
      if (Error E = readMissing(Changed))
        return E;
      continue;
    }
    if (Stale.empty()) {
      Next = 0;
      for (Outcome &O : P.Outcomes)
        if (!O.Summary.empty())
          O.OpenVariables = program::openVariables(Next++, Linked);
      Facts = program::describeVariables(Linked);
      // Only findings are worth another file's parse.
      Missing.clear();
      return Error::success();
    }

    Expected<std::vector<Outcome>> Outcomes =
        Parser.run(map_to_vector(Stale, [&](size_t I) { return P.Jobs[I]; }),
                   "files with linked findings", Changed, Links);
    if (!Outcomes)
      return Outcomes.takeError();
    for (auto [I, Link, O] : zip(Stale, Links, *Outcomes)) {
      Tried[I] = Link.Facts;
      markNews(O, P.Outcomes[I]);
      O.Summary = std::move(P.Outcomes[I].Summary);
      P.Outcomes[I] = std::move(O);
    }
  }
}

} // namespace cusym
