#include "driver/Precompile.h"
#include "cusym/ast/Attributes.h"
#include "cusym/runtime/Libraries.h"
#include "driver/ClangRun.h"
#include "driver/GraphBuilder.h"
#include "driver/LibraryBodies.h"
#include "clang/AST/DeclContextInternals.h"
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
    Headers = &watch<GraphBuilder>(CI.getPreprocessor(), New);
    GeneratePCHAction::ExecuteAction();
  }

  void describe(const ASTContext &Ctx) {
    std::vector<StringRef> Words;
    Words.reserve(Ctx.Idents.size());
    for (const auto &Entry : Ctx.Idents)
      Words.push_back(Entry.getKey());
    New.Words = NameSet(Words);
    // Above another prelude, the table also has the names that were not found.
    Words.clear();
    if (const StoredDeclsMap *Table =
            Ctx.getTranslationUnitDecl()->getLookupPtr())
      for (const DeclarationName Name : llvm::make_first_range(*Table))
        if (const IdentifierInfo *Word = Name.getAsIdentifierInfo())
          Words.push_back(Word->getName());
    New.Globals = NameSet(Words);
    IsSuitable = !Ctx.getDiagnostics().hasErrorOccurred() &&
                 !declaresDeviceVariable(Ctx.getTranslationUnitDecl()) &&
                 Headers->finish();
  }

  Prelude &New;
  bool &IsSuitable;
  GraphBuilder *Headers = nullptr;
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
    else if (Flag.starts_with(LibraryHeaderFlag)
                 ? Flag.ends_with("/")
                 : !IsFirst || !Flag.starts_with("--no-system-header-prefix"))
      Kept.push_back(Command[I]);
  }
  return Kept;
}

/// The lines that read \p I with the user's macros, and then undo those.
static std::string linesFor(const LibraryInclude &I) {
  std::string Before, After;
  for (const auto &[Name, Directive] : I.Macros) {
    Before += "#pragma push_macro(\"" + Name + "\")\n" + Directive + "\n";
    After += "#pragma pop_macro(\"" + Name + "\")\n";
  }
  return Before + "#include <" + I.Spelling + ">\n" + After;
}

Precompiled precompile(const Job &J, Prelude &New, FileSystemPtr Disk) {
  if (New.Below)
    New.Graph = New.Below->Graph;
  std::vector<std::string> Command = preludeCommand(J.Command, !New.Below);
  std::string Source;
  for (const LibraryInclude &I :
       llvm::drop_begin(New.Includes, New.Graph.Roots.size())) {
    Source += linesFor(I);
    Command.push_back(LibraryHeaderFlag.str() + I.Spelling);
  }
  // Each prelude of a chain needs a main file of its own.
  const std::string Name = "/prelude-" + std::to_string(New.Includes.size());
  ClangRun Build{std::move(Command), "/dev/null", std::move(Disk), New.Below,
                 /*SkipsBodies=*/true};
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
