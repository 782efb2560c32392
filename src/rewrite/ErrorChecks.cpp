#include "rewrite/ErrorChecks.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cusym {

static bool isNameChar(char C) { return isAsciiIdentifierContinue(C); }

std::optional<std::pair<const Node *, StringRef>>
wrapperAround(const Node &CallSite, const Source &Src) {
  const std::optional<Span> Inner = Src.span(CallSite);
  if (!Inner)
    return std::nullopt;
  const StringRef Before = Src.before(Inner->Begin);
  StringRef Head = Before.rtrim();
  if (!Head.consume_back("(") ||
      !Src.after(Inner->End).ltrim().starts_with(")"))
    return std::nullopt;
  Head = Head.rtrim();
  size_t Start = Head.size();
  while (Start > 0 && (isNameChar(Head[Start - 1]) || Head[Start - 1] == ':'))
    --Start;
  const StringRef Name = Head.substr(Start);
  const SourceLocation Begin =
      Inner->Begin.getLocWithOffset(-static_cast<int>(Before.size() - Start));
  const Node *Whole = nullptr;
  for (const Node *N = CallSite.Parent; N && !Name.empty(); N = N->Parent)
    if (Src.expansion(N->S->getBeginLoc()).Begin == Begin)
      Whole = N;
  const SourceLocation End = Inner->End.getLocWithOffset(
      static_cast<int>(Src.after(Inner->End).find(')') + 1));
  if (!Whole || Src.expansion(Whole->S->getEndLoc()).End != End ||
      !Src.statement(*Whole) || (Whole->is<Expr>() && !Whole->isDiscarded()))
    return std::nullopt;
  return std::pair(Whole, Name);
}

/// Whether \p Test is true, or false, only if a status is an error.
static bool meansFailure(const Node &Test, bool Truth, const Facts &Known) {
  const Node &N = Test.core();
  if (const Node *Operand = N.operandOf(UO_LNot))
    return meansFailure(*Operand, !Truth, Known);
  if (const auto *Hint = N.as<CallExpr>();
      Hint && Hint->getBuiltinCallee() == Builtin::BI__builtin_expect)
    return meansFailure(*N.Children[1], Truth, Known);
  const auto *Op = N.as<BinaryOperator>();
  if (Op && Op->isLogicalOp()) {
    const bool Left = meansFailure(*N.Children[0], Truth, Known),
               Right = meansFailure(*N.Children[1], Truth, Known);
    return (Op->getOpcode() == BO_LAnd) == Truth ? Left || Right
                                                 : Left && Right;
  }
  if (Op && Op->isEqualityOp())
    for (const int Side : {0, 1})
      if (const std::optional<int64_t> Value =
              Known.constant(*N.Children[Side]))
        return (*Value == 0) != ((Op->getOpcode() == BO_EQ) == Truth) &&
               meansFailure(*N.Children[1 - Side], true, Known);
  // A status may be kept in an integer.
  const VarDecl *Var = N.variable();
  return Truth && (isStatus(N.type()) ||
                   (Var && Var->hasLocalStorage() &&
                    N.type()->isIntegerType() && !N.type()->isBooleanType()));
}

namespace {

/// Tells a check of the status from other things that take one, such as a
/// logger, a counter, or a test that expects the call to fail.
struct Behaviour {
  const Facts &Known;
  bool Tests = false, ActsOnSuccess = false, Throws = false;

