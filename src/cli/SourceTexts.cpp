#include "cli/SourceTexts.h"
#include "support/Files.h"
#include "clang/Lex/Token.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cusym {

const SourceTexts::Text &SourceTexts::of(StringRef File) {
  const auto [Entry, IsNew] = Known.try_emplace(File);
  Text &Own = Entry->second;
  if (!IsNew)
    return Own;
  const std::string Content =
      expectedToOptional(readText(File, 64 * Mebibyte)).value_or("");
  // Since the last statement or brace: the words that came before a '('.
  SmallVector<StringRef, 4> Head;
  StringRef Last;
  int Depth = 0, Angles = 0;
  bool InDirective = false;
  VariableSpotter Variables;
  eachRawToken(Content, [&](const clang::Token &Tok, clang::Lexer &) {
    Own.HasVariable |= Variables.spots(Tok);
    if (Tok.is(tok::raw_identifier)) {
      ++Own.Words[Tok.getRawIdentifier()];
      if (Last == "operator" && Tok.getRawIdentifier() == "new")
        ++Own.Words["operator new"];
      if (Last != "operator" && Angles == 0)
        Last = Tok.getRawIdentifier();
    }
    // An unbalanced '<' in a directive must not hide the next line.
    if (Tok.isAtStartOfLine() && std::exchange(InDirective, Tok.is(tok::hash)))
      Depth = Angles = 0;
    if (Tok.is(tok::l_paren) && Depth == 0)
      Head.push_back(std::exchange(Last, ""));
    if (Depth == 0 && Last != "operator")
      Angles = std::max(0, Angles + Tok.is(tok::less) - Tok.is(tok::greater) -
                               2 * Tok.is(tok::greatergreater));
    Depth = std::max(0, Depth + Tok.is(tok::l_paren) - Tok.is(tok::r_paren));
    if (!Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
      return;
    if (Tok.is(tok::l_brace) && Depth == 0)
      for (const StringRef Word : Head)
        if (!is_contained({"", "if", "for", "while", "switch", "catch"}, Word))
          Own.Functions.insert(Word);
    Head.clear();
    Last = "";
    Depth = Angles = 0;
  });
  for (const StringRef Word : Own.Words.keys())
    if (const RuntimeFunction *Api = runtimeFunction(Word))
      Own.Operations.insert(Api->Does);
  return Own;
}

bool SourceTexts::mayPerform(const Job &J, ArrayRef<Operation> What) {
  return any_of(J.Reads.Files, [&](StringRef File) {
    return any_of(
        What, [&](Operation Each) { return of(File).Operations.count(Each); });
  });
}

bool SourceTexts::mayHaveVariable(const Job &J) {
  return any_of(J.Reads.Files,
                [&](StringRef File) { return of(File).HasVariable; });
}

} // namespace cusym
