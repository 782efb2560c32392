#include "driver/Parse.h"
#include "clang-tidy/ClangTidyOptions.h"
#include "driver/BracedLaunches.h"
#include "driver/Branches.h"
#include "driver/Collect.h"
#include "driver/Errors.h"
#include "driver/Harmless.h"
#include "driver/Recovery.h"
#include "driver/Scan.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cusym {

/// A template's body stays, as it may instantiate the user's templates.
static bool isSkippable(const Decl &D) {
  return !D.isTemplated() && !D.getAsFunction()->isTemplateInstantiation() &&
         D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

namespace {

/// nvcc merges the __host__ and __device__ of a function's declarations, where
/// clang sees overloads. Making all of the user's functions both has the same
/// effect, and the analysis goes by the attributes that are written.
class MergeSides : public PPCallbacks {
public:
  explicit MergeSides(CompilerInstance &CI) : CI(CI) {}

  void FileChanged(SourceLocation, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    const bool IsUserCode = !SrcMgr::isSystem(Kind);
    if (!CI.hasSema() || std::exchange(IsForced, IsUserCode) == IsUserCode)
      return;
    if (IsUserCode)
      CI.getSema().CUDA().PushForceHostDevice();
    else
      CI.getSema().CUDA().PopForceHostDevice();
  }

private:
  CompilerInstance &CI;
  bool IsForced = false;
};

/// What the scan and the parse both do to the preprocessor.
class JobAction : public ASTFrontendAction {
public:
  JobAction(const Job &J, Outcome &Result) : J(J), Result(Result) {}

protected:
  Preprocessor &prepare() {
    CompilerInstance &CI = getCompilerInstance();
    // The headers after a missing one may hold findings too.
    CI.getDiagnostics().setFatalsAsError(true);
    pinMacros(CI.getPreprocessor(), J.Pins);
    Skipped.watch(CI.getPreprocessor());
    return CI.getPreprocessor();
  }

  /// Records what was read and what was not. \p Names are the device variables.
  void takeStock(llvm::StringSet<> Names) {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    collectSources(PP.getSourceManager(), Result);
    // Which skipped #include leads to which file is not known, so if one of the
    // unread files matters, they all do.
    std::vector<StringRef> Unread;
    llvm::copy_if(J.Reads.Files, std::back_inserter(Unread),
                  [&](StringRef File) { return !Result.hasRead(File); });
    if (llvm::any_of(Unread, [&](StringRef File) {
          const auto Text = PP.getFileManager().getBufferForFile(File);
          return Text && namesAny((*Text)->getBuffer(), Names);
        }))
      for (const StringRef File : Unread)
        Names.insert(llvm::sys::path::filename(File).lower());
    Result.LeftOut = Skipped.branches(PP, Names);
  }

  const Job &J;
  Outcome &Result;
  SkippedText Skipped;
};

class CheckAction : public JobAction {
public:
  CheckAction(const Job &J, Outcome &Result,
              const tidy::ClangTidyOptions &Options, const ErrorLog &Errors,
              bool Lenient)
      : JobAction(J, Result), Options(Options), Errors(Errors),
        Lenient(Lenient) {}

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(CheckAction &Action) : Action(Action) {}
    bool shouldSkipFunctionBody(Decl *D) override { return isSkippable(*D); }
    void HandleTranslationUnit(ASTContext &Ctx) override { Action.check(Ctx); }

  private:
    CheckAction &Action;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<Consumer>(*this);
  }

  void ExecuteAction() override {
    Preprocessor &PP = prepare();
    PP.setTokenWatcher([this, Mend = bracedDimensionNamer(PP),
                        IsQualified = false](const Token &Tok) mutable {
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

  void check(ASTContext &Ctx) {
    CompilerInstance &CI = getCompilerInstance();
    if (!Errors.Messages.empty())
      recover(CI.getSema(), Errors.Places);
    takeStock(deviceVariableNames(Ctx));
    collectFindings(Ctx, CI.getPreprocessor(), Options, J.Briefing, Result);
    Result.Is = Result.Error.empty() ? Outcome::Analysed : Outcome::Failed;
    if (Result.Is == Outcome::Analysed && Result.Findings.empty() &&
        lacksOnlyLibraries(Ctx))
      Result.Is = Outcome::PassedOver;
  }

  /// Whether headers are missing, and yet there can be no finding. One in
  /// quotes may be the project's own, with device variables, or with the macro
  /// that lets code in. It passes for a library's if the file only calls into
  /// it.
  bool lacksOnlyLibraries(const ASTContext &Ctx) const {
    if (Errors.Missing.empty() || Errors.IsRefused || Errors.MayHideVariable ||
        needsEveryFile(Options))
      return false;
    if (llvm::all_of(Errors.Missing,
                     [](StringRef Name) { return Name.starts_with("<"); }))
      return isHarmless(Ctx, Words, {});
    return J.IsLinkUnknown && Errors.CallsUndeclared &&
           Result.LeftOut.empty() &&
           llvm::none_of(Errors.Missing,
                         [](StringRef Name) {
                           return Name.contains_insensitive(".cu");
                         }) &&
           isHarmless(Ctx, Words, Errors.Undeclared);
  }

  const tidy::ClangTidyOptions &Options;
  const ErrorLog &Errors;
  bool Lenient;
  std::vector<Word> Words;
};

/// Not a preprocessor action, because those cannot load a precompiled header.
class ScanAction : public JobAction {
public:
  using JobAction::JobAction;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    Preprocessor &PP = prepare();
    if (mayHoldFinding(PP))
      return;
    takeStock({});
    Result.Is = Outcome::PassedOver;
  }
};

class PreludeAction : public GeneratePCHAction {
  class Consumer : public MultiplexConsumer {
  public:
    using MultiplexConsumer::MultiplexConsumer;
    bool shouldSkipFunctionBody(Decl *D) override { return isSkippable(*D); }
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Writer;
    Writer.push_back(GeneratePCHAction::CreateASTConsumer(CI, File));
    return Writer[0] ? std::make_unique<Consumer>(std::move(Writer)) : nullptr;
  }
};

class Factory : public tooling::FrontendActionFactory {
public:
  Factory(std::unique_ptr<FrontendAction> Action,
          llvm::function_ref<void(CompilerInvocation &)> Adjust)
      : Action(std::move(Action)), Adjust(Adjust) {}

  std::unique_ptr<FrontendAction> create() override {
    return std::move(Action);
  }

  bool runInvocation(std::shared_ptr<CompilerInvocation> Invocation,
                     FileManager *Files,
                     std::shared_ptr<PCHContainerOperations> Containers,
                     DiagnosticConsumer *Diags) override {
    Invocation->getFrontendOpts().DisableFree = true;
    Invocation->getDiagnosticOpts().ShowCarets = false;
    Adjust(*Invocation);
    return FrontendActionFactory::runInvocation(std::move(Invocation), Files,
                                                std::move(Containers), Diags);
  }

private:
  std::unique_ptr<FrontendAction> Action;
  llvm::function_ref<void(CompilerInvocation &)> Adjust;
};

} // namespace

static void run(std::vector<std::string> Command, StringRef File,
                Factory &Action, ErrorLog &Errors,
                IntrusiveRefCntPtr<llvm::vfs::FileSystem> FS) {
  Command.insert(Command.end(), {"-fsyntax-only", "-w", "-ferror-limit=0",
                                 "-fno-spell-checking", "-resource-dir",
                                 resourceFolder(), File.str()});
  const auto Files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(),
                                                            std::move(FS));
  tooling::ToolInvocation Invocation(
      std::move(Command), &Action, Files.get(),
      std::make_shared<PCHContainerOperations>());
  Invocation.setDiagnosticConsumer(&Errors);
  if (!Invocation.run() && Errors.Messages.empty())
    Errors.Messages.emplace_back("clang could not be run on the file");
}

/// \p Disk, with the headers that \p J means where clang will look for them.
static IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withRedirections(const Job &J, IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk) {
  using namespace llvm::vfs;
  if (J.Reads.Redirections.empty())
    return Disk;
  const auto Generated = llvm::makeIntrusiveRefCnt<InMemoryFileSystem>();
  for (const auto &[Path, Text] : J.Reads.Generated)
    Generated->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(Text));
  const std::vector<std::pair<std::string, std::string>> Paths(
      J.Reads.Redirections.begin(), J.Reads.Redirections.end());
  const auto Both = llvm::makeIntrusiveRefCnt<OverlayFileSystem>(Disk);
  Both->pushOverlay(Generated);
#if LLVM_VERSION_MAJOR >= 22
  return RedirectingFileSystem::create(Paths, /*UseExternalNames=*/true, Both);
#else
  return RedirectingFileSystem::create(Paths, /*UseExternalNames=*/true, *Both);
#endif
}

