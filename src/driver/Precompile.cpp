#include "driver/Precompile.h"
#include "cusym/ast/Attributes.h"
#include "cusym/runtime/Libraries.h"
#include "driver/Branches.h"
#include "driver/ClangRun.h"
#include "driver/Lead.h"
#include "driver/LibraryBodies.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cusym {

static bool declaresDeviceVariable(const Decl *D) {
  if (const auto *Template = dyn_cast<TemplateDecl>(D))
    return Template->getTemplatedDecl() &&
           declaresDeviceVariable(Template->getTemplatedDecl());
  if (const auto *Var = dyn_cast<VarDecl>(D))
    return (hasWritten<CUDADeviceAttr>(*Var) ||
            hasWritten<CUDAConstantAttr>(*Var) ||
            hasWritten<CUDASharedAttr>(*Var)) &&
           !isToolkitVariable(*Var);
  return isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, RecordDecl>(
             D) &&
         llvm::any_of(cast<DeclContext>(D)->noload_decls(),
                      declaresDeviceVariable);
}

namespace {

/// Notes where each line of the main file leads, and what it does to macros.
class IncludeLog : public PPCallbacks {
public:
  struct Entry {
    /// Empty unless it is a library's header.
    std::string Path;
    llvm::StringSet<> Macros;
  };

  IncludeLog(const SourceManager &SM, std::vector<Entry> &Entries)
      : SM(SM), Entries(Entries) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    if (SM.isWrittenInMainFile(Hash))
      Entries.push_back(
          {File && SrcMgr::isSystem(Kind) ? File->getName().str() : "", {}});
  }
  void MacroDefined(const Token &Name, const MacroDirective *) override {
    note(Name);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    note(Name);
  }

private:
  void note(const Token &Name) {
    if (!Entries.empty())
      Entries.back().Macros.insert(Name.getIdentifierInfo()->getName());
  }

  const SourceManager &SM;
  std::vector<Entry> &Entries;
};

class PreludeAction : public GeneratePCHAction {
public:
  PreludeAction(Prelude &New, bool &IsSuitable)
      : New(New), IsSuitable(IsSuitable) {}

private:
  class Consumer : public MultiplexConsumer {
  public:
    Consumer(std::vector<std::unique_ptr<ASTConsumer>> Writer,
             PreludeAction &Action)
        : MultiplexConsumer(std::move(Writer)), Action(Action) {}

    bool shouldSkipFunctionBody(Decl *D) override { return isSkippable(*D); }
    void HandleTranslationUnit(ASTContext &Ctx) override {
      Action.describe(Ctx);
      if (Action.IsSuitable)
        MultiplexConsumer::HandleTranslationUnit(Ctx);
    }

  private:
    PreludeAction &Action;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Writer;
    Writer.push_back(GeneratePCHAction::CreateASTConsumer(CI, File));
    return Writer[0] ? std::make_unique<Consumer>(std::move(Writer), *this)
                     : nullptr;
  }

  void ExecuteAction() override {
    CompilerInstance &CI = getCompilerInstance();
    keepPreludeMacros(CI);
    CI.getPreprocessor().addPPCallbacks(
        std::make_unique<IncludeLog>(CI.getSourceManager(), Log));
    GeneratePCHAction::ExecuteAction();
  }

  void describe(const ASTContext &Ctx) {
    std::vector<StringRef> Words;
    Words.reserve(Ctx.Idents.size());
    for (const auto &Entry : Ctx.Idents)
      Words.push_back(Entry.getKey());
    New.Words = NameSet(Words);
    IsSuitable = !Ctx.getDiagnostics().hasErrorOccurred() &&
                 !declaresDeviceVariable(Ctx.getTranslationUnitDecl()) &&
                 New.Changes.size() + Log.size() == New.Includes.size();
    for (const IncludeLog::Entry &E : Log) {
      IsSuitable =
          IsSuitable && E.Path == New.Includes[New.Changes.size()].Path;
      New.Changes.emplace_back(E.Macros.keys());
    }
  }

  Prelude &New;
  bool &IsSuitable;
  std::vector<IncludeLog::Entry> Log;
};

/// Not a preprocessor action, because those cannot load a precompiled header.
class ForecastAction : public ASTFrontendAction {
public:
  ForecastAction(const Job &J, std::vector<LibraryInclude> &Lead)
      : J(J), Lead(Lead) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    CompilerInstance &CI = getCompilerInstance();
    keepPreludeMacros(CI);
    pinMacros(CI.getPreprocessor(), J.Pins);
    Lead = forecastLead(CI.getPreprocessor());
  }

  const Job &J;
  std::vector<LibraryInclude> &Lead;
};

} // namespace

std::vector<std::string> preludeCommand(ArrayRef<std::string> Command,
                                        bool IsFirst) {
  std::vector<std::string> Kept;
  bool HasPrelude = false;
  for (size_t I = 0; I < Command.size(); ++I) {
    const StringRef Flag = Command[I];
    if ((IsFirst && (Flag == "-iquote" || Flag == "-idirafter")) ||
        (Flag == "-include" && std::exchange(HasPrelude, true)))
      ++I;
    else if (!IsFirst || !Flag.starts_with("--no-system-header-prefix"))
      Kept.push_back(Command[I]);
  }
  return Kept;
}

std::vector<LibraryInclude> leadOf(const Job &J, const Prelude &First,
                                   const Overlay &Changed) {
  std::vector<LibraryInclude> Lead;
  ErrorLog Ignored;
  ClangRun::of(
      J, llvm::makeIntrusiveRefCnt<RecordingFileSystem>(J.Directory, Changed),
      &First)
      .run(std::make_unique<ForecastAction>(J, Lead), Ignored);
  return Lead;
}

Precompiled precompile(const Job &J, Prelude &New, FileSystemPtr Disk) {
  if (New.Below)
    New.Changes = New.Below->Changes;
  std::string Source;
  for (const LibraryInclude &I :
       llvm::drop_begin(New.Includes, New.Changes.size()))
    Source += "#include <" + I.Spelling + ">\n";
  // Each prelude of a chain needs a main file of its own.
  const std::string Name = "/prelude-" + std::to_string(New.Includes.size());
  ClangRun Build{preludeCommand(J.Command, !New.Below), "/dev/null",
                 std::move(Disk), New.Below, /*SkipsBodies=*/true};
  Build.Adjust = [&](CompilerInvocation &Options) {
    FrontendOptions &Frontend = Options.getFrontendOpts();
    Frontend.Inputs = {FrontendInputFile(Name, Frontend.Inputs[0].getKind())};
    Frontend.OutputFile = New.File;
    Frontend.IncludeTimestamps = false;
    Options.getLangOpts().PCHInstantiateTemplates = true;
    Options.getPreprocessorOpts().addRemappedFile(
        Name, llvm::MemoryBuffer::getMemBufferCopy(Source).release());
  };
  ErrorLog Errors;
  bool IsSuitable = false;
  Build.run(std::make_unique<PreludeAction>(New, IsSuitable), Errors);
  if (Errors.MayBeAboutShortcuts)
    return Precompiled::Failed;
  return IsSuitable ? Precompiled::Done : Precompiled::Unsuitable;
}

} // namespace cusym
