#include "checks/SymbolCheck.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

std::string quoted(const NamedDecl &D) {
  return "'" + D.getNameAsString() + "'";
}

std::string described(const VarDecl &Var, const Analysis &A) {
  return keywordOf(A.spaceOf(Var)).str() + " variable " + quoted(Var);
}

std::string calleeOf(const Call &C) {
  if (const RuntimeFunction *Function = runtimeFunction(C.Callee))
    return ("'" + Function->Name + "'").str();
  if (!C.Callee)
    return C.At->is<CUDAKernelCallExpr>() ? "a kernel" : "a function";
  if (const VarDecl *Object = C.Object ? C.Object->core().variable() : nullptr;
      Object && C.Callee->getOverloadedOperator() == OO_Call)
    return quoted(*Object);
  return (C.At->is<CUDAKernelCallExpr>() ? "kernel " : "") + quoted(*C.Callee);
}

std::string calleeOf(const Fate &F) {
  const std::optional<Call> C = Call::taking(*F.At);
  if (C)
    return calleeOf(*C);
  if (F.At->parentAs<LambdaExpr>())
    return "a device lambda";
  return F.Is == Fate::Freed ? "'delete'" : "a texture or graph node";
}

std::string bytes(int64_t Count) {
  return std::to_string(Count) + (Count == 1 ? " byte" : " bytes");
}

SymbolCheck::SymbolCheck(const CheckInfo &Info, tidy::ClangTidyContext *Context,
                         std::shared_ptr<Unit> Shared)
    : ClangTidyCheck(Info.Name, Context), Info(Info),
      Shared(std::move(Shared)) {
  for (const std::string &Error : this->Shared->takeOptionErrors())
    configurationDiag("%0") << Error;
}

void SymbolCheck::registerMatchers(ast_matchers::MatchFinder *Finder) {
  Shared->enrol(*Finder, [this](Mistake Is) { return handles(Is); });
  Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
}

/// Shows how host code gets to a function that the device may run as well.
static void addCallNotes(const Node &At, Report &R) {
  constexpr int MostCalls = 4;
  const Body *B = At.In;
  for (int Calls = 0; B->HostCall && Calls < MostCalls; B = B->HostCall->In) {
    if (B->HostCall->is<LambdaExpr>() || B->Owner->isImplicit())
      continue;
    const bool IsFromHost = B->HostCall->In->Declared == Side::Host;
    R.Notes.push_back({B->HostCall->S->getBeginLoc(),
                       (B->Creator ? "the lambda" : quoted(*B->Owner)) +
                           " is called " +
                           (IsFromHost ? "from host code " : "") + "here"});
    ++Calls;
  }
}

static void addCommonNotes(const Misuse &M, const SourceManager &SM,
                           Report &R) {
  if (M.Of && M.Cause && !M.Cause->At->contains(*M.At) &&
      SM.getFileLoc(M.Cause->At->S->getBeginLoc()) != SM.getFileLoc(M.Loc))
    R.Notes.push_back({M.Cause->At->S->getBeginLoc(),
                       M.Cause->Is == Fate::Read ? "it is read here"
                       : M.Cause->Is <= Fate::Update
                           ? "it is written here"
                           : "it reaches " + calleeOf(*M.Cause) + " here"});
  if (M.At)
    addCallNotes(*M.At, R);
  if (M.Var && M.Var->getLocation() != M.Loc) {
    const VarDecl *Definition = M.Var->getDefinition();
    R.Notes.push_back({(Definition ? Definition : M.Var)->getLocation(),
                       quoted(*M.Var) + " is declared here"});
  }
  if (R.Repair && R.Repair->Is == Safety::None && !R.Repair->Text.empty())
    R.Notes.push_back({M.Loc, "no fix: " + R.Repair->Text});
  if (R.Repair && R.Repair->CopiesInLoop)
    R.Notes.push_back({M.Loc,
                       "the fix copies on every pass of the loop, at 5 to "
                       "8 microseconds a copy"});
  llvm::erase_if(R.Notes,
                 [](const Report::Note &N) { return N.Loc.isInvalid(); });
}

void SymbolCheck::emit(const Report &R, const FixPlan &Plan) {
  const SourceManager &SM = Ctx->getSourceManager();
  const Safety Is = R.Repair ? R.Repair->Is : Safety::None;
  {
    const DiagnosticBuilder Warning = diag(R.Of->Loc, "%0");
    Warning << R.Text;
    if (R.Of->At)
      Warning
          << (R.Of->Of ? widestPart(*R.Of->At) : *R.Of->At).S->getSourceRange();
    // In an editor each fix is applied alone, so it must bring its whole group.
    if (Is == Safety::Certain && areDiagsSelfContained())
      Warning << ArrayRef(Plan.GroupEdits.at(R.Repair->Group));
    else if (Is == Safety::Certain)
      Warning << ArrayRef(R.Repair->Edits);
  }
  if (Shared->Observer)
    return Shared->Observer(R);
  for (const Report::Note &N : R.Notes)
    diag(SM.getFileLoc(N.Loc), "%0", DiagnosticIDs::Note) << N.Text;
  if (Is == Safety::Guess)
    diag(SM.getFileLoc(R.Of->Loc), "%0", DiagnosticIDs::Note)
        << R.Repair->Text << ArrayRef(R.Repair->Edits);
}

void SymbolCheck::onEndOfTranslationUnit() {
  const Analysis *A = Ctx ? Shared->analysis(*Ctx) : nullptr;
  if (!A)
    return;
  for (const Misuse &M : A->misuses()) {
    if (!handles(M.Is) ||
        (M.Is >= Mistake::HeaderUpload && !Shared->SeesAllFiles))
      continue;
    const FixPlan &Plan = Shared->plan();
    const auto Planned = Plan.Fixes.find(&M);
    Report R{Info.Name,
             &M,
             "",
             {},
             Planned == Plan.Fixes.end() ? nullptr : &Planned->second};
    Info.Describe(M, *A, R);
    addCommonNotes(M, Ctx->getSourceManager(), R);
    emit(R, Plan);
  }
}

} // namespace cusym
