#include "driver/UnusedComments.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cusym {
namespace {

struct Comment {
  Position At;
  std::string Globs;
  /// The lines whose findings it hides.
  uint32_t First, Last;
};

} // namespace

/// Like clang-tidy, this goes by the text of each line. A comment in a macro
/// hides findings wherever that is used, and is passed over.
static std::vector<Comment> commentsOf(const std::string &File) {
  const std::string Text = textOf(File);
  if (!StringRef(Text).contains("NOLINT"))
    return {};
  const Regex Form("NOLINT(NEXTLINE|BEGIN|END)?\\(([^)]*)\\)");
  SmallVector<StringRef> Lines;
  withoutMark(Text).split(Lines, '\n');
  std::vector<Comment> All;
  for (const auto &[I, Whole] : enumerate(Lines)) {
    const StringRef Line = Whole.rtrim('\r');
    SmallVector<StringRef, 3> Parts;
    if (!Form.match(Line, &Parts) || Parts[1] == "END")
      continue;
    const auto Number = static_cast<uint32_t>(I + 1);
    const auto Column = static_cast<uint32_t>(Parts[0].begin() - Line.begin());
    Comment C{{File, Number, Column + 1,
               Column + 1 + static_cast<uint32_t>(Parts[0].size()),
               SharedText(Line)},
              Parts[2].str(),
              Number + (Parts[1] == "NEXTLINE"),
              Number + (Parts[1] == "NEXTLINE")};
    const std::string End = ("NOLINTEND(" + Parts[2] + ")").str();
    while (Parts[1] == "BEGIN" && C.Last < Lines.size() &&
           !Lines[C.Last - 1].contains(End))
      ++C.Last;
    if (none_of(ArrayRef(Lines).take_front(C.Last).drop_front(I ? I - 1 : 0),
                [](StringRef Each) {
                  return Each.contains("define ") ||
                         Each.rtrim().ends_with("\\");
                }))
      All.push_back(std::move(C));
  }
  return All;
}

/// Whether some parse went through the lines of \p C, and all followed them.
static bool wasTested(const Comment &C, const Program &P) {
  auto Skips = [&](const Branch &B) {
    return B.File == C.At.File && B.FirstLine <= C.Last && C.First < B.LastLine;
  };
  // Where a function ends is not kept, so it may hold all the lines after it.
  return none_of(P.unfollowed(),
                 [&](const UnfollowedFunction &F) {
                   return F.File == C.At.File && F.FirstLine <= C.Last;
                 }) &&
         any_of(P.Outcomes, [&](const Outcome &O) {
           return O.hasRead(C.At.File) && O.Lacks.empty() &&
                  none_of(O.Skipped, Skips);
         });
}

std::vector<Finding> unusedComments(const Program &P,
                                    const std::set<std::string> &Files,
                                    Configuration &Config) {
  const std::vector<Finding> Hidden = P.findings(&Outcome::HiddenByComment);
  std::vector<Finding> All;
  for (const std::string &File : Files)
    for (const Comment &C : commentsOf(File)) {
      const auto Tidy = expectedToOptional(Config.forFile(File));
      const std::vector<StringRef> On =
          enabledChecks(Tidy ? Tidy->Checks.value_or("") : "");
      const std::vector<StringRef> Named = enabledChecks(C.Globs);
      auto Hides = [&](const Finding &F) {
        return F.At.File == File && C.First <= F.At.Line &&
               F.At.Line <= C.Last && is_contained(Named, F.Check);
      };
      if (!StringRef(C.Globs).contains("cuda-") || Named.empty() ||
          !all_of(Named, [&](StringRef N) { return is_contained(On, N); }) ||
          any_of(Hidden, Hides) || !wasTested(C, P))
        continue;
      Finding &F = All.emplace_back();
      F.Check = "cusym-unused-nolint";
      F.Message = "this comment hides no finding of cusym's; remove it";
      F.At = C.At;
    }
  return All;
}

} // namespace cusym
