#include "rewrite/Guard.h"
#include "cusym/ast/Spelling.h"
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
    // The runtime renames its functions by macros, which touch no argument.
    Uses = Tok.is(tok::raw_identifier) &&
           !runtimeFunction(Tok.getRawIdentifier()) &&
           PP.getIdentifierInfo(Tok.getRawIdentifier())->hadMacroDefinition() &&
           mentions(PP, Tok.getLocation(), Matches);
    return !Uses;
  });
  return Uses;
}

/// Whether the host may get to \p Ref, although no call in sight leads there.
static bool mayRunUnseen(const Node &Ref, const Survey &S) {
  const Body &B = *Ref.In;
  const Execution &Runs = S.Known.execution();
  if (B.Declared != Side::Both || !B.function() || Runs.runsOnHost(Ref) ||
      !Runs.general(B).reaches(Ref))
    return false;
  // A flag may lead there, or to a call of the function.
  if (llvm::any_of(Runs.onHost(B),
                   [&](const Invocation *Run) { return Run->reaches(Ref); }) ||
      (B.OnHost && Runs.onHost(B).empty() &&
       llvm::any_of(B.Incoming, [](const CallEdge &E) {
         return E.At->In->OnHost && E.At->In->Declared == Side::Both;
       })))
    return true;
  const FunctionDecl &Function = *B.function();
  if (llvm::any_of(B.Incoming, [](const CallEdge &E) {
        return !E.isCall() && E.At->In->OnHost && E.At->is<DeclRefExpr>();
      }))
    return true;
  return B.OnHost ? Function.isExternallyVisible() && !Function.isInlined() &&
                        !B.isInstantiation()
                  : B.Live && !B.OnDevice;
}

/// Whether the system header that declares \p Var, and whose code is not read,
/// names it again.
static bool isUsedByLibrary(const VarDecl &Var, const Survey &S) {
  const SourceManager &SM = S.Src.manager();
  if (!SM.isInSystemHeader(Var.getLocation()))
    return false;
  unsigned Written = 0;
  lexFrom(S.Src.preprocessor(),
          SM.getLocForStartOfFile(
              SM.getFileID(SM.getExpansionLoc(Var.getLocation()))),
          [&](const Token &Tok) {
            Written += Tok.is(tok::raw_identifier) &&
                       Tok.getRawIdentifier() == Var.getName();
            return Written < 2;
          });
  return Written != 1;
}

StringRef hiddenUse(const VarDecl &Var, const Survey &S) {
  if (S.Known.isShadowUsedAsBuffer(Var))
    return "the program copies between the variable and its shadow itself";
  if (isUsedByLibrary(Var, S))
    return "the system header that declares the variable names it too, and may "
           "keep using the shadow; copy the value as that library expects";
  for (const Use *U : S.Known.usesOf(Var))
    if (U->Ends.has(Sink::Unknown) || U->Ends.has(Sink::Untracked))
      return "the variable's address also goes to code that cannot be seen, "
             "which would keep using the shadow; convert that use first";
  for (const Node *Ref : S.Index.references(&Var))
    if (mayRunUnseen(*Ref, S))
      return "a __host__ __device__ function that other code may call on the "
             "host uses the variable too; give it a host version first";
  return "";
}

bool mayLackRuntime(const Use &U, const Survey &S) {
  const VarDecl &Var = *U.Var;
  const SourceManager &SM = S.Src.manager();
  Preprocessor &PP = S.Src.preprocessor();
  Conditionals &Ifs = S.Known.conditionals();
  auto IsDefinedByChoice = [&](StringRef Name, long Times) {
    return Ifs.any([&](const Conditional &C) {
      return llvm::count(C.Defines, Name) >= Times;
    });
  };
  auto HasOtherDefinition = [&](const Attr *Space) {
    const StringRef Name =
        S.Src.spelling(SM.getExpansionLoc(Space->getLocation())).value_or("");
    // The toolkit has the first definition of its own keywords.
    return isa<CUDADeviceAttr, CUDAConstantAttr>(Space) &&
           IsDefinedByChoice(Name,
                             Name == keywordOf(S.Known.spaceOf(Var)) ? 1 : 2);
  };
  // The choice may also be made around the keyword, or the whole declaration.
  auto IsChosen = [&](const Attr *Space) {
    const Conditional *Choice =
        Ifs.around(SM.getExpansionLoc(Space->getLocation()));
    if (!isa<CUDADeviceAttr, CUDAConstantAttr>(Space) || !Choice)
      return false;
    std::vector<SourceLocation> Bounds = Choice->Branches;
    Bounds.push_back(Choice->Range.getEnd());
    return Choice != Ifs.around(SM.getExpansionLoc(Var.getLocation())) ||
           llvm::any_of(
               llvm::zip(Bounds, llvm::drop_begin(Bounds)),
               [&](const auto &Ends) {
                 const SourceRange Branch(std::get<0>(Ends), std::get<1>(Ends));
                 return mentions(PP, Branch,
                                 [&](StringRef Word) {
                                   return Word == Var.getName();
                                 }) &&
                        !mentions(PP, Branch, [](StringRef Word) {
                          return Word == "__device__" || Word == "__constant__";
                        });
               });
  };
  if (llvm::none_of(Var.attrs(), HasOtherDefinition) &&
      llvm::none_of(Var.attrs(), IsChosen))
    return false;
  const SourceLocation Loc = SM.getExpansionLoc(U.Ref->S->getBeginLoc());
  // An #if round the use alone, or a call to the runtime under the same ones,
  // shows that it is CUDA code.
  const Conditional *Own = Ifs.around(Loc);
  if (Own && Own->Defines.empty() &&
      Own != Ifs.around(SM.getExpansionLoc(Var.getLocation())))
    return false;
  return llvm::none_of(S.Index.runtimeCalls(), [&](const Call &C) {
    const SourceLocation Begin = C.At->S->getBeginLoc(),
                         Written = SM.getFileLoc(Begin);
    return (Written == SM.getSpellingLoc(Begin) || S.Words.isAlias(Written)) &&
           SM.isWrittenInSameFile(Written, Loc) && Ifs.around(Written) == Own &&
           !IsDefinedByChoice(C.api()->Name, 1);
  });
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
  for (const Node *N = &Ref; N; N = N->Above)
    if (N->is<SubstNonTypeTemplateParmExpr>())
      return "the variable is a template argument, and the template serves "
             "others too; make a symbol copy in the template";
  if (isQuoted(Ref, S))
    return "a macro turns its argument into text, which would change; copy the "
           "variable to a host one and pass that";
  return "";
}

