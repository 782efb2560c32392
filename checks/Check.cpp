#include "checks/Check.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

static constexpr Check Checks[] = {
#define CHECK(Name, Function, Input) {Name, Function},
#include "checks/Checks.def"
};

static constexpr LinkedCheck LinkedChecks[] = {
#define LINKED_CHECK(Name, Function) {Name, Function},
#include "checks/Checks.def"
};

void checkNothing(const Facts &, Reporter &) {}

ArrayRef<Check> allChecks() { return Checks; }
ArrayRef<LinkedCheck> allLinkedChecks() { return LinkedChecks; }

Report &Report::noteWay(const Sink &End) {
  for (const ExternalPlace &Step :
       End.Far ? ArrayRef(End.Far->Way) : ArrayRef<ExternalPlace>())
    note(Step);
  return *this;
}

Report &Report::noteSources(const Sample &From) {
  for (const Node *Source : From.Sources)
    note(*Source, Source->is<ForStmt>() ? "this loop gives the value"
                                        : "this call gives the value");
  if (From.Far)
    note(*From.Far);
  return *this;
}

Report &Reporter::report(const Node &At, const VarDecl *Var, std::string Text) {
  // A default argument is written nowhere in its call.
  const Node *Written = &At;
  while (Written->S->getBeginLoc().isInvalid() && Written->Parent)
    Written = Written->Parent;
  return All.emplace_back(
      Report{Check, Written->S->getBeginLoc(), &At, &At, Var, std::move(Text)});
}

Report &Reporter::report(const VarDecl &Var, std::string Text) {
  return All.emplace_back(Report{Check, Var.getLocation(), nullptr, nullptr,
                                 &Var, std::move(Text)});
}

Report &Reporter::report(const SymbolCall &LookUp, const Sink &End, Rank How,
                         std::string Text, const Node *At) {
  return report(At ? *At : *End.At, LookUp.Var, std::move(Text))
      .about(*End.At, How)
      .note(*LookUp.C.At, "the address is looked up here")
      .noteWay(End);
}

Report &Reporter::report(const Use &U, const Sink &End, Rank How,
                         std::string Text) {
  Report &R = report(*U.Ref, U.Var, std::move(Text)).about(*U.Ref, How);
  R.Loc = U.Ref->expr()->getExprLoc();
  R.Marked = &widestPart(*U.Ref);
  R.Request.Converts = &U;
  const SourceManager &SM = U.Var->getASTContext().getSourceManager();
  if (!End.At->contains(*U.Ref) &&
      SM.getFileLoc(End.At->S->getBeginLoc()) != SM.getFileLoc(R.Loc))
    R.note(*End.At, End.Far ? "it leaves this file here" : eventAt(End));
  // The text that names the variable is where the template is used.
  for (const Node *N = U.Ref; N; N = N->Above)
    if (N->is<SubstNonTypeTemplateParmExpr>() && !N->In->Incoming.empty())
      R.note(*N->In->Incoming.front().At,
             quoted(*U.Var) + " is a template argument of this call");
  return R.noteWay(End);
}

std::string eventAt(const Sink &End) {
  return End.Kind == Sink::Read ? "it is read here"
         : End.isStore()        ? "it is written here"
                                : "it reaches " + calleeOf(End) + " here";
}

const Sink *firstEnd(const Use &U,
                     llvm::function_ref<bool(const Sink &)> Matches) {
  const auto *It = llvm::find_if(U.OnShadow, Matches);
  return It == U.OnShadow.end() ? nullptr : It;
}

std::string described(const VarDecl &Var, const Facts &F) {
  return keywordOf(F.spaceOf(Var)).str() + " variable " + quoted(Var);
}

std::string described(const summary::Entity &Var) {
  return Var.Keyword + " variable '" + Var.Name + "'";
}

std::string calleeOf(const Sink &End) {
  if (End.Far)
    return End.Far->Callee;
  if (const std::optional<Call> C = Call::taking(*End.At))
    return calleeOf(*C);
  if (End.At->parentAs<BinaryOperator>())
    return "a pointer on the device";
  if (End.At->parentAs<LambdaExpr>())
    return "a device lambda";
  return End.Kind == Sink::Freed ? "'delete'" : "a texture or graph node";
}

std::string bytes(int64_t Count) {
  return std::to_string(Count) + (Count == 1 ? " byte" : " bytes");
}

} // namespace cusym
