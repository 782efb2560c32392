#include "rewrite/Guard.h"
#include "analysis/DeadCode.h"
#include "cusym/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

/// Whether a macro whose argument holds \p N uses a word that \p Matches.
static bool macroUses(const Node &N, const Survey &S,
                      llvm::function_ref<bool(StringRef)> Matches) {
  const SourceManager &SM = S.Src.manager();
  const SourceLocation Loc = N.S->getBeginLoc();
  const SourceLocation Written = SM.getFileLoc(Loc);
  Preprocessor &PP = S.Src.preprocessor();
  bool Uses = false;
  lexFrom(PP, SM.getExpansionLoc(Loc), [&](const Token &Tok) {
    if (!(Tok.getLocation() < Written))
      return false;
    Uses = Tok.is(tok::raw_identifier) &&
           PP.getIdentifierInfo(Tok.getRawIdentifier())->hadMacroDefinition() &&
           mentions(PP, Tok.getLocation(), Matches);
    return !Uses;
  });
  return Uses;
}

bool mayRunUnseen(const Node &Ref, const Survey &S) {
  const Body &B = *Ref.In;
  if (B.Declared != Side::Both || !B.function() ||
      (B.OnHost && !isSwitchedOff(Ref, S.Index)))
    return false;
  const FunctionDecl &Function = *B.function();
  const bool IsPointedTo =
      llvm::any_of(S.Index.references(&Function), [](const Node *N) {
        const Node *Value =
            N->Parent && N->Parent->is<CastExpr>() ? N->Parent : N;
        return N->In->OnHost && N->is<DeclRefExpr>() &&
               !(Value->parentAs<CallExpr>() &&
                 Value == Value->Parent->Children[0]);
      });
  if (B.OnHost)
    return IsPointedTo || (Function.isExternallyVisible() &&
                           !Function.isInlined() && !B.isInstantiation());
  return IsPointedTo || (B.Live && !B.OnDevice);
}

StringRef deviceObstacle(const Use &U, const Survey &S) {
  if (!(S.Code.everResetsDevice() || S.Code.everSwitchesDevice()) ||
      U.Ends.has(Fate::Write))
    return "";
  StringRef Why;
  bool HasChosen = false, IsSetOnFirst = false;
  for (const Node *Root : U.Ref->In->Roots)
    Root->each([&](const Node &N) {
      if (N.Last >= U.Ref->First)
        return;
      const std::optional<Call> C = Call::at(N);
      if (S.Code.resetsDevice(N) && !N.isConditional()) {
        Why = "cudaDeviceReset has discarded the device's value; copy it "
              "before the reset";
      } else if (S.Code.switchesDevice(N)) {
        HasChosen = true;
        if (IsSetOnFirst && !(C && C->name() == "cudaSetDevice" && C->arg(0) &&
                              constantValue(*C->arg(0), S.Index) == 0))
          Why = "the variable is set before a device is chosen, and each "
                "device has its own; set it after cudaSetDevice";
      } else if (N.variable() == U.Ref->variable()) {
        IsSetOnFirst = !HasChosen;
        Why = "";
      } else if (C && C->Callee && !isLibrary(*C->Callee) &&
                 S.Code.reachesDevice(N) && !(IsSetOnFirst && HasChosen)) {
        // A kernel may have given the variable a new value.
        Why = "";
      }
    });
  return Why;
}

/// Whether \p Loc is in a pack expansion below \p Pattern.
static bool isInPack(const Stmt *Pattern, SourceLocation Loc,
                     const SourceManager &SM) {
  if (!Pattern || Pattern->getBeginLoc().isInvalid() ||
      Pattern->getEndLoc().isInvalid())
    return false;
  const CharSourceRange Range = SM.getExpansionRange(Pattern->getSourceRange());
  return SM.isPointWithin(Loc, Range.getBegin(), Range.getEnd()) &&
         (isa<PackExpansionExpr, CXXFoldExpr>(Pattern) ||
          llvm::any_of(Pattern->children(), [&](const Stmt *Child) {
            return isInPack(Child, Loc, SM);
          }));
}

static bool isInPack(const Node &Ref, const SourceManager &SM) {
  const FunctionDecl *Function = Ref.In->outermost().function();
  if (!Function || !Ref.In->isInstantiation())
    return false;
  if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern())
    Function = Pattern;
  const SourceLocation Loc = SM.getExpansionLoc(Ref.S->getBeginLoc());
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
  return isInPack(Function->getBody(), Loc, SM) ||
         (Constructor && llvm::any_of(Constructor->inits(),
                                      [&](const CXXCtorInitializer *Init) {
                                        return isInPack(Init->getInit(), Loc,
                                                        SM);
                                      }));
}

bool isMeasuredByMacro(const Node &N, const Survey &S) {
  return macroUses(N, S, [](StringRef Word) {
    return llvm::is_contained({"sizeof", "decltype", "typeof", "__typeof__",
                               "__typeof", "noexcept", "typeid", "alignof"},
                              Word);
  });
}