StringRef sharingObstacle(const Node &Ref, const Node &Other) {
  // The fix of a __host__ __device__ template keeps the device's version.
  const bool IsDeviceVersion =
      !Other.In->OnHost && Ref.In->Declared == Side::Both &&
      Other.In->Owner->getLocation() == Ref.In->Owner->getLocation();
  if (IsDeviceVersion ||
      Other.variable()->getLocation() != Ref.variable()->getLocation())
    return "";
  return "the same text is also used where it is correct, by a macro, a "
         "template or a default argument; separate the two uses";
}

llvm::StringSet<>
namesInOtherConfigurations(const Survey &S,
                           llvm::function_ref<bool(SourceLocation)> IsParsed) {
  llvm::StringSet<> Names;
  llvm::DenseSet<SourceLocation> Seen;
  for (const Body &B : S.Index.bodies()) {
    ArrayRef<Conditional> Ahead =
        B.OnHost ? S.Known.conditionals().within(B.Owner->getSourceRange())
                 : ArrayRef<Conditional>();
    if (Ahead.empty() || !Seen.insert(Ahead[0].Range.getBegin()).second)
      continue;
    // The ends of the code that some other host build may take, and that none
    // does.
    SourceLocation Optional, Excluded;
    bool InSymbolCall = false;
    lexFrom(
        S.Src.preprocessor(), Ahead[0].Range.getBegin(), [&](const Token &Tok) {
          const SourceLocation Loc = Tok.getLocation();
          if (!Ahead.empty() && Ahead[0].Range.getBegin() == Loc) {
            SourceLocation &End =
                Ahead[0].IsComment || Ahead[0].TestsPass ? Excluded : Optional;
            End = std::max(End, Ahead[0].Range.getEnd());
            Ahead = Ahead.drop_front();
          }
          const StringRef Word =
              Tok.is(tok::raw_identifier) ? Tok.getRawIdentifier() : "";
          InSymbolCall =
              takesSymbol(Word) || (InSymbolCall && Tok.isNot(tok::semi));
          if (!Word.empty() && Excluded < Loc && Loc < Optional &&
              !InSymbolCall && !IsParsed(Loc))
            Names.insert(Word);
          return !Ahead.empty() || Loc < Optional;
        });
  }
  return Names;
}

bool isInParallelRegion(const Node &N, const Survey &S) {
  for (const Node *Up = &N; Up; Up = Up->Above ? Up->Above : Up->In->Creator) {
    if (Up->Parent && Up->Parent->is<Expr, DeclStmt, ReturnStmt>())
      continue;
    const SourceLocation Begin =
        S.Src.manager().getExpansionLoc(Up->S->getBeginLoc());
    const StringRef Pragmas =
        Begin.isValid() ? S.Src.text({aboveAnyPragma(Begin, S.Src), Begin})
                        : "";
    if (Pragmas.contains("omp ") || Pragmas.contains("acc "))
      return true;
  }
  return false;
}

StringRef callObstacle(const Node &N, const Survey &S) {
  if (!S.Ctx.getLangOpts().CPlusPlus11)
    return "fixes are written in C++11; build with -std=c++11 or later";
  const FunctionDecl *Function = N.In->function();
  if (Function && !N.In->Creator && Function->isConstexprSpecified())
    return "a constexpr function cannot call the runtime; pass it a host copy "
           "of the variable";
  if (isInParallelRegion(N, S))
    return "several threads run this code, and their copies would race; copy "
           "the variable before and after the parallel region";
  return S.Forbidden.at(N);
}

} // namespace cusym