static void withdrawFixes(Outcome &Result, const std::string &Why) {
  for (UnitFinding &F : Result.Findings)
    if (std::exchange(F.Shown.Fix, FixKind::None) != FixKind::None) {
      F.Shown.Edits.clear();
      F.Shown.Notes.push_back({F.Shown.At, "no fix: " + Why});
    }
  for (const Conversion &C : std::exchange(Result.Conversions, {}))
    Result.Unconverted.push_back(C.Identity);
}

Outcome parseFile(const Job &J, const tidy::ClangTidyOptions &Options,
                  const Shortcuts &Use,
                  const IntrusiveRefCntPtr<RecordingFileSystem> &Disk) {
  llvm::Expected<std::string> Text = readText(J.File, 64 * Mebibyte, *Disk);
  if (!Text) {
    Outcome Unread;
    Unread.Error = llvm::toString(Text.takeError());
    return Unread;
  }
  const auto FS = withRedirections(J, Disk);
  auto Adjust = [&](CompilerInvocation &Invocation) {
    Invocation.getFrontendOpts().SkipFunctionBodies = Use.SkipBodies;
    PreprocessorOptions &PP = Invocation.getPreprocessorOpts();
    PP.ImplicitPCHInclude = Use.Prelude;
    // The cache has compared contents; clang would compare times.
    PP.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  };
  // The scan would be wasted on a file that shows its interest at a glance.
  if (Use.Scan && !needsEveryFile(Options) &&
      !StringRef(*Text).contains("__constant__")) {
    Outcome Result;
    ErrorLog Errors;
    Factory Action(std::make_unique<ScanAction>(J, Result), Adjust);
    run(J.Command, J.File, Action, Errors, FS);
    if (Result.Is == Outcome::PassedOver && Errors.Messages.empty())
      return Result;
  }
  auto Parse = [&](bool Lenient, ErrorLog &Errors) {
    Outcome Result;
    Factory Action(
        std::make_unique<CheckAction>(J, Result, Options, Errors, Lenient),
        Adjust);
    run(J.Command, J.File, Action, Errors, FS);
    Errors.explain(Result, J.CudaVersion);
    if (!J.Reads.Doubt.empty())
      withdrawFixes(Result, J.Reads.Doubt);
    return Result;
  };
  ErrorLog Errors;
  Outcome Result = Parse(false, Errors);
  if (Errors.Missing.empty() && Errors.MayBeAboutSides && !J.IsHost) {
    ErrorLog Left;
    if (Outcome Merged = Parse(true, Left);
        Left.Messages.size() < Errors.Messages.size())
      return Merged;
  }
  return Result;
}

