#include "driver/Scan.h"
#include "cusym/runtime/Libraries.h"
#include "clang/Basic/CharInfo.h"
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

static bool isArithmetic(tok::TokenKind Kind) {
  using namespace tok;
  return llvm::is_contained({kw_bool, kw_char, kw_short, kw_int, kw_long,
                             kw_signed, kw_unsigned, kw_float, kw_double},
                            Kind);
}

/// Whether an item of the list \p Tokens begins as only a parameter can: with a
/// keyword for a type that is no cast, or with two names.
static bool hasParameter(ArrayRef<tok::TokenKind> Tokens) {
  using namespace tok;
  auto IsOneOf = [&](size_t I, std::initializer_list<TokenKind> Kinds) {
    return I < Tokens.size() && llvm::is_contained(Kinds, Tokens[I]);
  };
  for (size_t I = 0; I < Tokens.size(); ++I) {
    // Past a bracket, a comma may belong to something else.
    if (IsOneOf(I, {less, l_paren, l_square, l_brace}))
      return false;
    if (I > 0 && Tokens[I - 1] != comma)
      continue;
    if ((isArithmetic(Tokens[I]) ||
         IsOneOf(I, {kw_const, kw_volatile, kw_struct, kw_enum, kw_auto,
                     kw_void})) &&
        !IsOneOf(I + 1, {l_paren, l_brace}))
      return true;
    size_t Last = I;
    while (IsOneOf(Last, {identifier}) && IsOneOf(Last + 1, {coloncolon}))
      Last += 2;
    if (IsOneOf(Last, {identifier}) &&
        IsOneOf(Last + 1, {identifier, kw_const}))
      return true;
  }
  return false;
}

/// Whether \p Tokens could be what "T (*p){}" or "T (ns::x){}" has in its
/// parentheses, and so declare a variable.
static bool mayBeDeclarator(ArrayRef<tok::TokenKind> Tokens) {
  if (!llvm::is_contained({tok::identifier, tok::coloncolon}, Tokens.front()))
    return true;
  // After the name of a parameter's type comes a sign, or the parameter's own.
  int Angles = 0;
  for (const auto &[Kind, Next] : llvm::zip(Tokens, Tokens.drop_front())) {
    Angles += (Kind == tok::less) - (Kind == tok::greater) -
              2 * (Kind == tok::greatergreater);
    if (Kind == tok::l_paren || Kind == tok::l_square)
      return true;
    if (Angles == 0 && Kind != tok::coloncolon && Kind != tok::star &&
        llvm::is_contained(
            {tok::identifier, tok::star, tok::amp, tok::ampamp, tok::comma},
            Next))
      return false;
  }
  return true;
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
    InAttribute = Tok.is(tok::kw___attribute) ||
                  (InAttribute && (Depth > 0 || Tok.is(tok::l_paren)));
    if (Word && InAttribute && Depth == 2 && !InDeclaration &&
        spaceOf(*Word) >= Device)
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
  bool InAttribute = false, InDeclaration = false;
};

/// Keeps a flag up to date, which is far quicker than to ask about each token.
class LibraryTracker : public PPCallbacks {
public:
  void FileChanged(SourceLocation, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    IsInLibrary = SrcMgr::isSystem(Kind);
  }

  bool IsInLibrary = false;
};

class Scanner {
public:
  Scanner(Preprocessor &PP, const LibraryTracker &Where)
      : PP(PP), SM(PP.getSourceManager()), Where(Where) {}

