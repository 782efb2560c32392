#include "driver/Scan.h"
#include "cusym/runtime/Libraries.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {
namespace {
enum Space { None, Kernel, Device, Constant, Shared };
} // namespace

/// What the attribute \p Word says.
static Space spaceOf(const IdentifierInfo &Word) {
  return llvm::StringSwitch<Space>(Word.getName().trim('_'))
      .Case("global", Kernel)
      .Case("device", Device)
      .Case("constant", Constant)
      .Case("shared", Shared)
      .Default(None);
}

namespace {

/// The names that may be those of device variables in system headers: each that
/// can end a declarator, after a memory space and before a function's name.
class LibraryVariables {
public:
  bool contains(const Token &Name) const {
    return Names.contains(Name.getIdentifierInfo());
  }

  void read(const Token &Tok, const SourceManager &SM) {
    const IdentifierInfo *Word =
        Tok.is(tok::identifier) ? Tok.getIdentifierInfo() : nullptr;
    if (Tok.is(tok::kw___attribute) && !InDeclaration)
      Depth = Angles = 0;
    if (Word && Depth == 2 && !InDeclaration && spaceOf(*Word) >= Device)
      InDeclaration = !isToolkitHeader(
          SM.getFilename(SM.getExpansionLoc(Tok.getLocation())));
    if (InDeclaration && Previous && Angles == 0 &&
        (Depth == 0
             ? Tok.isOneOf(tok::semi, tok::comma, tok::equal, tok::l_square,
                           tok::l_brace, tok::kw___attribute)
             : Depth == 1 && Tok.is(tok::r_paren)))
      Names.insert(Previous);
    if (Depth == 0) {
      Angles += Tok.is(tok::less) - Tok.is(tok::greater) -
                2 * Tok.is(tok::greatergreater);
      InDeclaration &= !Tok.isOneOf(tok::semi, tok::kw_operator) &&
                       !(Tok.is(tok::l_paren) && Previous && Angles == 0);
    }
    Depth += Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
             Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);

    Previous = Word;
  }

private:
  llvm::DenseSet<const IdentifierInfo *> Names;
  const IdentifierInfo *Previous = nullptr;
  /// The brackets that are open since the attribute.
  int Depth = 0, Angles = 0;
  bool InDeclaration = false;
};

class Scanner {
public:
  explicit Scanner(Preprocessor &PP) : PP(PP), SM(PP.getSourceManager()) {}

  bool run() {
    PP.EnterMainSourceFile();
    Tok.startToken();
    next();
    while (Tok.isNot(tok::eof) && !Suspect) {
      if (Tok.isNot(tok::kw___attribute))
        next();
      else if (const Space Found = attribute(); Found == Device)
        Suspect |= !declaresFunction();
      else
        // Shared memory inside a kernel is out of the host's sight.
        Suspect |= Found == Constant || (Found == Shared && !InDeviceBody);
    }
    return Suspect || !Open.empty();
  }

private:
  /// Moves to the next token of the user's code.
  void next() {
    for (PP.Lex(Tok);
         Tok.isNot(tok::eof) && SM.isInSystemHeader(Tok.getLocation());
         PP.Lex(Tok))
      Declared.read(Tok, SM);
    if (Tok.is(tok::identifier)) {
      Suspect |= takesSymbol(Tok.getIdentifierInfo()->getName()) ||
                 Declared.contains(Tok);
    } else if (Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      Open.push_back(Tok.getKind());
      if (Tok.is(tok::l_brace) && std::exchange(BodyFollows, false) &&
          !InDeviceBody)
        InDeviceBody = Open.size();
    } else if (Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) {
      InDeviceBody = InDeviceBody == Open.size() ? 0 : InDeviceBody;
      // Each closing token directly follows its opening one in the enumeration.
      Suspect |= Open.empty() || Open.pop_back_val() + 1 != Tok.getKind();
    } else if (Tok.is(tok::semi)) {
      BodyFollows = false;
    }
  }

  /// Moves past the brackets that Tok opens, showing \p Visit each token
  /// inside.
  template <class Fn> void skipGroup(Fn Visit) {
    const size_t Depth = Open.size();
    for (next(); Tok.isNot(tok::eof) && Open.size() >= Depth; next())
      Visit();
    next();
  }

  Space attribute() {
    Space Found = None;
    next();
    if (Tok.is(tok::l_paren))
      skipGroup([&] {
        if (Tok.is(tok::identifier))
          Found = std::max(Found, spaceOf(*Tok.getIdentifierInfo()));
        BodyFollows |= Found == Kernel;
      });
    return Found;
  }

  /// Whether the declaration that a __device__ stands in is surely a
  /// function's. "T x(1);" and "T (*f)(int);" look much like one, so doubt
  /// counts as no.
  bool declaresFunction() {
    for (int Angles = 0; Angles > 0 || Tok.isNot(tok::l_paren);) {
      if (Tok.is(tok::kw_operator))
        return BodyFollows = true;
      if (Tok.is(tok::kw___attribute)) {
        if (attribute() >= Constant)
          return false;
        continue;
      }
      if (Tok.isOneOf(tok::eof, tok::semi, tok::l_brace) ||
          (Angles == 0 && Tok.isOneOf(tok::equal, tok::l_square, tok::comma)))
        return false;
      Angles += Tok.is(tok::less) - Tok.is(tok::greater) -
                2 * Tok.is(tok::greatergreater);
      next();
    }
    // Only a parameter has two names in a row, or a type that ends its list.
    bool HasParameters = false, IsEmpty = true;
    Token Previous = Tok;
    const size_t Depth = Open.size();
    skipGroup([&] {
      const bool AfterWord =
          Previous.getIdentifierInfo() && Open.size() == Depth &&
          !Previous.isOneOf(tok::kw_sizeof, tok::kw_template);
      HasParameters |= AfterWord && Tok.is(tok::identifier);
      HasParameters |= IsEmpty && Tok.isOneOf(tok::kw_void, tok::kw_const);
      IsEmpty = false;
      Previous = Tok;
    });
    while (Tok.isOneOf(tok::kw_const, tok::kw_noexcept, tok::kw_mutable))
      next();
    if (Tok.isOneOf(tok::l_brace, tok::colon, tok::arrow)) {
      InDeviceBody =
          InDeviceBody || Tok.isNot(tok::l_brace) ? InDeviceBody : Open.size();
      return true;
    }
    return Tok.is(tok::semi) && (IsEmpty || HasParameters);
  }

  Preprocessor &PP;
  const SourceManager &SM;
  Token Tok;
  LibraryVariables Declared;
  SmallVector<tok::TokenKind, 32> Open;
  /// How many brackets are open in the body of the current device function.
  size_t InDeviceBody = 0;
  bool BodyFollows = false, Suspect = false;
};

} // namespace

bool mayHoldFinding(Preprocessor &PP) { return Scanner(PP).run(); }

} // namespace cusym
