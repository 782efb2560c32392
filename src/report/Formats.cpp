// What the formats have in common.
#include "report/Formats.h"
#include "CheckPages.h"
#include "support/Files.h"
#include "support/Notebook.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace cusym {

std::vector<CheckPage> checkPages() {
  std::vector<CheckPage> Pages;
  for (const StringRef Page : CheckPageTexts) {
    const auto [Title, Rest] = Page.split("\n\n");
    Pages.push_back({Title.drop_front(2).str(),
                     join(split(Rest.split("\n\n").first, '\n'), " "),
                     Page.str()});
  }
  sort(Pages,
       [](const CheckPage &A, const CheckPage &B) { return A.Name < B.Name; });
  return Pages;
}

Results forCodeHost(Results R) {
  std::map<std::string, std::optional<Notebook>> Known;
  auto Move = [&](std::string &File, uint32_t &Line) {
    const unsigned Cell = cellOf(File);
    if (!Cell)
      return false;
    File = fileOnDisk(File).str();
    const auto [Entry, IsNew] = Known.try_emplace(File);
    if (IsNew)
      Entry->second = expectedToOptional(Notebook::read(File));
    Line = Entry->second ? Entry->second->lineOf(Cell, Line) : 1;
    return true;
  };
  auto MovePlace = [&](Position &At, std::string &Message) {
    const std::string Place =
        "cell " + utostr(cellOf(At.File)) + ", line " + utostr(At.Line) + ": ";
    if (!Move(At.File, At.Line))
      return;
    Message = Place + Message;
    At.Column = At.EndColumn = 1;
  };
  for (Finding &F : R.Findings) {
    if (any_of(F.Edits, [](const TextEdit &E) { return cellOf(E.File); }))
      F.Edits.clear();
    MovePlace(F.At, F.Message);
    for (Note &N : F.Notes)
      MovePlace(N.At, N.Message);
  }
  for (UnfollowedFunction &F : R.Unfollowed)
    Move(F.File, F.Line);
  for (Failure &F : R.Failures)
    F.File = fileOnDisk(F.File).str();
  for (Lack &L : R.LackingHeaders)
    L.File = fileOnDisk(L.File).str();
  return R;
}

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string promiseOf(const Finding &F) {
  return (F.Fix == FixKind::Certain ? "--fix will " : "--fix-notes will ") +
         F.FixText;
}

std::string shownPath(StringRef File, StringRef Root) {
  return isInside(File, Root) ? relativePath(File, Root) : File.str();
}

Position excerptOf(Position At) {
  constexpr uint32_t Longest = 1000, Margin = 100;
  const StringRef Line = At.Text.get();
  if (Line.size() <= Longest)
    return At;
  auto StartOfCharacter = [&](size_t I) {
    while (I > 0 && I < Line.size() && (Line[I] & 0xc0) == 0x80)
      --I;
    return I;
  };
  const size_t From = StartOfCharacter(At.Column - 1 -
                                       std::min(At.Column - 1, Margin)),
               To = StartOfCharacter(At.Column + (2 * Margin));
  const StringRef Before = From > 0 ? "..." : "";
  At.Text = SharedText(
      (Before + Line.slice(From, To) + (To < Line.size() ? "..." : "")).str());
  At.Column = At.Column - From + Before.size();
  At.EndColumn = std::min<size_t>(At.EndColumn, To + 1) - From + Before.size();
  return At;
}

std::string asUtf8(StringRef Bytes) {
  if (json::isUTF8(Bytes))
    return Bytes.str();
  std::string Text;
  for (const unsigned char C : Bytes) {
    if (C >= 0x80)
      Text += static_cast<char>(0xc0 | C >> 6);
    Text += static_cast<char>(C < 0x80 ? C : 0x80 | (C & 0x3f));
  }
  return Text;
}

std::string printable(StringRef Text) {
  std::string Result = asUtf8(Text);
  for (char &C : Result)
    if ((static_cast<unsigned char>(C) < 0x20 && C != '\t') || C == 0x7f)
      C = '?';
  return Result;
}

// Baselines store these keys, so how they are made must never change.
std::vector<std::string> fingerprints(ArrayRef<Finding> Findings,
                                      StringRef Root) {
  std::vector<std::string> Keys;
  StringMap<unsigned> Earlier;
  // A long line with many findings is read once for each check and variable.
  std::map<std::tuple<const char *, StringRef, StringRef, StringRef>,
           std::string>
      Hashes;
  for (const Finding &F : Findings) {
    std::string &Hash =
        Hashes[{F.At.Text.get().data(), F.Check, F.At.File, F.Variable}];
    if (Hash.empty()) {
      std::string Code = F.At.Text.get().split("//").first.str();
      erase_if(Code, isSpace);
      const std::string Key =
          join_items('\n', F.Check, relativePath(fileOnDisk(F.At.File), Root),
                     F.Variable, Code);
      Hash =
          toHex(SHA256::hash(arrayRefFromStringRef(Key)), true).substr(0, 24);
    }
    Keys.push_back(Hash + "-" + utostr(++Earlier[Hash]));
  }
  return Keys;
}

} // namespace cusym