  /// Takes in what \p N does if the status is success. False if it then
  /// returns.
  bool add(const Node &N, const Node &Top, const Node *CallSite,
           int Depth = 0) {
    if (&N == CallSite || N.is<CXXDefaultArgExpr>())
      return true;
    const auto *If = N.as<IfStmt>();
    const auto *Op = N.as<BinaryOperator>();
    const Node *Test =
        If ? N.child(If->getCond())
        : N.is<ConditionalOperator>() || (Op && Op->isLogicalOp())
            ? N.Children[0]
            : nullptr;
    bool GoesOn = true;
    for (const Node *Part : N.Children) {
      const bool IfTrue = If   ? Part->S == If->getThen()
                          : Op ? Op->getOpcode() == BO_LAnd
                               : Part != N.Children.back();
      const bool IsChosen = Test && Part->isBranch();
      if (!GoesOn || (IsChosen && meansFailure(*Test, IfTrue, Known))) {
        Tests = true;
        Throws |= Part->any([&](const Node &Each) { return mayThrow(Each); });
      } else if (!add(*Part, Top, CallSite, Depth)) {
        // A return that success need not take proves nothing of the rest.
        GoesOn = IsChosen && !meansFailure(*Test, !IfTrue, Known);
      }
    }
    const std::optional<Call> C = Call::at(N);
    const Body *Callee = C ? Known.index().calleeOf(*C) : nullptr;
    if (Callee && Depth < 4)
      add(*Callee->Roots.back(), *Callee->Roots.back(), nullptr, Depth + 1);
    else if (C)
      ActsOnSuccess |=
          !C->Callee || !(C->performs(Operation::Query) ||
                          C->Callee->isImplicit() || C->Callee->isConstexpr() ||
                          (N.is<CXXConstructExpr>() &&
                           libraryOf(*C->Callee) == Library::Standard));
    if (N.is<Expr>() && N.expr()->isGLValue() && accessAt(N).stores()) {
      const VarDecl *Var = N.inner().variable();
      const Node *Declared = Var ? Known.index().declaration(Var) : nullptr;
      ActsOnSuccess |= !Declared || !Top.contains(*Declared) ||
                       !Var->hasLocalStorage() ||
                       Var->getType()->isReferenceType();
    }
    ActsOnSuccess |=
        N.is<CXXThrowExpr, GotoStmt>() || (CallSite && N.is<ReturnStmt>());
    return GoesOn && !N.is<ReturnStmt>();
  }

private:
  bool mayThrow(const Node &N) const {
    const std::optional<Call> C = Call::at(N);
    const Body *Callee = C ? Known.index().bodyOf(C->Callee) : nullptr;
    return N.is<CXXThrowExpr>() || (Callee && Callee->any([](const Node &Part) {
             return Part.is<CXXThrowExpr>();
           }));
  }
};

} // namespace

void ErrorChecks::inspect(Wrapper &W, const Node &Whole,
                          const Node &CallSite) const {
  llvm::DenseSet<const Decl *> Own;
  // A macro that ignores the status, or declares a name for good, will not do.
  W.Unusable |= CallSite.isDiscarded() ||
                Whole.inner().is<DeclStmt, ReturnStmt, CXXOperatorCallExpr>();
  // With NDEBUG, assert drops the call itself.
  for (const Node *N = CallSite.Parent; N && Whole.contains(*N); N = N->Parent)
    W.Unusable |= N->S->getBeginLoc().isMacroID() &&
                  Src.preprocessor().getImmediateMacroName(
                      N->S->getBeginLoc()) == "assert";
  Behaviour Does{Known};
  Does.add(Whole, Whole, &CallSite);
  W.Unusable |= !Does.Tests || Does.ActsOnSuccess;
  W.Throws |= Does.Throws;
  Whole.each([&](const Node &N) {
    if (const auto *Declarations = N.as<DeclStmt>())
      for (const Decl *D : Declarations->decls())
        if (const auto *Var = dyn_cast<VarDecl>(D)) {
          Own.insert(Var);
          W.Declares.insert(Var->getName());
        }
    W.Jumps |= N.is<ReturnStmt, GotoStmt>();
    W.HasGoto |= N.is<GotoStmt>();
    if (N.is<BreakStmt, ContinueStmt>()) {
      const Node *Target = &N;
      while (Target && !Target->is<DoStmt, WhileStmt, ForStmt, SwitchStmt>())
        Target = Target->Parent;
      W.Unusable |= !Target || !Whole.contains(*Target);
    }
    const SourceManager &SM = Src.manager();
    if (SM.getFileLoc(N.S->getBeginLoc()) ==
        SM.getSpellingLoc(N.S->getBeginLoc()))
      return;
    const VarDecl *Var = N.variable();
    const bool InArgument = SM.getFileLoc(N.S->getBeginLoc()) !=
                            SM.getExpansionLoc(N.S->getBeginLoc());
    W.NeedsLocals |=
        !InArgument &&
        (N.is<CXXThisExpr>() ||
         (Var && Var->isLocalVarDeclOrParm() && !Own.contains(Var)));
  });
  // A member function is of no use outside its class.
  W.NeedsLocals |= Whole.inner().is<CXXMemberCallExpr>();
}