  ScanResult run() {
    PP.EnterMainSourceFile();
    Tok.startToken();
    next();
    while (Tok.isNot(tok::eof) && !Suspect) {
      if (Tok.isNot(tok::kw___attribute))
        next();
      else if (const Space Found = attribute();
               Found == Device || Found == Constant)
        Suspect |= !declaresTableOrFunction(Found);
      else
        // Shared memory inside a kernel is out of the host's sight.
        Suspect |= Found == Shared && !InDeviceBody;
    }
    ScanResult Result{
        Suspect || !Open.empty() || !MayEnd, HasCuda, MayHideVariable, {}};
    for (const IdentifierInfo *Name : Tables)
      Result.Tables.insert(Name->getName());
    return Result;
  }

private:
  /// Moves to the next token of the user's code.
  void next() {
    const IdentifierInfo *Before =
        Tok.is(tok::identifier) ? Tok.getIdentifierInfo() : nullptr;
    for (PP.Lex(Tok); Tok.isNot(tok::eof) && Where.IsInLibrary; PP.Lex(Tok))
      Declared.read(Tok, SM);
    checkForm();
    if (SaysHost && Tok.is(tok::l_paren))
      HostFunctions.insert(Before);
    if (Tok.is(tok::identifier)) {
      Suspect |= takesSymbol(Tok.getIdentifierInfo()->getName()) ||
                 Declared.contains(Tok) ||
                 (Tables.contains(Tok.getIdentifierInfo()) && !IsDeviceOnly);
    } else if (Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      Open.push_back(Tok.getKind());
      if (Tok.is(tok::l_brace) && std::exchange(BodyFollows, false))
        enterDeviceBody(/*MayRunOnHost=*/false);
    } else if (Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) {
      InDeviceBody = InDeviceBody == Open.size() ? 0 : InDeviceBody;
      IsDeviceOnly &= InDeviceBody > 0;
      // Each closing token directly follows its opening one in the enumeration.
      Suspect |= Open.empty() || Open.pop_back_val() + 1 != Tok.getKind();
    } else if (Tok.is(tok::semi)) {
      BodyFollows = SaysHost = false;
    }
  }

  void enterDeviceBody(bool MayRunOnHost) {
    SaysHost = false;
    if (InDeviceBody)
      return;
    InDeviceBody = Open.size();
    IsDeviceOnly = !MayRunOnHost;
  }

