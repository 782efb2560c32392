#include "project/Outline.h"
#include "cusym/runtime/RuntimeApi.h"
#include "support/Files.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cusym {

bool VariableSpotter::spots(const Token &Tok) {
  const StringRef Word =
      Tok.is(tok::raw_identifier) ? Tok.getRawIdentifier() : "";
  const bool Ends = AfterDevice && Tok.isOneOf(tok::semi, tok::equal);
  AfterDevice =
      Word == "__device__" || (AfterDevice && !Ends && Word != "operator" &&
                               !Tok.isOneOf(tok::l_paren, tok::hash));
  return Ends || Word == "__constant__";
}

void eachRawToken(StringRef Text,
                  llvm::function_ref<void(const Token &, Lexer &)> Visit) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = Language.CUDA = true;
  Lexer Raw(SourceLocation(), Language, Text.begin(), Text.begin(), Text.end());
  Token Tok;
  for (Raw.LexFromRawLexer(Tok); Tok.isNot(tok::eof); Raw.LexFromRawLexer(Tok))
    Visit(Tok, Raw);
}

Outline outlineOf(const std::string &Text) {
  Outline Result;
  VariableSpotter Variables;
  StringRef Previous;
  std::vector<StringRef> Probed;
  bool AfterHash = false;
  // How many #ifs are open, and whether the outermost is an include guard.
  int Depth = 0;
  size_t Tokens = 0;
  bool HasGuard = false;
  eachRawToken(Text, [&](Token Tok, Lexer &Raw) {
    const StringRef Word =
        Tok.is(tok::raw_identifier) ? Tok.getRawIdentifier() : "";
    const bool IsProbe = Previous == "__has_include" && Tok.is(tok::l_paren);
    if (IsProbe || (AfterHash && Word == "include")) {
      Raw.LexIncludeFilename(Tok);
      const StringRef Name =
          Tok.is(tok::header_name)
              ? StringRef(Tok.getLiteralData(), Tok.getLength())
              : "\"\"";
      if (IsProbe)
        Probed.push_back(Name);
      Result.Includes.push_back(
          {Name.drop_front().drop_back().str(), Name.front() == '<',
           llvm::is_contained(Probed, Name), IsProbe || Depth > int{HasGuard}});
      Result.NamesCuda |= Name.drop_front().starts_with("cuda");
    } else if (AfterHash &&
               llvm::is_contained({"include_next", "import", "embed"}, Word)) {
      Result.Includes.emplace_back();
    }
    // A guard is an #ifndef before all code, after at most "#pragma once".
    HasGuard |= ++Tokens <= 5 && AfterHash && Word == "ifndef";
    if (AfterHash)
      Depth += Word.starts_with("if") - (Word == "endif");
    Result.HasKernelText |=
        Tok.is(tok::string_literal) &&
        StringRef(Tok.getLiteralData(), Tok.getLength()).contains("__global__");
    Result.CallsItselfSystemHeader |=
        Word == "system_header" && (Previous == "GCC" || Previous == "clang");
    AfterHash = Tok.is(tok::hash) && Tok.isAtStartOfLine();
    Result.HasCudaSyntax |= Tok.is(tok::lesslessless) || Word == "__global__" ||
                            Word == "__device__" || Word == "__constant__";
    Result.HasDeviceVariable |= Variables.spots(Tok);
    Result.CallsSymbolApi |=
        Tok.isOneOf(tok::l_paren, tok::less) && takesSymbol(Previous);
    if (const RuntimeFunction *Api = runtimeFunction(Word)) {
      Result.UsesDeviceMemory |=
          Api->Does >= Operation::Copy && Api->Does <= Operation::FreePinned;
      Result.NamesCuda |= Word.starts_with("cu");
    }
    Result.HasReferences |=
        Word == "textureReference" || Word == "surfaceReference" ||
        (Tok.is(tok::less) && (Previous == "texture" || Previous == "surface"));
    Previous = Word;
  });
  return Result;
}

const Outline &Outlines::of(StringRef Path) {
  const auto [Entry, IsNew] = Known.try_emplace(Path);
  if (IsNew)
    Entry->second = outlineOf(textOf(Path));
  return Entry->second;
}

} // namespace cusym
