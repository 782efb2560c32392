#include "driver/IncludeWatcher.h"
#include "cusym/runtime/Libraries.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cusym {

/// C, C++ and POSIX allow their headers in any order, and so does the toolkit.
static bool isOrderFree(StringRef Spelling, StringRef Path,
                        FileManager &Files) {
  auto LiesBeside = [&](StringRef Name) {
    return Files.getVirtualFileSystem().exists(
        llvm::sys::path::parent_path(Path) + "/" + Name);
  };
  return Path.contains("/c++/") || isToolkitHeader(Path) ||
         isPlatformHeader(Spelling) || isInside(Path, resourceFolder()) ||
         isInside(Path, dialectFolder()) ||
         (LiesBeside("cuda_runtime_api.h") && !LiesBeside("stdio.h"));
}

void IncludeWatcher::see(const Token &Tok) {
  if (IsOver || IsInLibrary || Tok.isAnnotation())
    return;
  Depth += Tok.isOneOf(tok::l_brace, tok::l_paren) -
           Tok.isOneOf(tok::r_brace, tok::r_paren);
  HasEnded = Tok.isOneOf(tok::semi, tok::r_brace);
}

void IncludeWatcher::InclusionDirective(SourceLocation Hash, const Token &,
                                        StringRef Spelling, bool,
                                        CharSourceRange,
                                        OptionalFileEntryRef File, StringRef,
                                        StringRef, const Module *, bool,
                                        SrcMgr::CharacteristicKind Kind) {
  Pending.reset();
  if (IsOver || !File)
    return;
  const StringRef Path = PP.getFileManager().getCanonicalName(*File);
  Pending = {
      {Spelling.str(), Path.str()}, Hash, SrcMgr::isSystem(Kind), IsInLibrary};
  Pending->Of.IsOrderFree = Pending->IsLibrary && !IsInLibrary &&
                            isOrderFree(Spelling, Path, PP.getFileManager());
}

void IncludeWatcher::FileSkipped(const FileEntryRef &, const Token &,
                                 SrcMgr::CharacteristicKind) {
  if (std::optional<Inclusion> I = std::exchange(Pending, std::nullopt)) {
    I->IsIdle = true;
    take(*I);
  }
}

void IncludeWatcher::FileChanged(SourceLocation, FileChangeReason Reason,
                                 SrcMgr::CharacteristicKind Kind, FileID) {
  const std::optional<Inclusion> I = std::exchange(Pending, std::nullopt);
  IsInLibrary = SrcMgr::isSystem(Kind);
  if (I && Reason == EnterFile && take(*I)) {
    auto &Text = static_cast<Lexer &>(*PP.getCurrentLexer());
    Text.seek(Text.getBuffer().size(), /*IsAtStartOfLine=*/true);
  }
}

void IncludeWatcher::PragmaDirective(SourceLocation At, PragmaIntroducerKind) {
  if (IsOver)
    return;
  const StringRef Pragma = pragmaAt(PP.getSourceManager().getCharacterData(At));
  if (!Packed.read(Pragma) && !IsInLibrary && !isHarmlessPragma(Pragma))
    interrupt();
}

bool IncludeWatcher::isOwn(const Token &Name) const {
  return !IsInLibrary &&
         PP.getSourceManager().getFileEntryRefForID(
             PP.getSourceManager().getFileID(Name.getLocation()));
}

void IncludeWatcher::MacroDefined(const Token &Name,
                                  const MacroDirective *New) {
  if (IsOver)
    return;
  set(Name, meaningBefore(*New));
  if (isOwn(Name))
    OwnMacros[Name.getIdentifierInfo()->getName()] =
        "#define " +
        Lexer::getSourceText(
            CharSourceRange::getTokenRange(
                Name.getLocation(), New->getMacroInfo()->getDefinitionEndLoc()),
            PP.getSourceManager(), PP.getLangOpts())
            .str();
}

void IncludeWatcher::MacroUndefined(const Token &Name,
                                    const MacroDefinition &Old,
                                    const MacroDirective *) {
  if (IsOver)
    return;
  set(Name, Old.getMacroInfo());
  if (const StringRef Word = Name.getIdentifierInfo()->getName();
      Old && isOwn(Name))
    OwnMacros[Word] = "#undef " + Word.str();
}

} // namespace cusym
