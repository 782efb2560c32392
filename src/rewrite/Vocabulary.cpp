#include "rewrite/Vocabulary.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Regex.h"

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

/// Whether \p Macro, called \p Name, stands for another function in another
/// build.
static bool isOfLayer(const MacroInfo &Macro, StringRef Name,
                      Conditionals &Ifs) {
  const ArrayRef<Token> Tokens = Macro.tokens();
  // A layer may also paste its names together, as in GPU(Memcpy).
  if (renamedBy(Macro) || (Tokens.size() == 3 && Tokens[1].is(tok::hashhash)))
    return true;
  const Conditional *Choice = Ifs.around(Macro.getDefinitionLoc());
  return Choice && llvm::count(Choice->Defines, Name) > 1 && !Tokens.empty() &&
         Tokens[0].is(tok::identifier) &&
         runtimeFunction(Tokens[0].getIdentifierInfo()->getName());
}

/// Whether \p C chooses between CUDA and HIP, as "#ifdef USE_HIP" does.
static bool testsForHip(const Conditional &C) {
  return llvm::any_of(C.Tests, [&](StringRef Name) {
    // An include guard defines what it tests.
    return !llvm::is_contained(C.Defines, Name) && namesHip(Name);
  });
}

Vocabulary::Vocabulary(const Facts &Known, const Source &Src)
    : Src(Src), Ifs(Known.conditionals()), IsHip(usesHip(Src.preprocessor())) {
  const SourceManager &SM = Src.manager();
  Preprocessor &PP = Src.preprocessor();
  IsForBoth = IsHip ? Ifs.any([&](const Conditional &C) {
    return C.Branches.size() > 1 && C.Range.getEnd() != C.Range.getBegin() &&
           Src.text({C.Range.getBegin(), C.Range.getEnd()}).contains("cuda");
  })
                    : Ifs.any(testsForHip) ||
                          SM.getBufferData(SM.getMainFileID())
                              .contains("hip/hip_");
  SymbolMacro = IsHip ? HipSymbol : "";
  const llvm::Regex Alias(
      "define[ \t]+([A-Za-z0-9_]+)(\\([^)]*\\))?[ \t]+HIP_SYMBOL");
  if (IsForBoth)
    Ifs.any([&](const Conditional &C) {
      SmallVector<StringRef, 3> Parts;
      if (!Alias.match(Src.text({C.Range.getBegin(), C.Range.getEnd()}),
                       &Parts) ||
          !PP.isMacroDefined(Parts[1]))
        return false;
      SymbolMacro = Parts[1];
      return true;
    });
  auto Note = [&](const Node &N) {
    const auto *Ref = N.as<DeclRefExpr>();
    const auto *Function =
        Ref ? dyn_cast<FunctionDecl>(Ref->getDecl()) : nullptr;
    if (!Function || !isStatus(Function->getReturnType()) ||
        !isLibrary(*Function))
      return;
    const SourceLocation Loc = SM.getFileLoc(Ref->getLocation());
    const StringRef Written = Src.spelling(Loc).value_or("");
    // Old code is often ported by giving a removed name to its successor.
    if (Written == withoutSuffixes(Function->getName()) ||
        (runtimeFunction(Written) &&
         Written.starts_with("hip") ==
             Function->getName().starts_with("hip")) ||
        (!Written.empty() &&
         llvm::any_of(Known.context().getTranslationUnitDecl()->lookup(
                          PP.getIdentifierInfo(Written)),
                      [](const NamedDecl *D) { return isLibrary(*D); }))) {
      if (const Conditional *Own = IsForBoth ? Ifs.around(Loc) : nullptr;
          !Own || !testsForHip(*Own))
        Direct[SM.getFileID(Loc)].insert(Written);
    } else if (const MacroInfo *Macro =
                   Written.empty() ? nullptr
                                   : PP.getMacroDefinitionAtLoc(
                                           PP.getIdentifierInfo(Written), Loc)
                                         .getMacroInfo();
               Macro && !SM.isInSystemHeader(Macro->getDefinitionLoc()) &&
               isOfLayer(*Macro, Written, Ifs)) {
      Renamed.insert(Loc);
    }
  };
  for (const Body &B : Known.index().bodies())
    if (B.OnHost)
      B.each(Note);
}

/// Listing the macros loads all that are precompiled, so it waits until a fix
/// needs a name.
const Vocabulary::AliasMap &Vocabulary::aliases() const {
  if (Aliases)
    return *Aliases;
  AliasMap &All = Aliases.emplace();
  const Preprocessor &PP = Src.preprocessor();
  for (const auto &Entry : PP.macros())
    if (const MacroInfo *Macro = PP.getMacroInfo(Entry.first);
        Macro && !Src.manager().isInSystemHeader(Macro->getDefinitionLoc()))
      if (const IdentifierInfo *Target = renamedBy(*Macro))
        All[Target->getName()].push_back(Entry.first);
  for (auto &Entry : All)
    llvm::sort(Entry.second,
               [](auto *A, auto *B) { return A->getName() < B->getName(); });
  return All;
}

std::string Vocabulary::nameFor(StringRef Word, SourceLocation Loc) const {
  std::string Name = IsHip ? inHip(Word) : Word.str();
  const auto Spelt = Direct.find(Src.manager().getFileID(Loc));
  if (IsForBoth && !(IsHip && Spelt != Direct.end())) {
    // The other build has the name if it gives it a meaning, needs it already,
    // or leaves this code out.
    const Conditional *Own = Ifs.around(Loc);
    if ((Spelt != Direct.end() && Spelt->second.contains(Name)) ||
        (Own && testsForHip(*Own)) || Ifs.any([&](const Conditional &C) {
          return llvm::is_contained(C.Defines, Name);
        }))
      return Name;
  } else if (Renamed.empty() || Spelt != Direct.end()) {
    return Name;
  }
  for (const IdentifierInfo *Alias : aliases().lookup(Name))
    if (Src.preprocessor().getMacroDefinitionAtLoc(Alias, Loc))
      return Alias->getName().str();
  return "";
}

bool Vocabulary::isRedefined(StringRef Name, SourceLocation Loc) const {
  Preprocessor &PP = Src.preprocessor();
  const MacroInfo *Macro =
      PP.getMacroDefinitionAtLoc(PP.getIdentifierInfo(Name), Loc)
          .getMacroInfo();
  return Macro && !Src.manager().isInSystemHeader(Macro->getDefinitionLoc());
}

} // namespace cusym
