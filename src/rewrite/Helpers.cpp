#include "rewrite/Helpers.h"
#include "rewrite/Place.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cusym {

static std::string helperName(Helper H, StringRef Stem) {
  constexpr llvm::StringLiteral Verbs[] = {"read", "write", "addressOf"};
  return (Verbs[H.Does] + Stem +
          (H.Takes == Helper::Remote ? "Device" : "Symbol"))
      .str();
}

/// "grid-setup" gives "GridSetup".
static std::string asWord(StringRef Text) {
  std::string Word;
  for (const auto &[I, C] : llvm::enumerate(Text))
    if (llvm::isAlnum(C))
      Word += I == 0 || !llvm::isAlnum(Text[I - 1]) ? llvm::toUpper(C) : C;
  return Word;
}

/// Whether a helper with \p Stem at \p Loc would take a name of the program's
/// own, or that of a helper further down.
static bool isTaken(StringRef Stem, SourceLocation Loc, const Survey &S) {
  const ASTContext &Ctx = S.Ctx;
  for (const Helper::Verb Does : {Helper::Read, Helper::Write, Helper::LookUp})
    for (const Helper::Form Takes : {Helper::Whole, Helper::Remote}) {
      const std::string Name = helperName({Does, Takes}, Stem);
      IdentifierInfoLookup *Preamble = Ctx.Idents.getExternalIdentifierLookup();
      if ((Ctx.Idents.find(Name) != Ctx.Idents.end() ||
           (Preamble && Preamble->get(Name))) &&
          (!S.Src.before(Loc).contains("// " + Name + "() ") ||
           S.Src.after(Loc).contains("// " + Name + "() ")))
        return true;
    }
  return false;
}

/// The start of the lines that belong to the declaration at \p Begin, such as
/// its comment.
static SourceLocation topOf(SourceLocation Begin, const Source &Src) {
  StringRef Above = Src.before(Begin);
  const size_t Size = Above.size();
  for (bool IsOwnLine = true; !Above.empty(); IsOwnLine = false) {
    const size_t Start =
        Above.drop_back(IsOwnLine ? 0 : 1).find_last_of('\n') + 1;
    StringRef Line = Above.substr(Start).trim();
    if (Line.ends_with("*/") && !Line.contains("/*")) {
      Above = Above.take_front(Above.rfind("/*"));
      Above = Above.rtrim(" \t");
      continue;
    }
    const StringRef Code = Line.split("//").first.split("/*").first;
    const bool IsDirective = Line.starts_with("#") ||
                             Above.take_front(Start).rtrim().ends_with("\\");
    // The first line may start with a byte order mark.
    if ((Line.empty() && !IsOwnLine) || (Start == 0 && !llvm::isASCII(Line)) ||
        Code.find_first_of(";{}") != StringRef::npos || IsDirective)
      break;
    Above = Above.take_front(Start);
  }
  return Begin.getLocWithOffset(-static_cast<int>(Size - Above.size()));
}

Helpers::Home Helpers::findHome(const Node &At, SourceLocation Loc) const {
  const Survey &S = E.survey();
  const SourceManager &SM = S.Src.manager();
  const FileID File = SM.getFileID(Loc);
  Home New;
  for (const Decl *D : S.Ctx.getTranslationUnitDecl()->noload_decls()) {
    const SourceRange Range =
        SM.getExpansionRange(D->getSourceRange()).getAsRange();
    if (Range.isValid() && !(Loc < Range.getBegin()) &&
        !(Range.getEnd() < Loc) && SM.getFileID(Range.getBegin()) == File &&
        (New.Loc.isInvalid() || Range.getBegin() < New.Loc))
      New.Loc = Range.getBegin();
  }
  if (New.Loc.isInvalid())
    return New;
  New.Loc = topOf(New.Loc, S.Src);
  const Conditional *Around = S.Known.conditionals().around(New.Loc);
  New.End = Around ? Around->Range.getEnd() : SM.getLocForEndOfFile(File);
  New.FirstUse = &At;
  New.Owner = E.edits().owner();
  // A file may include several headers that each get helpers.
  New.Stem =
      asWord(Stem) + (File == SM.getMainFileID()
                          ? ""
                          : asWord(llvm::sys::path::stem(SM.getFilename(Loc))));
  const std::string Wanted = New.Stem;
  for (int Try = 1; isTaken(New.Stem, New.Loc, S); ++Try)
    New.Stem = Wanted + "Cuda" + (Try > 1 ? std::to_string(Try) : "");
  // A header without a guard may be included twice.
  const OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
  if (File != SM.getMainFileID() &&
      !(Entry &&
        S.Src.preprocessor().getHeaderSearchInfo().isFileMultipleIncludeGuarded(
            *Entry)))
    New.End = {};
  return New;
}

std::optional<std::string> Helpers::call(Helper H, const Node &Object) {
  const Survey &S = E.survey();
  const SourceLocation Loc =
      S.Src.manager().getExpansionLoc(Object.S->getBeginLoc());
  const auto [Entry, IsNew] = Homes.try_emplace(S.Src.manager().getFileID(Loc));
  Home &In = Entry->second;
  if (IsNew)
    In = findHome(Object, Loc);
  if (!(In.Loc < Loc && Loc < In.End))
    return std::nullopt;
  In.TakesVolatile |= Object.any([](const Node &N) {
    return N.is<Expr>() && N.type().isVolatileQualified();
  });
  In.Wanted.insert(H);
  // The project may have no name of its own for what the helper calls.
  body(H, In);
  E.edits().join(In.Owner);
  return helperName(H, In.Stem);
}