ErrorChecks::ErrorChecks(const Facts &Known, const Source &Src,
                         StringRef Chosen)
    : Known(Known), Src(Src), Chosen(Chosen) {
  const SourceManager &SM = Src.manager();
  for (const Body &B : Known.index().bodies())
    if (B.OnHost)
      B.each([&](const Node &N) {
        const std::optional<Call> C = Call::at(N);
        const auto Around =
            C && C->Callee && isStatus(N.type()) && isLibrary(*C->Callee)
                ? wrapperAround(N, Src)
                : std::nullopt;
        if (!Around)
          return;
        auto It = llvm::find_if(Wrappers, [&](const Wrapper &W) {
          return W.Name == Around->second;
        });
        Wrapper &W = It == Wrappers.end() ? Wrappers.emplace_back() : *It;
        W.Name = Around->second;
        // A macro may name its argument again to report the error.
        if (!W.Uses.empty() && W.Uses.back() == Around->first)
          return;
        W.Uses.push_back(Around->first);
        ++W.UsesInFile[SM.getFileID(SM.getExpansionLoc(N.S->getBeginLoc()))];
        W.FirstIn.try_emplace(&B, Around->first);
        inspect(W, *Around->first, N);
      });
}

/// Whether the locals that the macro use \p Example names are in scope at \p
/// At.
static bool seesSameLocals(const Node &Example, const Node &At,
                           const Source &Src) {
  const SourceManager &SM = Src.manager();
  return !Example.any([&](const Node &N) {
    const VarDecl *Var = N.variable();
    const SourceLocation Loc = N.S->getBeginLoc();
    if (!Var || !Var->isLocalVarDecl() || Var->getLocation().isMacroID() ||
        SM.getFileLoc(Loc) != SM.getExpansionLoc(Loc))
      return false;
    for (const Node *Up = &At; Up->Parent; Up = Up->Parent)
      for (const Node *Sibling : Up->Parent->Children)
        if (const auto *Declarations = Sibling->as<DeclStmt>();
            Declarations && Sibling->Last < Up->First &&
            llvm::is_contained(Declarations->decls(), Var))
          return false;
    return true;
  });
}

/// Whether a local or a member takes the name of \p D at \p At.
static bool isHidden(const NamedDecl &D, const Node &At) {
  auto IsRival = [&](const Decl *Other) {
    const auto *Named = dyn_cast<NamedDecl>(Other);
    return Named && Named->getDeclName() == D.getDeclName() &&
           !declaresSameEntity(Named, &D);
  };
  for (const DeclContext *Scope = At.In->function();
       Scope && !Scope->isFileContext(); Scope = Scope->getParent()) {
    const auto *Function = dyn_cast<FunctionDecl>(Scope);
    if (Function ? llvm::any_of(Function->parameters(), IsRival) ||
                       llvm::any_of(Function->decls(), IsRival)
                 : isa<RecordDecl>(Scope) &&
                       llvm::any_of(Scope->lookup(D.getDeclName()), IsRival))
      return true;
  }
  return false;
}

bool ErrorChecks::fits(const Wrapper &W, StringRef Text, const Node *At,
                       SourceLocation Here, bool InLambda) const {
  const FunctionDecl *Function = At ? At->In->function() : nullptr;
  const auto *Signature =
      Function ? Function->getType()->getAs<FunctionProtoType>() : nullptr;
  const bool CannotThrow =
      isa_and_nonnull<CXXDestructorDecl>(Function) ||
      (Signature &&
       !isUnresolvedExceptionSpec(Signature->getExceptionSpecType()) &&
       Signature->isNothrow());
  if ((W.Unusable && W.Name != Chosen) || (W.Jumps && InLambda) ||
      (W.Throws && CannotThrow))
    return false;
  // The wrapper's own variable would capture the name in the argument.
  for (StringRef Rest = Text; !Rest.empty();) {
    const StringRef Word = Rest.take_while(isNameChar);
    if (W.Declares.contains(Word))
      return false;
    Rest = Rest.drop_front(std::max<size_t>(Word.size(), 1));
  }
  const SourceManager &SM = Src.manager();
  Preprocessor &PP = Src.preprocessor();
  IdentifierInfo *Name = PP.getIdentifierInfo(W.Name);
  if (Name->hadMacroDefinition() && !PP.getMacroDefinitionAtLoc(Name, Here))
    return false;
  const Node *Example = At ? W.FirstIn.lookup(At->In) : nullptr;
  // Above its first use, a goto could skip declarations.
  if (W.HasGoto && Example && At->In->any([&](const Node &N) {
        return N.is<DeclStmt>() && N.First >= At->First &&
               N.Last < Example->First && !N.Children.empty();
      }))
    return false;
  if (W.Jumps || W.NeedsLocals) {
    return Example && (!W.NeedsLocals ||
                       (!InLambda && seesSameLocals(*Example, *At, Src)));
  }
  // Whatever it calls must be declared by now, in a namespace seen here, and
  // not hidden.
  return !W.Uses.front()->any([&](const Node &N) {
    const auto *Ref = N.as<DeclRefExpr>();
    const SourceLocation Loc = N.S->getBeginLoc();
    if (!Ref || Ref->getDecl()->getParentFunctionOrMethod() ||
        SM.getFileLoc(Loc) !=
            SM.getExpansionLoc(W.Uses.front()->S->getBeginLoc()))
      return false;
    const ValueDecl &D = *Ref->getDecl();
    const SourceLocation Declared = D.getCanonicalDecl()->getLocation();
    if (At && !Ref->hasQualifier() && !isLibrary(D)) {
      const auto [Entry, IsNew] = Hidden.try_emplace({&D, At->In});
      if (IsNew)
        Entry->second = isHidden(D, *At);
      if (Entry->second)
        return true;
    }
    if (Example)
      return false;
    return (Declared.isValid() && !SM.isBeforeInTranslationUnit(
                                      SM.getExpansionLoc(Declared), Here)) ||
           (!Ref->hasQualifier() && !isLibrary(D) &&
            !D.getDeclContext()->getRedeclContext()->Encloses(
                At ? At->In->outermost().Owner->getDeclContext()
                   : D.getTranslationUnitDecl()));
  });
}

