#include "project/Repository.h"
#include "project/Exclusions.h"
#include "support/Files.h"
#include "support/Notebook.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cusym {

bool isHipSource(StringRef Path) { // Projects that build for both runtimes
                                   // often have a "Makefile.hip".
  return Path.ends_with_insensitive(".hip") &&
         !sys::path::stem(Path).equals_insensitive("makefile");
}

bool isCudaSource(StringRef Path) {
  return Path.ends_with_insensitive(".cu") || isHipSource(Path) || cellOf(Path);
}

bool isCSource(StringRef Path) { return Path.ends_with(".c"); }

bool isCxxSource(StringRef Path) {
  return Path.ends_with(".C") ||
         is_contained({".cpp", ".cc", ".cxx", ".c++"},
                      sys::path::extension(Path).lower());
}

bool isHeader(StringRef Path) {
  return is_contained({".cuh", ".h", ".hpp", ".hh", ".hxx", ".h++", ".hcu",
                       ".inl", ".inc", ".ipp", ".tpp", ".tcc"},
                      sys::path::extension(Path).lower());
}

bool isSourceOrHeader(StringRef Path) {
  return isCudaSource(Path) || isCxxSource(Path) || isHeader(Path) ||
         isCSource(Path);
}

std::string withSlashes(StringRef Path) {
  return sys::path::convert_to_slash(Path, sys::path::Style::windows);
}

Listing listFiles(StringRef Folder) {
  Listing Found;
  Found.Unread = walk(
      Folder,
      [&](StringRef Path) {
        const StringRef Name = sys::path::filename(Path);
        if (Name == "CMakeFiles" || Name == ".git" || isEnvironment(Path))
          return false;
        if (Name.starts_with("."))
          Found.Hidden.push_back(Path.str());
        return !Name.starts_with(".");
      },
      [&](const sys::fs::directory_entry &Entry) {
        const StringRef Path = Entry.path();
        if (Entry.type() == sys::fs::file_type::regular_file ||
            !sys::fs::is_directory(Path))
          Found.Files.push_back(Path.str());
        else if (!isInside(realPath(Path), Folder))
          Found.Links.push_back(Path.str());
      });
  sort(Found.Files);
  return Found;
}

Repository::Repository(StringRef Top) : Top(Top), Files(listFiles(Top).Files) {
  for (const StringRef File : Files) {
    ByName[sys::path::filename(File).lower()].push_back(File);
    ByPath[File.lower()].push_back(File);
  }
}

/// How far \p To is from \p From: the steps up, and then those down.
static std::pair<size_t, size_t> distance(StringRef From, StringRef To) {
  const std::string Way = relativePath(To, sys::path::parent_path(From));
  const size_t Up = StringRef(Way).count("../");
  return {Up, StringRef(Way).count('/') - Up};
}

uint64_t Repository::hashOf(StringRef File) const {
  const auto [Entry, IsNew] = Hashes.try_emplace(File);
  if (IsNew)
    Entry->second = xxh3_64bits(textOf(File));
  return Entry->second;
}

/// Sorted by rank, and then by path.
ArrayRef<Repository::Candidate>
Repository::candidatesFor(StringRef Wanted, bool IsAbsolute,
                          ArrayRef<std::string> Preferred) const {
  SmallVector<StringRef, 8> Parts;
  SplitString(Wanted, Parts, "/");
  erase(Parts, "..");
  const auto Named =
      Parts.empty() ? ByName.end() : ByName.find(Parts.back().lower());
  if (Named == ByName.end())
    return {};
  const auto [Entry, IsNew] = Candidates.try_emplace(
      join_items('\n', Wanted, utostr(IsAbsolute), join(Preferred, "\n")));
  std::vector<Candidate> &All = Entry->second;
  if (!IsNew)
    return All;
  // The ends of the paths that the preferred folders give.
  StringMap<size_t> Positions;
  for (const auto &[I, Folder] : enumerate(Preferred))
    Positions.try_emplace(StringRef(Folder[0] == '/'
                                        ? realPath(Wanted, Folder)
                                        : ("/" + Folder + "/" + Wanted).str())
                              .lower(),
                          I);
  for (const StringRef File : Named->second) {
    ArrayRef<StringRef> Left = Parts;
    for (StringRef Rest = File;
         !Left.empty() &&
         sys::path::filename(Rest).equals_insensitive(Left.back());
         Left = Left.drop_back())
      Rest = sys::path::parent_path(Rest);
    size_t Position = Preferred.size();
    for (size_t At = 0; At != StringRef::npos; At = File.find('/', At + 1))
      if (const auto It = Positions.find(File.substr(At).lower());
          It != Positions.end())
        Position = std::min(Position, It->second);
    if (IsAbsolute || Left.empty())
      All.push_back(
          {{Left.size(), Position, !File.ends_with(Parts.back())}, File});
  }
  sort(All, [](const Candidate &A, const Candidate &B) {
    return std::tie(A.Rank, A.File) < std::tie(B.Rank, B.File);
  });
  return All;
}

Repository::Match Repository::locate(StringRef Spelling, StringRef Includer,
                                     StringRef Unit,
                                     ArrayRef<std::string> Preferred) const {
  SmallString<128> Wanted(withSlashes(Spelling));
  const bool IsAbsolute = Wanted.starts_with("/") || Wanted.str().contains(':');
  sys::path::remove_dots(Wanted, /*remove_dot_dot=*/true);
  // A header that includes its own name means a library's.
  std::vector<StringRef> Beside = ByPath.lookup(
      StringRef(realPath(Wanted, sys::path::parent_path(Includer))).lower());
  erase(Beside, Includer);
  if (!Beside.empty())
    return {min_element(Beside,
                        [&](StringRef A, StringRef B) {
                          const StringRef Name = sys::path::filename(Wanted);
                          return A.ends_with(Name) > B.ends_with(Name);
                        })
                ->str(),
            ""};
  const ArrayRef<Candidate> All =
      candidatesFor(Wanted, IsAbsolute, Preferred)
          .drop_while([&](const Candidate &C) { return C.File == Includer; });
  if (All.empty())
    return {};

  // The nearest of the best rank is in the smallest folder that holds any.
  const ArrayRef<Candidate> Equals(
      All.begin(), partition_point(All, [&](const Candidate &C) {
        return C.Rank == All[0].Rank;
      }));
  auto Distances = [&](StringRef File) {
    return std::pair(distance(Includer, File), distance(Unit, File));
  };
  StringRef Best;
  for (StringRef Folder = Includer; Best.empty();) {
    Folder = sys::path::parent_path(Folder);
    const std::string Start = Folder.rtrim('/').str() + "/";
    for (const Candidate *It = partition_point(
             Equals, [&](const Candidate &C) { return C.File < Start; });
         It != Equals.end() && It->File.starts_with(Start); ++It)
      if (It->File != Includer &&
          (Best.empty() || Distances(It->File) < Distances(Best)))
        Best = It->File;
  }
  const auto [Unmatched, Position, HasOtherCase] = All[0].Rank;
  for (const Candidate &Other : All)
    if (Position < Preferred.size() || std::get<0>(Other.Rank) != Unmatched)
      break;
    else if (Other.File != Includer && Other.File != Best &&
             hashOf(Other.File) != hashOf(Best))
      return {Best.str(), Other.File.str()};
  return {Best.str(), ""};
}

} // namespace cusym