  /// Notices what no C++ has, but prose, data and other languages do.
  void checkForm() {
    if (Tok.isAnnotation() || Tok.is(tok::eof))
      return;
    NamesInARow = Tok.is(tok::identifier) ? NamesInARow + 1 : 0;
    // As in "DEVICE float x;", but not in "UINT x;".
    MayHideVariable |=
        SinceCapitals == 2 &&
        !Tok.isOneOf(tok::l_paren, tok::r_paren, tok::semi, tok::comma,
                     tok::equal, tok::l_square, tok::l_brace);
    const IdentifierInfo *Word = Tok.getIdentifierInfo();
    if (Word && SinceCapitals == 1)
      SinceCapitals = 2;
    else
      SinceCapitals = Word && llvm::none_of(Word->getName(), isLowercase);
    const bool CanBegin =
        Tok.isOneOf(tok::coloncolon, tok::l_square, tok::semi) || Word;
    Suspect |=
        Tok.is(tok::unknown) || NamesInARow > 2 || (MustBegin && !CanBegin);
    MustBegin = Tok.is(tok::semi) && Open.empty();
    MayEnd = Tok.isOneOf(tok::semi, tok::r_brace);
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
        if (Tok.isNot(tok::identifier))
          return;
        Found = std::max(Found, spaceOf(*Tok.getIdentifierInfo()));
        SaysHost |= Tok.getIdentifierInfo()->getName().trim('_') == "host";
        IsDeviceOnly &= !SaysHost;
        BodyFollows |= Found == Kernel;
      });
    HasCuda |= Found != None;
    return Found;
  }

  /// Whether the declaration that \p In stands in goes on like
  /// "const float weights[2] = {1, 2};", or is that of a device function.
  bool declaresTableOrFunction(Space In) {
    bool HasType = false;
    for (; isArithmetic(Tok.getKind()) ||
           Tok.isOneOf(tok::kw_const, tok::kw_static);
         next())
      HasType |= isArithmetic(Tok.getKind());
    const IdentifierInfo *Name =
        HasType && Tok.is(tok::identifier) ? Tok.getIdentifierInfo() : nullptr;
    if (Name)
      next();
    if (!Name || !Tok.isOneOf(tok::l_square, tok::equal, tok::semi))
      return In == Device && declaresFunction(Name, HasType && !Name);
    Tables.insert(Name);
    while (Tok.is(tok::l_square))
      skipGroup([] {});
    // A variable with no value may be one that is never set, or not shared.
    if (Tok.isNot(tok::equal))
      return false;
    // The rest must hold no further declaration, not even in a lambda.
    const size_t Depth = Open.size();
    while (!Tok.isOneOf(tok::semi, tok::eof, tok::kw___attribute) &&
           (Open.size() > Depth || Tok.isNot(tok::comma)))
      next();
    return Tok.is(tok::semi) && Open.size() == Depth;
  }

  /// Moves to the parenthesis that follows a function's name, if this can be a
  /// function. That after a keyword, as in "alignas(8)", is something else.
  bool reachParameters(bool &IsOperator, const IdentifierInfo *&Name,
                       bool AfterKeyword) {
    for (int Angles = 0; Angles > 0 || Tok.isNot(tok::l_paren);) {
      if (Tok.is(tok::kw___attribute)) {
        if (attribute() >= Constant)
          return false;
        continue;
      }
      if (Tok.is(tok::kw_decltype)) {
        next();
        skipGroup([] {});
        AfterKeyword = true;
        continue;
      }
      if (Tok.isOneOf(tok::eof, tok::semi, tok::l_brace))
        return false;
      if (!IsOperator && Angles == 0 &&
          Tok.isOneOf(tok::equal, tok::l_square, tok::comma))
        return false;
      IsOperator |= Angles == 0 && Tok.is(tok::kw_operator);
      if (!IsOperator)
        Angles += Tok.is(tok::less) - Tok.is(tok::greater) -
                  2 * Tok.is(tok::greatergreater);
      if (Angles == 0 && Tok.is(tok::identifier))
        Name = Tok.getIdentifierInfo();
      AfterKeyword = Tok.isNot(tok::identifier) && Tok.getIdentifierInfo();
      next();
    }
    return IsOperator || !AfterKeyword;
  }

  /// Whether the declaration that a __device__ stands in is surely a
  /// function's. "T x(1);" and "T (*f)(int);" look much like one, so doubt
  /// counts as no.
  bool declaresFunction(const IdentifierInfo *Name, bool AfterKeyword) {
    bool IsOperator = false;
    if (!reachParameters(IsOperator, Name, AfterKeyword))
      return false;
    SmallVector<tok::TokenKind, 32> Inside;
    skipGroup([&] { Inside.push_back(Tok.getKind()); });
    // The first pair of "operator()" was its name.
    if (IsOperator && Inside.empty() && Tok.is(tok::l_paren))
      skipGroup([] {});
    while (Tok.isOneOf(tok::kw_const, tok::kw_volatile, tok::kw_noexcept,
                       tok::kw_mutable, tok::amp, tok::ampamp))
      next();
    if (Tok.isOneOf(tok::colon, tok::arrow))
      return true;
    const bool IsSure = IsOperator || Inside.empty() || hasParameter(Inside);
    if (Tok.is(tok::equal)) {
      next();
      return Tok.isOneOf(tok::kw_default, tok::kw_delete);
    }
    if (Tok.isNot(tok::l_brace))
      return IsSure && Tok.is(tok::semi);
    // nvcc merges the attributes of all of a function's declarations.
    enterDeviceBody(SaysHost || IsOperator || HostFunctions.contains(Name));
    return IsSure || !mayBeDeclarator(Inside);
  }

  Preprocessor &PP;
  const SourceManager &SM;
  const LibraryTracker &Where;
  Token Tok;
  LibraryVariables Declared;
  SmallVector<tok::TokenKind, 32> Open;
  /// How many brackets are open in the body of the current device function.
  size_t InDeviceBody = 0;
  /// Whether the host never runs that function, and whether the current
  /// declaration has __host__.
  bool IsDeviceOnly = false, SaysHost = false;
  llvm::DenseSet<const IdentifierInfo *> Tables, HostFunctions;
  unsigned NamesInARow = 0;
  /// 1 after a word in capitals, and 2 after a word that follows one.
  unsigned SinceCapitals = 0;
  bool MayHideVariable = false;
  /// Whether a declaration must begin with the next token, and whether the file
  /// may end before it.
  bool MustBegin = true, MayEnd = true;
  bool BodyFollows = false, HasCuda = false, Suspect = false;
};

} // namespace

ScanResult scan(Preprocessor &PP) {
  auto Owned = std::make_unique<LibraryTracker>();
  const LibraryTracker &Where = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  return Scanner(PP, Where).run();
}

} // namespace cusym
