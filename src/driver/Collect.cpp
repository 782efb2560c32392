#include "driver/Collect.h"
#include "cusym/ast/Attributes.h"
#include "cusym/ast/Spelling.h"
#include "driver/Inputs.h"
#include "driver/Positions.h"
#include "driver/Undecided.h"
#include "engine/Configuration.h"
#include "engine/Runner.h"
#include "simulation/Unparsed.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cusym {

/// The position of \p R, with as much of its expression as its line holds.
static Position positionOf(const Report &R, Positions &Where) {
  Position At = Where.of(R.Loc);
  if (!R.Marked || R.Marked->S->getEndLoc().isInvalid())
    return At;
  const Position End = Where.of(R.Marked->S->getEndLoc());
  if (End.File == At.File && End.Line == At.Line)
    At.EndColumn = std::max(At.EndColumn, End.EndColumn);
  return At;
}

static UnitFinding findingOf(const Verdict &R, bool IsError,
                             const SourceManager &SM, Positions &Where) {
  UnitFinding Result;
  Finding &F = Result.Shown;
  F.Check = R.Check.str();
  F.Message = R.Text;
  F.Variable = R.Var ? R.Var->getNameAsString() : "";
  F.At = positionOf(R, Where);
  F.IsError = IsError;
  for (const Report::Note &N : R.Notes)
    F.Notes.push_back({N.Far ? Where.of(*N.Far) : Where.of(N.Loc), N.Text});
  Result.Holds = R.Holds;
  if (R.Holds != Proviso::None)
    Result.Identity = identityOf(*R.Var);
  if (R.Repair.Level == Safety::None)
    return Result;
  F.Fix = R.Repair.Level == Safety::Certain ? FixKind::Certain : FixKind::Guess;
  F.FixText = R.Repair.Text;
  Result.Group = R.Repair.Group;
  for (const FixItHint &Hint : R.Repair.Edits) {
    const SourceLocation Begin = Hint.RemoveRange.getBegin(),
                         End = Hint.RemoveRange.getEnd();
    F.Edits.push_back({Where.of(Begin).File, SM.getFileOffset(Begin),
                       SM.getFileOffset(End) - SM.getFileOffset(Begin),
                       Hint.CodeToInsert, Where.of(Begin), Where.of(End)});
  }
  return Result;
}

/// Whether code in \p Function that did not compile may hold a fault of one
/// line.
static bool mayHideFault(const ValueDecl &Function,
                         const simulation::UnparsedText &Text,
                         const llvm::StringSet<> &Variables) {
  const bool IsOnDevice = Function.hasAttr<CUDAGlobalAttr>() ||
                          (hasWritten<CUDADeviceAttr>(Function) &&
                           !hasWritten<CUDAHostAttr>(Function));
  return !IsOnDevice && Text.mentionsIn(Function, [&](StringRef Word) {
    return Variables.contains(Word) || takesSymbol(Word);
  });
}

static std::vector<UnfollowedFunction>
unfollowedFunctions(const Facts &F, ArrayRef<SourceLocation> Errors,
                    bool ChecksMemory, Positions &Where) {
  const simulation::UnparsedText Text(F, Errors);
  const ASTContext &Ctx = F.context();
  const llvm::StringSet<> Names = deviceVariableNames(Ctx);
  llvm::DenseMap<const ValueDecl *, std::vector<std::string>> LeadsTo;
  for (const VarDecl *Var : F.variables()) {
    BodySet Users;
    for (const Node *Ref : F.index().references(Var))
      Users.insert(Ref->In);
    addCallers(Users, [](const CallEdge &) { return true; });
    for (const Body *B : Users)
      LeadsTo[B->Owner].push_back(Var->getNameAsString());
  }
  std::vector<UnfollowedFunction> All;
  for (const auto &[Owner, Stop] : F.index().unfollowed().all()) {
    const Position Own = Where.of(Owner->getLocation()),
                   At = Where.of(Stop.Loc);
    // A default argument may be written in another file than its call.
    UnfollowedFunction New{Own.File,
                           At.File == Own.File ? At.Line : Own.Line,
                           Owner->getQualifiedNameAsString(),
                           reasonFor(Stop.What).str(),
                           Own.Line,
                           Stop.What == Obstacle::NotInstantiated};
    New.HidesOnlyValues =
        Stop.HidesOnlyValues && !ChecksMemory &&
        !(Stop.What == Obstacle::Error && mayHideFault(*Owner, Text, Names));
    New.Variables = LeadsTo.lookup(Owner);
    if (Stop.What == Obstacle::Error)
      mentions(F.preprocessor(), Owner->getSourceRange(), [&](StringRef Word) {
        if (Names.contains(Word))
          New.Variables.emplace_back(Word);
        return false;
      });
    All.push_back(std::move(New));
  }
  return All;
}

static void eachDecl(const DeclContext &Scope,
                     llvm::function_ref<void(const Decl &)> Visit) {
  for (const Decl *D : Scope.noload_decls()) {
    if (D->isImplicit() || isLibrary(*D))
      continue;
    Visit(*D);
    if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(D))
      eachDecl(*cast<DeclContext>(D), Visit);
  }
}

static void collectFunctions(const DeclContext &Scope, Outcome &Result) {
  eachDecl(Scope, [&](const Decl &D) {
    const auto *F = dyn_cast<FunctionDecl>(&D);
    if (!F || !F->isFirstDecl() || F->isTemplated() ||
        !F->isExternallyVisible() || F->getMostRecentDecl()->isInlined() ||
        (F->hasAttr<CUDADeviceAttr>() && F->isDefined()))
      return;
    const std::string Name =
        F->isMain() ? "main"
                    : F->getQualifiedNameAsString() + " " +
                          F->getType().getCanonicalType().getAsString();
    if (F->isDefined())
      Result.Defines.push_back(llvm::xxh3_64bits(Name));
    else
      Result.Declares.push_back(Name);
  });
}

