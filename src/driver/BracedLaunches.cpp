#include "driver/BracedLaunches.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

std::function<void(const Token &)> bracedDimensionNamer(Preprocessor &PP) {
  // Depth is 0 outside a launch's brackets, and 1 directly inside them.
  return [&PP, Depth = 0, StartsArgument = false](const Token &Tok) mutable {
    const bool IsList = StartsArgument && Tok.is(tok::l_brace);
    if (Tok.is(tok::lesslessless))
      Depth = 1;
    else if (Tok.is(tok::semi) ||
             (Depth == 1 && Tok.is(tok::greatergreatergreater)))
      Depth = 0;
    else if (Depth > 0)
      Depth += Tok.isOneOf(tok::l_paren, tok::l_brace, tok::l_square) -
               Tok.isOneOf(tok::r_paren, tok::r_brace, tok::r_square);
    StartsArgument = Depth == 1 && Tok.isOneOf(tok::lesslessless, tok::comma);
    if (!IsList)
      return;
    // The watcher is shown the very token that the parser is about to get.
    PP.EnterToken(Tok, /*IsReinject=*/true);
    auto &Name = const_cast<Token &>(Tok);
    Name.setKind(tok::identifier);
    Name.setIdentifierInfo(PP.getIdentifierInfo("dim3"));
  };
}

} // namespace cusym
