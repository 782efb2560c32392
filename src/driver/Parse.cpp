#include "driver/Parse.h"
#include "clang-tidy/ClangTidyOptions.h"
#include "driver/BracedLaunches.h"
#include "driver/Branches.h"
#include "driver/ClangRun.h"
#include "driver/Collect.h"
#include "driver/Harmless.h"
#include "driver/LibraryBodies.h"
#include "driver/PreludeFit.h"
#include "driver/Recovery.h"
#include "driver/Scan.h"
#include "support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cusym {
namespace {

/// nvcc merges the __host__ and __device__ of a function's declarations, where
/// clang sees overloads. Making all of the user's functions both has the same
/// effect, and the analysis goes by the attributes that are written.
class MergeSides : public PPCallbacks {
public:
  explicit MergeSides(CompilerInstance &CI) : CI(CI) {}

  void FileChanged(SourceLocation, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    if (!CI.hasSema())
      return;
    // Loading a prelude resets clang's count, so it is set anew each time.
    if (IsForced)
      CI.getSema().CUDA().PopForceHostDevice();
    IsForced = !SrcMgr::isSystem(Kind);
    if (IsForced)
      CI.getSema().CUDA().PushForceHostDevice();
  }

private:
  CompilerInstance &CI;
  bool IsForced = false;
};

/// What a file comes to that lacks headers, and shows no device variable and no
/// symbol call.
enum class Absence {
  /// They are libraries', so it can hold no finding.
  Harmless,
  /// One in quotes may be the project's own, with device variables, or with the
  /// macro that lets code in.
  Fatal,
  /// That one passes for a library's if the file only calls into it.
  DependsOnUse
};

} // namespace

static Absence absenceOf(const Job &J, ArrayRef<std::string> Missing,
                         const Outcome &Result) {
  if (llvm::all_of(Missing,
                   [](StringRef Name) { return Name.starts_with("<"); }))
    return Absence::Harmless;
  return J.IsLinkUnknown && Result.LeftOut.empty() &&
                 llvm::none_of(Missing,
                               [](StringRef Name) {
                                 return Name.contains_insensitive(".cu");
                               })
             ? Absence::DependsOnUse
             : Absence::Fatal;
}

namespace {

/// One pass over a file, and what came of it.
struct Pass {
  Outcome Result;
  ErrorLog Errors;
  /// The prelude to use. If that is not the one that the pass began with, it
  /// was given up, and says nothing of the file.
  const Prelude *Fitting = nullptr;
  std::vector<std::string> Omitted;
};

/// What the scan and the parse both do to the preprocessor.
class JobAction : public ASTFrontendAction {
public:
  JobAction(const Job &J, const Prelude *Used, Pass &Out)
      : J(J), Used(Used), Out(Out), Result(Out.Result) {}

protected:
  bool fitsPrelude() const { return Out.Fitting == Used; }

  /// Has \p Watch shown each token.
  template <class Fn> void prepare(Fn Watch) {
    CompilerInstance &CI = getCompilerInstance();
    Preprocessor &PP = CI.getPreprocessor();
    // The headers after a missing one may hold findings too.
    CI.getDiagnostics().setFatalsAsError(true);
    keepPreludeMacros(CI);
    pinMacros(PP, J.Pins);
    Skipped.watch(PP);
    if (Used)
      Fit = &watch<PreludeFit>(PP, *Used, Out.Fitting);
    PP.setTokenWatcher([this, Watch](const Token &Tok) mutable {
      if (Fit)
        Fit->follow(Tok);
      Watch(Tok);
    });
  }

  /// Records what was read and what was not. \p Names are the device variables.
  void takeStock(llvm::StringSet<> Names) {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    collectSources(PP.getSourceManager(), Result);
    if (Used)
      for (const LibraryInclude &I : Used->Includes)
        Result.Precompiled.push_back(I.Spelling);
    // Which skipped #include leads to which file is not known, so if one of the
    // unread files matters, they all do.
    std::set<StringRef> Unread(J.Reads.Files.begin(), J.Reads.Files.end());
    for (const SourceFile &Read : Result.Sources)
      Unread.erase(Read.Path);
    if (llvm::any_of(Unread, [&](StringRef File) {
          const auto Text = PP.getFileManager().getBufferForFile(File);
          return Text && namesAny((*Text)->getBuffer(), Names);
        }))
      for (const StringRef File : Unread)
        Names.insert(llvm::sys::path::filename(File).lower());
    Result.LeftOut = Skipped.branches(PP, Names);
    Result.Skipped = Skipped.all(PP.getSourceManager());
  }

