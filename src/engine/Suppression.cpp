#include "engine/Suppression.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cusym {

Suppression::Suppression(const tidy::ClangTidyOptions &Options,
                         SourceManager &SM)
    : HeaderFilter(Options.HeaderFilterRegex.value_or("")),
      ExcludeFilter(Options.ExcludeHeaderFilterRegex.value_or("")),
      Questions(new DiagnosticIDs, Settings, this, /*ShouldOwnClient=*/false) {
  Questions.setSourceManager(&SM);
}

void Suppression::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                   const Diagnostic &Info) {
  Answer = Comments.shouldSuppress(Level, Info, Asked, Unmatched,
                                   /*AllowIO=*/true,
                                   /*EnableNoLintBlocks=*/true);
}

Hider Suppression::hiderOf(StringRef Check, SourceLocation Loc) {
  const SourceManager &SM = Questions.getSourceManager();
  const StringRef File = SM.getFilename(SM.getExpansionLoc(Loc));
  if (!SM.isInMainFile(Loc) && SM.isInSystemHeader(Loc))
    return Hider::SystemHeader;
  if (!SM.isInMainFile(Loc) &&
      (!HeaderFilter.match(File) || ExcludeFilter.match(File)))
    return Hider::HeaderFilter;
  // The reader of NOLINT goes through the whole line for each report.
  if (Loc.isFileID()) {
    const auto [Entry, IsNew] = HasComments.try_emplace(SM.getFileID(Loc));
    if (IsNew)
      Entry->second = SM.getBufferData(Entry->first).contains("NOLINT");
    if (!Entry->second)
      return Hider::None;
  }
  Asked = Check;
  Questions.Report(Loc,
                   Questions.getCustomDiagID(DiagnosticsEngine::Warning, ""));
  return Answer ? Hider::NoLint : Hider::None;
}

} // namespace cusym
