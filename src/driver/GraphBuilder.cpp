#include "driver/GraphBuilder.h"

using namespace clang;

namespace cusym {

GraphBuilder::GraphBuilder(Preprocessor &PP, Prelude &New)
    : PP(PP), Includes(New.Includes), Graph(New.Graph) {
  for (const auto &[I, Header] : llvm::enumerate(Graph.Headers))
    Latest[Header.Path] = I;
  for (const auto &[Name, By] : Graph.Changes)
    Changes.emplace(Name, By);
  // This shows the tokens of an #if too.
  PP.setPreprocessToken(true);
  PP.setTokenWatcher([this](const Token &Tok) { see(Tok); });
}

void GraphBuilder::addWord(const Token &Tok) {
  if (!Open.empty())
    Open.back().Words.push_back({Tok.getIdentifierInfo(), Tok.getLocation()});
}

void GraphBuilder::see(const Token &Tok) {
  const bool IsWord = !Tok.isAnnotation() &&
                      !Tok.isOneOf(tok::raw_identifier, tok::eof) &&
                      Tok.getIdentifierInfo();
  if (std::exchange(IsAfterWord, IsWord) && !Open.empty() &&
      !Open.back().Words.empty() && !PP.isParsingIfOrElifDirective() &&
      tok::getPunctuatorSpelling(Tok.getKind()) &&
      !Tok.isOneOf(tok::l_paren, tok::less))
    Open.back().Words.back().IsCall = false;
  if (IsWord)
    addWord(Tok);
}

void GraphBuilder::addEdge(uint32_t To) {
  (Open.empty() ? Graph.Roots : Graph.Headers[Open.back().Number].Includes)
      .push_back(To);
}

void GraphBuilder::InclusionDirective(SourceLocation Hash, const Token &,
                                      StringRef, bool, CharSourceRange,
                                      OptionalFileEntryRef File, StringRef,
                                      StringRef, const Module *, bool,
                                      SrcMgr::CharacteristicKind) {
  Named =
      File && (!Open.empty() || PP.getSourceManager().isWrittenInMainFile(Hash))
          ? PP.getFileManager().getCanonicalName(*File)
          : "";
}

void GraphBuilder::FileSkipped(const FileEntryRef &, const Token &,
                               SrcMgr::CharacteristicKind) {
  if (const auto It = Latest.find(std::exchange(Named, "")); It != Latest.end())
    addEdge(It->second);
}

void GraphBuilder::FileChanged(SourceLocation, FileChangeReason Reason,
                               SrcMgr::CharacteristicKind, FileID) {
  if (Reason == EnterFile && !Named.empty()) {
    const uint32_t Header = Latest[Named] = Graph.Headers.size();
    addEdge(Header);
    Graph.Headers.push_back({std::exchange(Named, "").str(),
                             static_cast<uint32_t>(Graph.Roots.size() - 1)});
    Open.push_back({Header});
  } else if (Reason == ExitFile && !Open.empty()) {
    closeHeader();
  }
}

void GraphBuilder::closeHeader() {
  llvm::DenseSet<const IdentifierInfo *> Words, Calls;
  for (const Mention &Each : Open.back().Words) {
    Words.insert(Each.Name);
    if (Each.IsCall)
      Calls.insert(Each.Name);
  }
  auto NameOf = [](const IdentifierInfo *Each) { return Each->getName(); };
  HeaderGraph::Header &Own = Graph.Headers[Open.back().Number];
  Own.Words = NameSet(llvm::map_range(Words, NameOf));
  Own.Calls = NameSet(llvm::map_range(Calls, NameOf));
  Open.pop_back();
  if (!Open.empty())
    return;
  LeavesPacking |= !Packed.isDefault();
  // Many a macro is removed and restored, or is defined again as it was.
  for (const auto &[Name, Was] : Touched) {
    const uint64_t Hash = llvm::xxh3_64bits(Name->getName());
    const MacroInfo *Now = PP.getMacroInfo(Name);
    const bool IsChanged = !areAlike(Now, Was.Before, PP);
    if (IsChanged)
      Changes.erase(Hash);
    if (IsChanged || (Now != Was.Before && Changes.count(Hash)))
      Changes.emplace(Hash, Was.LastBy);
  }
  Touched.clear();
}

void GraphBuilder::PragmaDirective(SourceLocation At, PragmaIntroducerKind) {
  Packed.read(pragmaAt(PP.getSourceManager().getCharacterData(At)));
}

void GraphBuilder::noteTouch(const Token &Name, const MacroInfo *Before) {
  if (!Open.empty())
    Touched.try_emplace(Name.getIdentifierInfo(), Touch{Before, 0})
        .first->second.LastBy = Open.back().Number;
}

void GraphBuilder::MacroDefined(const Token &Name, const MacroDirective *New) {
  // The words of a macro count only where it is expanded.
  while (!Open.empty() && !Open.back().Words.empty() &&
         Open.back().Words.pop_back_val().At != Name.getLocation()) {
  }
  addWord(Name);
  noteTouch(Name, meaningBefore(*New));
}

void GraphBuilder::MacroUndefined(const Token &Name, const MacroDefinition &Old,
                                  const MacroDirective *) {
  noteTouch(Name, Old.getMacroInfo());
}

bool GraphBuilder::finish() {
  Graph.Changes.clear();
  for (const auto &[Name, By] : Changes)
    Graph.Changes.push_back({Name, By});
  return !LeavesPacking &&
         llvm::all_of_zip(Includes, Graph.Roots,
                          [&](const LibraryInclude &I, uint32_t Root) {
                            return I.Path == Graph.Headers[Root].Path;
                          });
}

} // namespace cusym
