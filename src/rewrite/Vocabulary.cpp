#include "rewrite/Vocabulary.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

/// The name that \p Macro only stands for, or only passes its arguments to.
static const IdentifierInfo *renamedBy(const MacroInfo &Macro) {
  const ArrayRef<Token> Tokens = Macro.tokens();
  if (Macro.isObjectLike() ? Tokens.size() != 1
                           : Tokens.size() != 4 || !Macro.isVariadic() ||
                                 Macro.getNumParams() != 1)
    return nullptr;
  return Tokens[0].getIdentifierInfo();
}

Vocabulary::Vocabulary(const CodeIndex &Index, const Source &Src) : Src(Src) {
  const SourceManager &SM = Src.manager();
  Preprocessor &PP = Src.preprocessor();
  for (const Call &C : Index.runtimeCalls()) {
    if (C.performs(Operation::ConfigureLaunch) || C.performs(Operation::Query))
      continue;
    const SourceLocation Name = C.At->Children[0]->core().expr()->getExprLoc(),
                         Loc = SM.getFileLoc(Name);
    const StringRef Written = Src.spelling(Loc).value_or("");
    const MacroInfo *Macro =
        Written.empty()
            ? nullptr
            : PP.getMacroDefinitionAtLoc(PP.getIdentifierInfo(Written), Loc)
                  .getMacroInfo();
    if (runtimeFunction(Written))
      Direct.insert(SM.getFileID(Loc));
    // A layer may also paste its names together, as in GPU(Memcpy).
    else if (Macro &&
             (renamedBy(*Macro) || (Macro->getNumTokens() == 3 &&
                                    Macro->tokens()[1].is(tok::hashhash))))
      Renamed.insert(Loc);
  }
  if (Renamed.empty())
    return;
  for (const auto &Entry : PP.macros())
    if (const MacroInfo *Macro = PP.getMacroInfo(Entry.first);
        Macro && !SM.isInSystemHeader(Macro->getDefinitionLoc()))
      if (const IdentifierInfo *Target = renamedBy(*Macro))
        Aliases[Target->getName()].push_back(Entry.first);
  for (auto &Entry : Aliases)
    llvm::sort(Entry.second,
               [](auto *A, auto *B) { return A->getName() < B->getName(); });
}

StringRef Vocabulary::nameFor(StringRef Name, SourceLocation Loc) const {
  if (Renamed.empty() || Direct.contains(Src.manager().getFileID(Loc)))
    return Name;
  for (const IdentifierInfo *Alias : Aliases.lookup(Name))
    if (Src.preprocessor().getMacroDefinitionAtLoc(Alias, Loc))
      return Alias->getName();
  return "";
}

} // namespace cusym
