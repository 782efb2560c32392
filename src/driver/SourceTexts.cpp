#include "driver/SourceTexts.h"
#include "support/Files.h"
#include "clang/Lex/Token.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cusym {

namespace {

/// Tells from the tokens alone where no name of a namespace can be declared:
/// among a class's members, and where an expression or a statement has it.
class DeclarationSpotter {
public:
  bool spots(const clang::Token &Tok) {
    const StringRef Word =
        Tok.is(tok::raw_identifier) ? Tok.getRawIdentifier() : "";
    // The branches of an #if may each open a brace, and then one stays open.
    if (Tok.isAtStartOfLine() && Tok.is(tok::hash)) {
      MayBeMacro = true;
      InClass.assign(InClass.size(), false);
    }
    const bool Spots =
        !Word.empty() && !IsUse && (!InClass.back() || IsFriend || MayBeMacro);
    IsUse = Tok.isOneOf(tok::semi, tok::l_brace, tok::period, tok::arrow,
                        tok::coloncolon, tok::equal) ||
            Word == "return";
    IsFriend |= Word == "friend";
    IsClassHead |= is_contained({"class", "struct", "union"}, Word);
    if (Tok.is(tok::l_brace))
      InClass.push_back(IsClassHead && !HasParameters && !MayBeMacro);
    else if (Tok.is(tok::r_brace) && InClass.size() > 1)
      InClass.pop_back();
    HasParameters |= Tok.is(tok::l_paren);
    if (Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
      IsFriend = IsClassHead = HasParameters = MayBeMacro = false;
    return Spots;
  }

private:
  SmallVector<bool> InClass{false};
  bool IsUse = false;
  /// Of the statement so far.
  bool IsFriend = false, IsClassHead = false, HasParameters = false,
       MayBeMacro = false;
};

} // namespace

const SourceTexts::Text &SourceTexts::of(StringRef File) {
  const auto [Entry, IsNew] = Known.try_emplace(File);
  Text &Own = Entry->second;
  if (!IsNew)
    return Own;
  const std::string Content = textOf(File);
  // Since the last statement or brace: the words that came before a '('.
  SmallVector<StringRef, 4> Head;
  StringRef Last;
  int Depth = 0, Angles = 0;
  bool InDirective = false;
  DeclarationSpotter Declarations;
  eachRawToken(Content, [&](const clang::Token &Tok, clang::Lexer &) {
    if (Declarations.spots(Tok))
      Own.Declarable.insert(Tok.getRawIdentifier());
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
  for (const StringRef Word : Own.Words.keys()) {
    Files[Word].push_back(Entry->first());
    if (const RuntimeFunction *Api = runtimeFunction(Word))
      Own.Operations.insert(Api->Does);
  }
  return Own;
}

bool SourceTexts::mayDeclare(const Job &J, StringRef Word) {
  return any_of(J.Reads.Files, [&](StringRef File) {
    return of(File).Declarable.contains(Word);
  });
}

bool SourceTexts::mayPerform(const Job &J, ArrayRef<Operation> What) {
  return any_of(J.Reads.Files, [&](StringRef File) {
    return any_of(
        What, [&](Operation Each) { return of(File).Operations.count(Each); });
  });
}

} // namespace cusym