std::vector<std::string> preludeCommand(ArrayRef<std::string> Command) {
  std::vector<std::string> Kept;
  bool HasPrelude = false;
  for (size_t I = 0; I < Command.size(); ++I) {
    const StringRef Flag = Command[I];
    if (Flag == "-iquote" || Flag == "-idirafter" ||
        (Flag == "-include" && std::exchange(HasPrelude, true)))
      ++I;
    else if (!Flag.starts_with("--no-system-header-prefix"))
      Kept.push_back(Command[I]);
  }
  return Kept;
}

bool buildPrelude(const Job &J, ArrayRef<std::string> Headers, StringRef Path,
                  IntrusiveRefCntPtr<RecordingFileSystem> FS) {
  std::string Source;
  for (const std::string &Header : Headers)
    Source += "#include <" + Header + ">\n";
  auto Adjust = [&](CompilerInvocation &Invocation) {
    Invocation.getFrontendOpts().SkipFunctionBodies = true;
    Invocation.getFrontendOpts().OutputFile = Path.str();
    Invocation.getLangOpts().PCHInstantiateTemplates = true;
    Invocation.getPreprocessorOpts().addRemappedFile(
        "/dev/null", llvm::MemoryBuffer::getMemBufferCopy(Source).release());
  };
  ErrorLog Errors;
  Factory Build(std::make_unique<PreludeAction>(), Adjust);
  run(preludeCommand(J.Command), "/dev/null", Build, Errors, std::move(FS));
  return Errors.Messages.empty();
}

} // namespace cusym
