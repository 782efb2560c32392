// What the formats have in common.
#include "report/Formats.h"
#include "CheckPages.h"
#include "support/Files.h"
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

std::string shownPath(StringRef File, StringRef Root) {
  return isInside(File, Root) ? relativePath(File, Root) : File.str();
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
  for (const Finding &F : Findings) {
    std::string Code = StringRef(F.At.Text).split("//").first.str();
    erase_if(Code, isSpace);
    const std::string Key = join_items(
        '\n', F.Check, relativePath(F.At.File, Root), F.Variable, Code);
    Keys.push_back(
        toHex(SHA256::hash(arrayRefFromStringRef(Key)), true).substr(0, 24) +
        "-" + utostr(++Earlier[Key]));
  }
  return Keys;
}

} // namespace cusym
