#include "rewrite/Placement.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cusym {

SourceLocation aboveAnyPragma(SourceLocation Loc, const Source &Src) {
  while (Src.startsLine(Loc)) {
    const StringRef Before = Src.before(Loc);
    StringRef Above = Before.rtrim();
    size_t Start = Above.find_last_of('\n') + 1;
    while (Start > 1 && Above.take_front(Start).rtrim().ends_with("\\"))
      Start = Above.take_front(Start - 1).find_last_of('\n') + 1;
    Above = Above.drop_front(Start);
    StringRef Directive = Above.ltrim();
    if (!Directive.consume_front("#") ||
        !Directive.ltrim().starts_with("pragma") ||
        !(Directive.contains("omp ") || Directive.contains("unroll") ||
          Directive.contains("loop") || Directive.contains("ivdep") ||
          Directive.contains("acc ")))
      break;
    Loc = Loc.getLocWithOffset(
        -static_cast<int>(Before.size() - Start - Above.find('#')));
  }
  return Loc;
}

static bool isStatementPosition(const Node &N) {
  if (!N.Parent || N.Initialises)
    return false;
  if (const auto *For = N.parentAs<ForStmt>())
    return N.S == For->getBody();
  if (const auto *For = N.parentAs<CXXForRangeStmt>())
    return N.S == For->getBody();
  if (const auto *While = N.parentAs<WhileStmt>())
    return N.S == While->getBody();
  if (const auto *Do = N.parentAs<DoStmt>())
    return N.S == Do->getBody();
  if (const auto *Case = N.parentAs<SwitchCase>())
    return N.S == Case->getSubStmt();
  // Braces would take an "else if" out of its chain.
  if (const auto *If = N.parentAs<IfStmt>())
    return N.S == If->getThen() || (N.S == If->getElse() && !N.is<IfStmt>());
  return N.Parent->is<CompoundStmt, LabelStmt>() &&
         !N.Parent->parentAs<StmtExpr>();
}

bool isAnchor(const Node &N, const Source &Src) {
  const std::optional<Span> Text =
      isStatementPosition(N) ? Src.statement(N) : std::nullopt;
  // A macro may supply the semicolon.
  if (Text && N.S->getEndLoc().isFileID() && !Src.text(*Text).ends_with(";") &&
      (N.is<Expr>() || !Src.text(*Text).ends_with("}")))
    return false;
  // Statements cannot come between a pragma and what it applies to.
  return Text &&
         (aboveAnyPragma(Text->Begin, Src) == Text->Begin ||
          (N.is<ForStmt, CXXForRangeStmt>() && N.parentAs<CompoundStmt>()));
}

const Node *anchorAround(const Node &Start, const Source &Src) {
  const Node *N = &Start;
  for (; N && !isAnchor(*N, Src); N = N->Parent)
    if (N->is<CXXDefaultArgExpr, CXXDefaultInitExpr>())
      return nullptr;
  return N;
}

bool isJumpedOver(const Node &Anchor, const Source &Src) {
  const Node *N = &Anchor;
  while (N->Parent && N->Parent->is<SwitchCase, LabelStmt>())
    N = N->Parent;
  if (!N->parentAs<CompoundStmt>())
    return false;
  const bool InSwitch = N->Parent->parentAs<SwitchStmt>();
  // Conditional code may add a case that this parse does not show.
  if (InSwitch && Src.hasConditional(*N->Parent))
    return true;
  if (!InSwitch && !N->In->HasLabels)
    return false;
  return llvm::any_of(N->Parent->Children, [&](const Node *Later) {
    return Later->First > N->First && Later->any([&](const Node &Part) {
      return Part.is<LabelStmt>() || (InSwitch && Part.is<SwitchCase>());
    });
  });
}

bool needsBraces(const Node &Anchor, const Source &Src) {
  if (Anchor.is<DeclStmt>() &&
      Anchor.Parent->is<CompoundStmt, SwitchCase, LabelStmt>())
    return false;
  return !Anchor.parentAs<CompoundStmt>() || isJumpedOver(Anchor, Src);
}

/// Whether \p Sibling is sure to be evaluated after \p N.
static bool comesAfter(const Node &Sibling, const Node &N) {
  const Node &Parent = *N.Parent;
  const auto *Binary = Parent.as<BinaryOperator>();
  const auto *Overloaded = Parent.as<CXXOperatorCallExpr>();
  if ((Binary && Binary->isAssignmentOp()) ||
      (Overloaded && Overloaded->isAssignmentOp()))
    return Sibling.First < N.First &&
           N.In->Owner->getASTContext().getLangOpts().CPlusPlus17;
  const bool InOrder =
      !Parent.is<Expr>() ||
      Parent.is<AbstractConditionalOperator, InitListExpr>() ||
      (Binary && (Binary->isLogicalOp() || Binary->isCommaOp())) ||
      (Overloaded && (Overloaded->getOperator() == OO_LessLess ||
                      Overloaded->getOperator() == OO_GreaterGreater));
  return InOrder && Sibling.First > N.First;
}

bool isInLoop(const Node &N) {
  return N.isRepeated() || (N.Parent && isInLoop(*N.Parent));
}

bool bringsNames(const Node &Statement) {
  return Statement.any([](const Node &N) {
    const auto *Declarations = N.as<DeclStmt>();
    return Declarations &&
           llvm::any_of(Declarations->decls(), [](const Decl *D) {
             const auto *Var = dyn_cast<VarDecl>(D);
             return !Var || Var->hasExternalStorage() ||
                    Var->hasAttr<CUDADeviceAttr>();
           });
  });
}

/// Whether taking code out of \p N can make it run less often, or much more.
static bool isBarrier(const Node &N) {
  const auto *Var = dyn_cast_or_null<VarDecl>(N.Initialises);
  return !N.Parent || N.isRepeated() || (Var && !Var->hasLocalStorage()) ||
         N.Parent->is<CXXDefaultArgExpr, CXXDefaultInitExpr, CXXTryStmt,
                      SwitchCase, LabelStmt, ArrayInitLoopExpr>();
}

Placement place(const Node &Start, const Effects &Moved, bool IsHarmless,
                const EffectAnalysis &Code, const Source &Src) {
  const Node *N = &Start;
  for (; !isAnchor(*N, Src); N = N->Parent) {
    if (isBarrier(*N) || (N->isBranch() && !IsHarmless))
      return {};
    for (const Node *Sibling : N->Parent->Children)
      if (Sibling != N && !comesAfter(*Sibling, *N) &&
          !(N->isBranch() && Sibling->isBranch()) &&
          !Moved.commutesWith(Code.of(*Sibling)))
        return {};
    // A declarator without an initialiser has no node, but has a name.
    if (const auto *Declarations = N->parentAs<DeclStmt>())
      for (const Decl *D : Declarations->decls())
        if (const auto *Var = dyn_cast<VarDecl>(D);
            Var && (Moved.Reads.contains(Var) || Moved.Writes.contains(Var)))
          return {};
  }
  return {N, &N->inner() == &Start.inner()};
}

} // namespace cusym
