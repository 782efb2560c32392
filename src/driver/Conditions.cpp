#include "driver/Conditions.h"
#include "cusym/ast/Spelling.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cusym {
namespace {

using Words = ArrayRef<std::string>;

class Solver {
public:
  explicit Solver(Preprocessor &PP) : PP(PP) {}

  std::optional<Pins> make(Words Text, bool Wanted) const {
    for (const StringRef Operator : {"||", "&&"})
      if (const size_t At = find(Text, {Operator}); At < Text.size())
        return join(make(Text.take_front(At), Wanted),
                    make(Text.drop_front(At + 1), Wanted),
                    Wanted == (Operator == "&&"));
    if (const size_t At = find(Text, {"==", "!=", "<", ">", "<=", ">="});
        At < Text.size())
      return compare(bare(Text.take_front(At)), Text[At],
                     bare(Text.drop_front(At + 1)), Wanted);
    if (bare(Text).size() != Text.size())
      return make(bare(Text), Wanted);
    if (Text.size() > 1 && Text[0] == "!")
      return make(Text.drop_front(), !Wanted);
    if (Text.size() > 1 && Text[0] == "defined")
      return define(Text[Text.size() / 2], Wanted);
    return compare(Text, "!=", {"0"}, Wanted);
  }

  std::optional<Pins> define(const std::string &Name, bool Wanted) const {
    if (isFixed(Name))
      return PP.isMacroDefined(Name) == Wanted ? std::optional(Pins())
                                               : std::nullopt;
    if (!Wanted)
      return Pins{{Name, std::nullopt}};
    return PP.isMacroDefined(Name) ? Pins() : Pins{{Name, "1"}};
  }

private:
  /// The position of the first of \p Operators outside brackets.
  static size_t find(Words Text, ArrayRef<StringRef> Operators) {
    size_t At = 0;
    for (int Depth = 0; At < Text.size(); ++At) {
      Depth += (Text[At] == "(") - (Text[At] == ")");
      if (Depth == 0 && llvm::is_contained(Operators, Text[At]))
        break;
    }
    return At;
  }

  /// \p Text without brackets around all of it.
  static Words bare(Words Text) {
    return Text.size() > 2 && Text[0] == "(" &&
                   find(Text, {")"}) + 1 == Text.size()
               ? bare(Text.drop_front().drop_back())
               : Text;
  }

  static std::optional<Pins> join(std::optional<Pins> A, std::optional<Pins> B,
                                  bool NeedsBoth) {
    if (!NeedsBoth)
      return A && !(A->empty() && B) ? A : B;
    if (A && B)
      A->insert(B->begin(), B->end());
    return B ? A : B;
  }

  /// Whether the compiler, the system or a library decides the macro \p Name.
  bool isFixed(StringRef Name) const {
    static const llvm::Regex OfPlatform(
        "^(_*WIN(32|64|DOWS)|_MSC|_M_|__(CUDA|NV|HIP|APPLE|MACH|CYGWIN|MINGW|"
        "ANDROID|INTEL|PGI|OPENCL|SYCL|DEVICE_EMULATION|cpp|has_|aarch|arm|"
        "powerpc|i386|FreeBSD)|CUDA(RT)?_VERSION)");
    const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Name));
    const SourceManager &SM = PP.getSourceManager();
    return OfPlatform.match(Name) ||
           (Macro && (Macro->isBuiltinMacro() ||
                      SM.isInSystemHeader(Macro->getDefinitionLoc())));
  }

  std::optional<int64_t> valueOf(StringRef Word, unsigned Depth = 0) const {
    if (int64_t Value = 0; !Word.rtrim("uUlL").getAsInteger(0, Value))
      return Value;
    if (Word == "true" || Word == "false")
      return Word == "true";
    if (!isValidAsciiIdentifier(Word) || Depth > 8)
      return std::nullopt;
    const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Word));
    if (!Macro)
      return 0;
    std::vector<std::string> Body;
    for (const Token &Tok : Macro->tokens())
      Body.push_back(PP.getSpelling(Tok));
    return bare(Body).size() == 1 ? valueOf(bare(Body)[0], Depth + 1)
                                  : std::nullopt;
  }

  bool isFree(StringRef Word) const {
    return isValidAsciiIdentifier(Word) && Word != "true" && Word != "false" &&
           !isFixed(Word);
  }

  std::optional<Pins> compare(Words Left, StringRef Operator, Words Right,
                              bool Wanted) const {
    auto IsFixedName = [&](StringRef Word) {
      return isValidAsciiIdentifier(Word) && isFixed(Word);
    };
    const bool IsSimple = Left.size() == 1 && Right.size() == 1;
    const std::optional<int64_t> A = IsSimple ? valueOf(Left[0]) : std::nullopt,
                                 B = IsSimple ? valueOf(Right[0])
                                              : std::nullopt;
    auto Fits = [&](int64_t X, int64_t Y) {
      return Wanted == (X == Y ? Operator.contains('=') && Operator != "!="
                               : Operator == "!=" ||
                                     Operator.contains(X < Y ? '<' : '>'));
    };
    if (A && B && Fits(*A, *B))
      return Pins();
    for (const int64_t Step : {0, 1, -1}) {
      if (B && isFree(Left[0]) && Fits(*B + Step, *B))
        return Pins{{Left[0], std::to_string(*B + Step)}};
      if (A && !isFree(Left[0]) && isFree(Right[0]) && Fits(*A, *A + Step))
        return Pins{{Right[0], std::to_string(*A + Step)}};
    }
    return (A && B) || llvm::any_of(Left, IsFixedName) ||
                   llvm::any_of(Right, IsFixedName)
               ? std::nullopt
               : std::optional(Pins());
  }

  Preprocessor &PP;
};

} // namespace

std::optional<Pins> pinsToMake(Preprocessor &PP, SourceLocation Hash,
                               bool Wanted) {
  std::vector<std::string> Line;
  lexFrom(PP, Hash, [&](const Token &Tok) {
    if (Tok.getLocation() != Hash && Tok.isAtStartOfLine())
      return false;
    if (Tok.isNot(tok::comment))
      Line.push_back(PP.getSpelling(Tok));
    return Line.size() < 1000;
  });
  if (Line.size() < 3 || Line[1] == "else")
    return Pins();
  const StringRef Directive = Line[1];
  return Directive.ends_with("def")
             ? Solver(PP).define(Line[2], Wanted != Directive.ends_with("ndef"))
             : Solver(PP).make(ArrayRef(Line).drop_front(2), Wanted);
}

} // namespace cusym
