#include "report/Patch.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include <vector>

using namespace llvm;

namespace cusym {

/// Each line keeps its end.
static std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  for (; !Text.empty(); Text = Text.drop_front(Lines.back().size()))
    Lines.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1));
  return Lines;
}

namespace {
/// Old lines from First up to Last become New.
struct Change {
  size_t First, Last;
  std::vector<std::string> New;
};
} // namespace

static std::vector<Change>
changesOf(StringRef Old, ArrayRef<StringRef> Lines,
          const clang::tooling::Replacements &Edits) {
  auto LineAt = [&](size_t Offset) -> size_t {
    return partition_point(Lines,
                           [&](StringRef L) {
                             return L.end() <= Old.begin() + Offset &&
                                    L.end() != Old.end();
                           }) -
           Lines.begin();
  };
  std::vector<Change> Changes;
  for (auto It = Edits.begin(); It != Edits.end();) {
    Change C{LineAt(It->getOffset()), 0, {}};
    size_t From = Lines[C.First].begin() - Old.begin();
    std::string Text;
    do {
      Text += Old.slice(From, It->getOffset());
      Text += It->getReplacementText();
      From = It->getOffset() + It->getLength();
      C.Last = LineAt(From) + 1;
      ++It;
    } while (It != Edits.end() && LineAt(It->getOffset()) < C.Last);
    Text += Old.slice(From, Lines[C.Last - 1].end() - Old.begin());
    const std::vector<StringRef> All = linesOf(Text);
    ArrayRef<StringRef> New = All;
    for (; !New.empty() && C.First < C.Last && New.front() == Lines[C.First];
         ++C.First)
      New = New.drop_front();
    for (; !New.empty() && C.First < C.Last && New.back() == Lines[C.Last - 1];
         --C.Last)
      New = New.drop_back();
    C.New.assign(New.begin(), New.end());
    if (C.First != C.Last || !New.empty())
      Changes.push_back(std::move(C));
  }
  return Changes;
}

static std::string header(StringRef Side, StringRef Name) {
  const std::string Path = (Side + Name).str();
  if (Name.find_first_of("\"\\\t\n\r") == StringRef::npos)
    return Path + (Name.contains(' ') ? "\t" : "");
  std::string Quoted;
  raw_string_ostream OS(Quoted);
  (OS << '"').write_escaped(Path) << '"';
  return Quoted;
}

void printPatch(StringRef Name, StringRef Old,
                const clang::tooling::Replacements &Edits, raw_ostream &OS) {
  constexpr size_t Context = 3;
  const std::vector<StringRef> Lines = linesOf(Old);
  const std::vector<Change> Changes = changesOf(Old, Lines, Edits);
  if (!Changes.empty())
    // With its own first line, git takes the names from the repository's top.
    OS << "diff --git " << StringRef(header("a/", Name)).rtrim('\t') << ' '
       << StringRef(header("b/", Name)).rtrim('\t') << "\n--- "
       << header("a/", Name) << "\n+++ " << header("b/", Name) << '\n';
  size_t Added = 0, Removed = 0;
  for (auto It = Changes.begin(); It != Changes.end();) {
    const size_t Start = It->First - std::min(It->First, Context);
    const size_t NewStart = Start + Added - Removed;
    std::string Hunk;
    auto Put = [&](char Sign, StringRef Line) {
      Hunk += Sign + Line.str() +
              (Line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
    };
    size_t At = Start;
    do {
      for (; At < It->Last; ++At)
        Put(At < It->First ? ' ' : '-', Lines[At]);
      for (const std::string &Line : It->New)
        Put('+', Line);
      Added += It->New.size();
      Removed += It->Last - It->First;
      ++It;
    } while (It != Changes.end() && It->First <= At + 2 * Context);
    for (const size_t End = std::min(At + Context, Lines.size()); At < End;
         ++At)
      Put(' ', Lines[At]);
    OS << "@@ -" << Start + 1 << ',' << At - Start << " +" << NewStart + 1
       << ',' << At + Added - Removed - NewStart << " @@\n"
       << Hunk;
  }
}

} // namespace cusym