/// Whether a macro around \p Ref always prints or keeps its argument's text.
static bool isQuoted(const Node &Ref, const Survey &S) {
  const Node *Statement =
      Ref.S->getBeginLoc().isMacroID() ? anchorAround(Ref, S.Src) : nullptr;
  const SourceManager &SM = S.Src.manager();
  return Statement && Statement->any([&](const Node &N) {
    const auto *Text = N.as<StringLiteral>();
    if (!Text || N.isConditional(Statement) ||
        !Text->getBytes().contains(Ref.variable()->getName()))
      return false;
    // Text that goes to the project's own function is for an error message.
    const Node *Up = &N;
    while (Up && !Up->is<CallExpr>())
      Up = Up->Parent;
    const std::optional<Call> C = Up ? Call::at(*Up) : std::nullopt;
    if (C && C->Callee && !isLibrary(*C->Callee) && C->arg(0) &&
        C->arg(0)->type()->isEnumeralType())
      return false;
    return llvm::any_of(
        llvm::make_range(Text->tokloc_begin(), Text->tokloc_end()),
        [&](SourceLocation Loc) {
          return SM.isWrittenInScratchSpace(SM.getSpellingLoc(Loc));
        });
  });
}

StringRef textObstacle(const Node &Ref, const Survey &S) {
  if (macroUses(Ref, S, [](StringRef Word) { return Word == "##"; }))
    return "a macro pastes its argument into other names; write this use of it "
           "out";
  if (isInPack(Ref, S.Src.manager()))
    return "the access is part of a pack expansion; move it into a function, "
           "and call that";
  if (isQuoted(Ref, S))
    return "a macro turns its argument into text, which would change; copy the "
           "variable to a host one and pass that";
  return "";
}

StringRef sharingObstacle(const Misuse &M, ArrayRef<const Node *> SameText) {
  const Body &Own = *M.At->In;
  for (const Node *Other : SameText) {
    if (Other == M.At ||
        Other->variable()->getLocation() != M.At->variable()->getLocation() ||
        llvm::any_of(M.Twins, [&](const Misuse &T) { return T.At == Other; }))
      continue;
    // The fix of a __host__ __device__ template keeps the device's version.
    if (Other->In->OnHost || Own.Declared != Side::Both ||
        Other->In->Owner->getLocation() != Own.Owner->getLocation())
      return "the same text is also used where it is correct, by a macro, a "
             "template or a default argument; separate the two uses";
  }
  return "";
}

llvm::StringSet<>
namesInOtherConfigurations(const Survey &S,
                           llvm::function_ref<bool(SourceLocation)> IsParsed) {
  llvm::StringSet<> Names;
  llvm::DenseSet<SourceLocation> Seen;
  for (const Body &B : S.Index.bodies()) {
    const std::optional<Span> Text =
        B.OnHost ? S.Src.span(B.Owner->getSourceRange()) : std::nullopt;
    if (!Text || !S.Src.text(*Text).contains('#') ||
        !Seen.insert(Text->Begin).second)
      continue;
    // For each open conditional, whether some host build could take it.
    SmallVector<bool, 4> Open;
    StringRef Line;
    lexFrom(S.Src.preprocessor(), Text->Begin, [&](const Token &Tok) {
      if (Tok.isAtStartOfLine())
        Line = S.Src.after(Tok.getLocation()).split('\n').first.rtrim();
      const StringRef Directive =
          Tok.is(tok::hash) ? Line.drop_front().ltrim() : "";
      if (Directive.starts_with("if"))
        Open.push_back(Directive != "if 0" &&
                       !Directive.contains("__CUDA_ARCH__"));
      else if (Directive.starts_with("endif") && !Open.empty())
        Open.pop_back();
      if (Tok.is(tok::raw_identifier) && !Open.empty() &&
          !llvm::is_contained(Open, false) && !Line.contains("Symbol") &&
          !IsParsed(Tok.getLocation()))
        Names.insert(Tok.getRawIdentifier());
      return Tok.getLocation() < Text->End;
    });
  }
  return Names;
}

StringRef callObstacle(const Node &N, const Survey &S) {
  if (!S.Ctx.getLangOpts().CPlusPlus11)
    return "fixes are written in C++11; build with -std=c++11 or later";
  const FunctionDecl *Function = N.In->function();
  if (Function && !N.In->Creator && Function->isConstexprSpecified())
    return "a constexpr function cannot call the runtime; pass it a host copy "
           "of the variable";
  for (const Node *Up = &N; Up;
       Up = Up->Parent ? Up->Parent : Up->In->Creator) {
    if (Up->Parent && Up->Parent->is<Expr, DeclStmt>())
      continue;
    const SourceLocation Begin =
        S.Src.manager().getExpansionLoc(Up->S->getBeginLoc());
    const StringRef Pragmas =
        Begin.isValid() ? S.Src.text({aboveAnyPragma(Begin, S.Src), Begin})
                        : "";
    if (Pragmas.contains("omp ") || Pragmas.contains("acc "))
      return "several threads run this code, and their copies would race; copy "
             "the variable before and after the parallel region";
  }
  return S.Forbidden.at(N);
}

StringRef lambdaObstacle(const Node &Expression, const Survey &S) {
  if (isMeasuredByMacro(Expression, S))
    return "the fix needs a lambda, and a macro also takes the type of this "
           "argument; copy the variable before the statement";
  for (const Node *N = &Expression; N; N = N->Parent)
    if (N->parentAs<LambdaExpr>())
      return "the fix needs a lambda, which nvcc does not accept in a capture; "
             "copy the variable before the statement";
  const bool CannotMove = Expression.any([](const Node &N) {
    const auto *Ref = N.as<DeclRefExpr>();
    return N.is<LambdaExpr, StmtExpr, CoroutineSuspendExpr, PredefinedExpr,
                VAArgExpr>() ||
           (Ref && isa<BindingDecl>(Ref->getDecl())) ||
           // A lambda cannot capture a member of an anonymous union.
           (N.variable() && !N.variable()->getIdentifier());
  });
  return CannotMove ? "the fix needs a lambda, and part of the expression "
                      "cannot move into one; split the statement"
                    : "";
}

} // namespace cusym