std::string Helpers::signature(Helper H, const Home &In) const {
  const Survey &S = E.survey();
  const std::string Linkage =
      S.Src.manager().isInMainFile(In.Loc) ? "static " : "";
  const bool Looks = H.Does == Helper::LookUp;
  const std::string Qualifiers =
      std::string(H.Does == Helper::Read ? "const " : "") +
      (In.TakesVolatile && !Looks ? "volatile " : "");
  std::string Parameters =
      H.Takes == Helper::Part
          ? Qualifiers + "S &symbol, " + Qualifiers + "T &part"
          : Qualifiers + (H.Takes == Helper::Whole ? "T &symbol" : "T &object");
  // The value has no say in T, so that it is converted as by an assignment.
  if (H.Does == Helper::Write)
    Parameters += S.Ctx.getLangOpts().CPlusPlus14
                      ? ", std::decay_t<T> value"
                      : ", typename std::decay<T>::type value";
  return Linkage + (Looks ? "T *" : "T ") + helperName(H, In.Stem) + "(" +
         Parameters + ")";
}

std::vector<std::string> Helpers::body(Helper H, const Home &In) const {
  // The cast is for a pointer that is __restrict__.
  const StringRef Value = "(void *)&value";
  Place P;
  // By value, a `const void *` would be taken for the address of a symbol.
  P.Symbol = "(const void *)&symbol";
  Lines Out;
  if (H.Takes == Helper::Remote) {
    P.Pointer = "(void *)&object";
  } else if (H.Takes == Helper::Part) {
    P.Offset = "offset";
    Out.emplace_back(
        "const size_t offset = (const char *)&part - (const char *)&symbol;");
  }

  if (H.Does != Helper::Write)
    Out.emplace_back(H.Does == Helper::Read ? "T value{};"
                                            : "void *address = nullptr;");
  const std::string Text =
      H.Does == Helper::Read ? P.download(Value, "sizeof(value)")
      : H.Does == Helper::Write
          ? P.upload(Value, "sizeof(value)")
          : callText(Operation::LookUpAddress, {"&address", P.Symbol});
  Out.push_back(E.survey().Checks.statement(E.inOwnWords(Text, *In.FirstUse),
                                            nullptr, In.Loc, E.names()));
  Out.emplace_back(H.Does == Helper::LookUp
                       ? "return static_cast<T *>(address);"
                       : "return value;");
  return Out;
}

static std::string purpose(Helper H) {
  const std::string What = H.Takes == Helper::Whole ? "a device variable"
                           : H.Takes == Helper::Part
                               ? "a part of a device variable"
                               : "an object in device memory";
  switch (H.Does) {
  case Helper::Read:
    return "copies " + What + " to the host.";
  case Helper::Write:
    return "sets " + What + ".";
  case Helper::LookUp:
    break;
  }
  return "gives the device's address of a variable.";
}

/// \p Code, with other names for those of its own that the program has made
/// macros.
static std::string avoidingMacros(StringRef Code, const Source &Src) {
  return mapWords(Code, [&](StringRef Word) {
    const bool IsOwn = llvm::is_contained(
        {"T", "S", "symbol", "part", "object", "value", "offset", "address"},
        Word);
    return Word.str() + (IsOwn && Src.preprocessor()
                                      .getIdentifierInfo(Word)
                                      ->hadMacroDefinition()
                             ? "_"
                             : "");
  });
}

static std::string withoutBlanks(StringRef Text) {
  std::string Dense = Text.str();
  llvm::erase_if(Dense, llvm::isSpace);
  return Dense;
}

void Helpers::define() {
  const Source &Src = E.survey().Src;
  for (const auto &[File, In] : Homes) {
    if (In.Wanted.empty())
      continue;
    E.edits().workFor(In.Owner);
    const std::string Newline = Src.newline(In.Loc).str();
    const std::string Step = Src.indentStep(
        Src.manager().getExpansionLoc(In.FirstUse->S->getBeginLoc()));
    std::string Text;
    for (const Helper H : In.Wanted) {
      // An earlier fix may have added it, and a formatter laid it out.
      const std::string Head = avoidingMacros(signature(H, In), Src);
      if (StringRef(withoutBlanks(Src.before(In.Loc)))
              .contains(withoutBlanks(Head)))
        continue;
      Text +=
          "// " + helperName(H, In.Stem) + "() " + purpose(H) + Newline +
          avoidingMacros(H.Takes == Helper::Part ? "template <class S, class T>"
                                                 : "template <class T>",
                         Src) +
          Newline + Head + " {" + Newline;
      for (const std::string &Line : body(H, In))
        Text += Step + avoidingMacros(Line, Src) + Newline;
      Text += "}" + Newline + Newline;
    }
    if (Text.empty())
      continue;
    const StringRef Above = Src.before(In.Loc);
    const bool HasGap =
        Above.empty() || Above.drop_front(Above.rtrim().size()).count('\n') > 1;
    E.edits().prepend(In.Loc, (HasGap ? "" : Newline) + Text);
  }
}

} // namespace cusym