/// Whether every file that includes the code at \p Here has \p W by then.
bool ErrorChecks::isAlwaysThere(const Wrapper &W, SourceLocation Here) const {
  const SourceManager &SM = Src.manager();
  const FileID File = SM.getFileID(Here);
  if (W.UsesInFile.contains(File) || File == SM.getMainFileID())
    return true;
  Preprocessor &PP = Src.preprocessor();
  const MacroInfo *Macro =
      PP.getMacroDefinitionAtLoc(PP.getIdentifierInfo(W.Name), Here)
          .getMacroInfo();
  const std::optional<Call> C = Call::at(W.Uses.front()->inner());
  SourceLocation Defined =
      Macro ? Macro->getDefinitionLoc()
      : C && C->Callee
          ? SM.getExpansionLoc(C->Callee->getCanonicalDecl()->getLocation())
          : SourceLocation();
  // Another file may have been the first to include the header.
  for (; Defined.isValid(); Defined = SM.getIncludeLoc(SM.getFileID(Defined))) {
    const StringRef Name = llvm::sys::path::filename(SM.getFilename(Defined));
    for (const char *Form : {"\"", "/", "<"})
      for (const char *End : {"\"", ">"})
        if (SM.getFileID(Defined) == File ||
            Src.before(Here).contains((Form + Name + End).str()))
          return true;
  }
  return false;
}

std::string ErrorChecks::statement(StringRef Text, const Node &At,
                                   bool InLambda) const {
  return statement(
      Text, &At, Src.manager().getExpansionLoc(At.S->getBeginLoc()), InLambda);
}

std::string ErrorChecks::statementOutside(StringRef Text,
                                          SourceLocation Loc) const {
  return statement(Text, nullptr, Loc, /*InLambda=*/true);
}

std::string ErrorChecks::statement(StringRef Text, const Node *At,
                                   SourceLocation Here, bool InLambda) const {
  const SourceManager &SM = Src.manager();
  const FileID File = SM.getFileID(Here);
  const Wrapper *Best = nullptr;
  bool ChosenIsUsed = false;
  for (const Wrapper &W : Wrappers) {
    ChosenIsUsed |= W.Name == Chosen;
    const bool IsCandidate =
        Chosen.empty() ? isAlwaysThere(W, Here) : W.Name == Chosen;
    if (IsCandidate && fits(W, Text, At, Here, InLambda) &&
        (!Best || W.UsesInFile.lookup(File) > Best->UsesInFile.lookup(File)))
      Best = &W;
  }
  StringRef Name = Best ? Best->Name : "";
  if (!Chosen.empty() && !ChosenIsUsed) {
    Preprocessor &PP = Src.preprocessor();
    const MacroInfo *Macro =
        PP.getMacroDefinitionAtLoc(PP.getIdentifierInfo(Chosen), Here)
            .getMacroInfo();
    if (Macro &&
        !(InLambda && llvm::any_of(Macro->tokens(), [](const Token &T) {
            return T.isOneOf(tok::kw_return, tok::kw_goto);
          })))
      Name = Chosen;
  }
  return (Name.empty() ? Text + ";" : Name + "(" + Text + ");").str();
}

} // namespace cusym
