#include "driver/Parse.h"
#include "Build.h"
#include "clang-tidy/ClangTidyOptions.h"
#include "driver/BracedLaunches.h"
#include "driver/Collect.h"
#include "driver/Errors.h"
#include "driver/Scan.h"
#include "support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "clang/Tooling/Tooling.h"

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

class CheckAction : public ASTFrontendAction {
public:
  CheckAction(const tidy::ClangTidyOptions &Options, bool Lenient,
              Outcome &Result)
      : Options(Options), Lenient(Lenient), Result(Result) {}

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(CheckAction &Action) : Action(Action) {}
    bool shouldSkipFunctionBody(Decl *D) override { return isSkippable(*D); }
    void HandleTranslationUnit(ASTContext &Ctx) override {
      collectSources(Ctx.getSourceManager(), Action.Result);
      collectFindings(Ctx, Action.getCompilerInstance().getPreprocessor(),
                      Action.Options, Action.Result);
      Action.Result.Is = Outcome::Analysed;
    }

  private:
    CheckAction &Action;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    // The headers after a missing one may hold findings too.
    CI.getDiagnostics().setFatalsAsError(true);
    nameBracedDimensions(CI.getPreprocessor());
    if (Lenient)
      CI.getPreprocessor().addPPCallbacks(std::make_unique<MergeSides>(CI));
    return std::make_unique<Consumer>(*this);
  }

  const tidy::ClangTidyOptions &Options;
  bool Lenient;
  Outcome &Result;
};

/// Not a preprocessor action, because those cannot load a precompiled header.
class ScanAction : public SyntaxOnlyAction {
public:
  explicit ScanAction(Outcome &Result) : Result(Result) {}

private:
  void ExecuteAction() override {
    if (mayHoldFinding(getCompilerInstance().getPreprocessor()))
      return;
    collectSources(getCompilerInstance().getSourceManager(), Result);
    Result.Is = Outcome::PassedOver;
  }

  Outcome &Result;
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
                Factory &Action, FirstError &Errors,
                IntrusiveRefCntPtr<llvm::vfs::FileSystem> FS) {
  Command.insert(Command.end(), {"-fsyntax-only", "-w", "-ferror-limit=0",
                                 "-fno-spell-checking", "-resource-dir",
                                 CUSYM_RESOURCE_DIR, File.str()});
  const auto Files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(),
                                                            std::move(FS));
  tooling::ToolInvocation Invocation(
      std::move(Command), &Action, Files.get(),
      std::make_shared<PCHContainerOperations>());
  Invocation.setDiagnosticConsumer(&Errors);
  if (!Invocation.run() && Errors.Message.empty())
    Errors.Message = "clang could not be run on the file";
}

Outcome parseFile(const Job &J, const tidy::ClangTidyOptions &Options,
                  const Shortcuts &Use,
                  const IntrusiveRefCntPtr<RecordingFileSystem> &FS) {
  Outcome Result;
  llvm::Expected<std::string> Text = readText(J.File, 64 * Mebibyte, *FS);
  if (!Text) {
    Result.Error = llvm::toString(Text.takeError());
    return Result;
  }
  auto Adjust = [&](CompilerInvocation &Invocation) {
    Invocation.getFrontendOpts().SkipFunctionBodies = Use.SkipBodies;
    PreprocessorOptions &PP = Invocation.getPreprocessorOpts();
    PP.ImplicitPCHInclude = Use.Prelude;
    // The cache has compared contents; clang would compare times.
    PP.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  };
  // The scan would be wasted on a file that shows its interest at a glance.
  if (Use.Scan && !StringRef(*Text).contains("__constant__")) {
    FirstError Errors(J.CudaVersion);
    Factory Scan(std::make_unique<ScanAction>(Result), Adjust);
    run(J.Command, J.File, Scan, Errors, FS);
    if (Result.Is == Outcome::PassedOver && Errors.Message.empty())
      return Result;
    Result = Outcome();
  }
  FirstError Errors(J.CudaVersion);
  Factory Check(std::make_unique<CheckAction>(Options, false, Result), Adjust);
  run(J.Command, J.File, Check, Errors, FS);
  if (Errors.MayBeAboutSides) {
    Outcome Merged;
    FirstError Left(J.CudaVersion);
    Factory Retry(std::make_unique<CheckAction>(Options, true, Merged), Adjust);
    run(J.Command, J.File, Retry, Left, FS);
    if (Left.Message.empty() && Merged.Error.empty())
      return Merged;
  }
  if (!Errors.Message.empty()) {
    Result.Error = Errors.Message;
    Result.Cure = Errors.Cure;
  }
  if (!Result.Error.empty())
    Result.Is = Outcome::Failed;
  return Result;
}

std::vector<std::string> preludeCommand(ArrayRef<std::string> Command) {
  std::vector<std::string> Kept;
  bool HasPrelude = false;
  for (size_t I = 0; I < Command.size(); ++I) {
    if (Command[I] == "-include" && std::exchange(HasPrelude, true))
      ++I;
    else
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
  FirstError Errors(J.CudaVersion);
  Factory Build(std::make_unique<PreludeAction>(), Adjust);
  run(preludeCommand(J.Command), "/dev/null", Build, Errors, std::move(FS));
  return Errors.Message.empty();
}

} // namespace cusym
