// Hides from the editor the findings that the project's baseline accepts.
#include "clangd/KnownFindings.h"
#include "project/Settings.h"
#include "report/Baseline.h"
#include "support/Files.h"

using namespace clang;

namespace cusym {

void hideKnownFindings(MutableArrayRef<Verdict> Verdicts,
                       const SourceManager &SM) {
  const std::string Path = realPath(pathOf(SM.getMainFileID(), SM));
  // A fault in either file leaves all findings shown. The command names it.
  const std::optional<Settings> Own =
      llvm::expectedToOptional(Settings::read(settingsFileFor(Path)));
  const std::optional<Baseline> Known =
      Own ? llvm::expectedToOptional(Baseline::read(Own->Baseline))
          : std::nullopt;
  if (!Known)
    return;
  std::map<std::pair<unsigned, StringRef>, Verdict *> InOrder;
  for (Verdict &V : Verdicts)
    if (const SourceLocation At = SM.getFileLoc(V.Loc);
        V.isShown() && SM.isWrittenInMainFile(At))
      InOrder[{SM.getFileOffset(At), V.Check}] = &V;
  const StringRef Text = SM.getBufferData(SM.getMainFileID());
  std::vector<Finding> Findings;
  for (const auto &[Place, V] : InOrder) {
    Finding &F = Findings.emplace_back();
    F.Check = V->Check;
    F.Variable = V->Var ? V->Var->getNameAsString() : "";
    F.At.File = Path;
    F.At.Text = SharedText(
        withoutMark(Text.slice(Text.rfind('\n', Place.first) + 1,
                               Text.find_first_of("\r\n", Place.first))));
  }
  for (const auto &[V, IsAccepted] :
       llvm::zip(llvm::make_second_range(InOrder), Known->accepts(Findings)))
    if (IsAccepted)
      V->HiddenBy = Hider::Baseline;
}

} // namespace cusym