  const Job &J;
  const Prelude *Used;
  Pass &Out;
  Outcome &Result;
  SkippedText Skipped;
  PreludeFit *Fit = nullptr;
};

class CheckAction : public JobAction {
public:
  CheckAction(const Job &J, const Shortcuts &Use, Pass &Out,
              const tidy::ClangTidyOptions &Options, LinkedFile Linked,
              bool Lenient)
      : JobAction(J, Use.Precompiled, Out), Options(Options),
        Errors(Out.Errors), Omits(Use.Omits), Linked(Linked), Lenient(Lenient) {
    if (Use.SkipBodies)
      Filter.emplace();
  }

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(CheckAction &Action) : Action(Action) {}
    bool shouldSkipFunctionBody(Decl *D) override {
      return (Action.Filter && isSkippable(*D)) || Action.omits(*D);
    }
    void HandleCXXImplicitFunctionInstantiation(FunctionDecl *D) override {
      if (Action.Filter)
        Action.Filter->consider(Action.getCompilerInstance().getSema(), *D);
    }
    void HandleTranslationUnit(ASTContext &Ctx) override {
      if (Action.Fit && Action.fitsPrelude())
        Action.Fit->checkUses(Ctx, Action.Errors);
      if (Action.fitsPrelude())
        Action.check(Ctx);
    }

  private:
    CheckAction &Action;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<Consumer>(*this);
  }

  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    prepare([this, Mend = bracedDimensionNamer(PP), IsQualified = false,
             IsClassName = false](const Token &Tok) mutable {
      if (std::exchange(IsClassName,
                        Tok.isOneOf(tok::kw_class, tok::kw_struct)) &&
          !Errors.Missing.empty())
        dropUnknownClassMacro(getCompilerInstance().getSema(),
                              const_cast<Token &>(Tok));
      if (Tok.is(tok::eof))
        chooseInstantiations(getCompilerInstance().getSema());
      if (Tok.is(tok::identifier))
        Words.push_back({Tok.getIdentifierInfo(), Tok.getLocation()});
      if (!Errors.Missing.empty() && !IsQualified)
        joinUnknownQualifier(getCompilerInstance().getSema(),
                             const_cast<Token &>(Tok));
      IsQualified = Tok.isOneOf(tok::coloncolon, tok::period, tok::arrow);
      Mend(Tok);
    });
    if (Lenient)
      PP.addPPCallbacks(std::make_unique<MergeSides>(getCompilerInstance()));
    ASTFrontendAction::ExecuteAction();
  }

  /// Clang instantiates most templates after the last token.
  void chooseInstantiations(Sema &S) {
    if (Fit && fitsPrelude())
      Fit->checkDeclarations(S.Context);
    if (!fitsPrelude())
      S.PendingInstantiations.clear();
    else if (Filter)
      Filter->finish(S, Words, Used);
  }

  bool omits(const Decl &D) {
    const SourceManager &SM = getCompilerInstance().getSourceManager();
    const SourceLocation At = SM.getExpansionLoc(D.getLocation());
    if (!Omits || SM.isInSystemHeader(At) ||
        D.getAsFunction()->isTemplateInstantiation() ||
        !Omits(At.printToString(SM)))
      return false;
    Out.Omitted.push_back(At.printToString(SM));
    DiagnosticsEngine &Diags = getCompilerInstance().getDiagnostics();
    Diags.Report(At, Diags.getCustomDiagID(
                         DiagnosticsEngine::Error,
                         "the parser crashed on the body of %0, which was "
                         "then left out"))
        << D.getAsFunction();
    return true;
  }

  void check(ASTContext &Ctx) {
    CompilerInstance &CI = getCompilerInstance();
    if (!Errors.Messages.empty())
      recover(CI.getSema(), Errors.Places);
    takeStock(deviceVariableNames(Ctx));
    for (const SourceLocation At :
         collectFindings(Ctx, CI.getPreprocessor(), Options, Errors.AllPlaces,
                         Linked, J.Reads.Unsettled, Result))
      if (Fit)
        Fit->checkFix(At);
    Result.Is = Result.Error.empty() ? Outcome::Analysed : Outcome::Failed;
    if (Result.Is == Outcome::Analysed && Result.Findings.empty() &&
        lacksOnlyLibraries(Ctx))
      Result.Is = Outcome::PassedOver;
  }

  /// Whether headers are missing, and yet there can be no finding.
  bool lacksOnlyLibraries(const ASTContext &Ctx) const {
    if (Omits || Errors.Missing.empty() || Errors.IsRefused ||
        Errors.MayHideVariable || needsEveryFile(Options))
      return false;
    const Absence Kind = absenceOf(J, Errors.Missing, Result);
    return Kind == Absence::Harmless
               ? isHarmless(Ctx, Words, {})
               : Kind == Absence::DependsOnUse && Errors.CallsUndeclared &&
                     isHarmless(Ctx, Words, Errors.Undeclared);
  }

  const tidy::ClangTidyOptions &Options;
  const ErrorLog &Errors;
  BodyFilter Omits;
  LinkedFile Linked;
  bool Lenient;
  std::vector<Word> Words;
  std::optional<InstantiationFilter> Filter;
};