llvm::StringSet<> deviceVariableNames(const ASTContext &Ctx) {
  llvm::StringSet<> Names;
  eachDecl(*Ctx.getTranslationUnitDecl(), [&](const Decl &D) {
    const auto *Template = dyn_cast<VarTemplateDecl>(&D);
    const auto *Var =
        Template ? Template->getTemplatedDecl() : dyn_cast<VarDecl>(&D);
    if (Var && Var->getIdentifier() &&
        (hasWritten<CUDADeviceAttr>(*Var) ||
         hasWritten<CUDAConstantAttr>(*Var)))
      Names.insert(Var->getName());
  });
  return Names;
}

bool needsEveryFile(const tidy::ClangTidyOptions &Options) {
  // Only the checks themselves know the wrappers that a project names.
  return !Options.CheckOptions.lookup("cuda-symbol.SymbolWrappers")
              .Value.empty() ||
         checksOrdinaryMemory(Options);
}

std::vector<SourceLocation>
collectFindings(ASTContext &Ctx, Preprocessor &PP,
                const tidy::ClangTidyOptions &Options,
                ArrayRef<SourceLocation> Errors, LinkedFile Linked,
                const std::set<std::string> &Undecided, Outcome &Result) {
  Runner Checks(Options);
  Unit &Work = Checks.unit();
  Work.Linked = Linked;
  Work.HasErrors = PP.getDiagnostics().getClient()->getNumErrors() > 0;
  Work.ErrorPlaces = Errors.vec();
  Checks.run(Ctx, PP);
  for (const std::string &Error : Work.takeErrors()) {
    Result.Error = Error;
    Result.Cure = "correct the configuration";
  }
  for (const auto &Patterns : {ArrayRef(Work.project().SymbolWrappers),
                               ArrayRef(Work.project().DevicePointerFunctions)})
    for (const ProjectFunctions::Pattern &Each : Patterns) {
      Result.Patterns.push_back(Each.Source);
      if (Each.HasMatched)
        Result.MatchedPatterns.push_back(Each.Source);
    }
  const Facts *Known = Work.facts();
  if (!Known)
    return {};
  Result.Summary = Work.takeSummary();
  forgetUndecidedSizes(Result.Summary, *Known, Undecided);
  Result.Needs = Work.takeLinkedFacts();
  collectFunctions(*Ctx.getTranslationUnitDecl(), Result);
  llvm::sort(Result.Defines);
  llvm::sort(Result.Declares);
  if (!Work.wasChecked())
    return {};
  std::vector<SourceLocation> Concerned;
  for (const Verdict &V : Work.verdicts()) {
    Concerned.push_back(V.Loc);
    for (const FixItHint &Edit : V.Repair.Edits)
      Concerned.push_back(Edit.RemoveRange.getBegin());
  }
  Positions Where(Ctx);
  for (const Verdict &V : Work.verdicts())
    if (restsOnUndecided(V, *Known, Undecided))
      Known->index().unfollowed().add(*V.At, Obstacle::UndecidedSize);
    else if (V.isShown())
      Result.Findings.push_back(
          findingOf(V, Checks.isError(V.Check), Ctx.getSourceManager(), Where));
    else if (V.HiddenBy != Hider::SystemHeader)
      (V.HiddenBy == Hider::NoLint ? Result.HiddenByComment
                                   : Result.HiddenByFilter)
          .push_back(findingOf(V, false, Ctx.getSourceManager(), Where));
  Result.Unfollowed =
      unfollowedFunctions(*Known, Errors, checksOrdinaryMemory(Options), Where);
  const FixPlan &Plan = Work.plan();
  for (const auto &[Group, Variables] : Plan.Converts)
    for (const VarDecl *Var : Variables)
      if (isLinkedAcrossFiles(*Var) ||
          llvm::any_of(Plan.GroupEdits.at(Group), [&](const FixItHint &Edit) {
            return !Ctx.getSourceManager().isInMainFile(
                Edit.RemoveRange.getBegin());
          }))
        Result.Conversions.push_back(
            {Group, identityOf(*Var),
             isLinkedAcrossFiles(*Var) ? Var->getNameAsString() : ""});
  for (const VarDecl *Var : Plan.Unconverted)
    Result.Unconverted.push_back(identityOf(*Var));
  for (const VarDecl *Var : Known->variables())
    if (const std::optional<FileCopy> Copy = fileCopyOf(*Var, *Known);
        Copy && isDefinedHere(*Var))
      Result.Copies.push_back({*Copy});
  return Concerned;
}

void collectSources(const SourceManager &SM, Outcome &Result) {
  llvm::DenseSet<const SrcMgr::ContentCache *> Seen;
  for (unsigned I = 0; I < SM.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(I);
    if (!Entry.isFile() ||
        SrcMgr::isSystem(Entry.getFile().getFileCharacteristic()))
      continue;
    const SrcMgr::ContentCache &Content = Entry.getFile().getContentCache();
    if (Content.OrigEntry && Seen.insert(&Content).second)
      Result.Sources.push_back(
          {SM.getFileManager().getCanonicalName(*Content.OrigEntry).str(),
           digest(Content.getBufferDataIfLoaded().value_or(""))});
  }
}

} // namespace cusym