/// Not a preprocessor action, because those cannot load a precompiled header.
class ScanAction : public JobAction {
public:
  ScanAction(const Job &J, const Prelude *Used, Pass &Out, ScanResult &Seen)
      : JobAction(J, Used, Out), Seen(Seen) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    prepare([](const Token &) {});
    Seen = scan(getCompilerInstance().getPreprocessor());
    if (Seen.IsSuspect || !fitsPrelude())
      return;
    takeStock(Seen.Tables);
    Result.Is = Outcome::PassedOver;
  }

  ScanResult &Seen;
};

} // namespace

static void withdrawFixes(Outcome &Result, const std::string &Why) {
  for (UnitFinding &F : Result.Findings)
    if (std::exchange(F.Shown.Fix, FixKind::None) != FixKind::None) {
      F.Shown.Edits.clear();
      F.Shown.Notes.push_back({F.Shown.At, "no fix: " + Why});
    }
  for (const Conversion &C : std::exchange(Result.Conversions, {}))
    Result.Unconverted.push_back(C.Identity);
}

/// Whether the text of \p J has any #include.
static bool includesAnything(const Job &J) {
  return J.Reads.Files.size() > 1 || !J.Reads.FromLibraries.empty() ||
         !J.Reads.Unresolved.empty();
}

Parsed parseFile(const Job &J, const tidy::ClangTidyOptions &Options,
                 Shortcuts Use, LinkedFile Linked,
                 const IntrusiveRefCntPtr<RecordingFileSystem> &Disk) {
  llvm::Expected<std::string> Text = readText(J.File, 64 * Mebibyte, *Disk);
  if (!Text) {
    Parsed Unread;
    Unread.Result.Error = llvm::toString(Text.takeError());
    return Unread;
  }
  // A pin holds in the libraries' headers too.
  while (llvm::any_of(J.Pins, [&](StringRef Pin) {
    return mentions(Use.Precompiled, Pin.split('=').first);
  }))
    Use.Precompiled = Use.Precompiled->Below;
  auto Run = [&](auto MakeAction) {
    for (;;) {
      auto Out = std::make_unique<Pass>();
      Out->Fitting = Use.Precompiled;
      ClangRun Clang = ClangRun::of(J, Disk, Use.Precompiled);
      Clang.SkipsBodies = Use.SkipBodies || Use.Omits;
      Clang.run(MakeAction(*Out), Out->Errors);
      if (std::exchange(Use.Precompiled, Out->Fitting) == Out->Fitting)
        return Out;
    }
  };

  std::optional<Outcome> Cleared;
  // The scan would be wasted on a file that shows its interest at a glance.
  if (Use.Scan && !needsEveryFile(Options) &&
      !StringRef(*Text).contains("Symbol(")) {
    ScanResult Seen;
    const std::unique_ptr<Pass> Scan = Run([&](Pass &Out) {
      return std::make_unique<ScanAction>(J, Use.Precompiled, Out, Seen);
    });
    const ErrorLog &Errors = Scan->Errors;
    if (Scan->Result.Is == Outcome::PassedOver && Errors.Messages.empty())
      Cleared = std::move(Scan->Result);
    else if (Scan->Result.Is == Outcome::PassedOver &&
             Errors.Messages.size() == Errors.Missing.size() &&
             !Seen.MayHideVariable && Seen.Tables.empty())
      if (const Absence Kind = absenceOf(J, Errors.Missing, Scan->Result);
          Kind != Absence::DependsOnUse) {
        if (Kind == Absence::Fatal)
          Scan->Result.Is = Outcome::Failed;
        Errors.explain(Scan->Result);
        return {std::move(Scan->Result)};
      }
    // With no CUDA and no #include, only a parse can show that it is C++.
    if (Cleared && (Seen.HasCuda || includesAnything(J)))
      return {std::move(*Cleared), false, !Seen.Tables.empty()};
  }

  auto Parse = [&](bool Lenient) {
    return Run([&](Pass &Out) {
      return std::make_unique<CheckAction>(J, Use, Out, Options, Linked,
                                           Lenient);
    });
  };
  std::unique_ptr<Pass> Best = Parse(false);
  if (Cleared && Best->Errors.Messages.empty())
    return {std::move(*Cleared)};
  if (Best->Errors.Missing.empty() && Best->Errors.MayBeAboutSides && !J.IsHost)
    if (std::unique_ptr<Pass> Merged = Parse(true);
        Merged->Errors.Messages.size() < Best->Errors.Messages.size())
      Best = std::move(Merged);
  Best->Errors.explain(Best->Result);
  if (!J.Reads.Doubt.empty())
    withdrawFixes(Best->Result, J.Reads.Doubt);
  return {std::move(Best->Result),
          Use.SkipBodies && Best->Errors.MayBeAboutShortcuts, false,
          std::move(Best->Omitted)};
}

} // namespace cusym
