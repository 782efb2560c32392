#include "driver/ClangRun.h"
#include "support/Installation.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Tooling.h"

using namespace clang;

namespace cusym {
namespace {

class Factory : public tooling::FrontendActionFactory {
public:
  Factory(const ClangRun &Wanted, std::unique_ptr<FrontendAction> Action)
      : Wanted(Wanted), Action(std::move(Action)) {}

  std::unique_ptr<FrontendAction> create() override {
    return std::move(Action);
  }

  bool runInvocation(std::shared_ptr<CompilerInvocation> Options,
                     FileManager *Files,
                     std::shared_ptr<PCHContainerOperations> Containers,
                     DiagnosticConsumer *Diags) override {
    Options->getFrontendOpts().DisableFree = true;
    Options->getFrontendOpts().SkipFunctionBodies = Wanted.SkipsBodies;
    Options->getDiagnosticOpts().ShowCarets = false;
    PreprocessorOptions &PP = Options->getPreprocessorOpts();
    PP.ImplicitPCHInclude = Wanted.Precompiled ? Wanted.Precompiled->File : "";
    // The cache has compared contents; clang would compare times.
    PP.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
    if (Wanted.Adjust)
      Wanted.Adjust(*Options);
    return FrontendActionFactory::runInvocation(std::move(Options), Files,
                                                std::move(Containers), Diags);
  }

private:
  const ClangRun &Wanted;
  std::unique_ptr<FrontendAction> Action;
};

} // namespace

static FileSystemPtr withRedirections(const Job &J, FileSystemPtr Disk) {
  using namespace llvm::vfs;
  if (J.Reads.Redirections.empty() && J.Reads.Generated.empty())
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

ClangRun ClangRun::of(const Job &J, FileSystemPtr Disk,
                      const Prelude *Precompiled) {
  return {J.Command, J.File, withRedirections(J, std::move(Disk)), Precompiled};
}

void ClangRun::run(std::unique_ptr<FrontendAction> Action,
                   ErrorLog &Errors) const {
  std::vector<std::string> Words = Command;
  // For a warning that it does not know, clang slowly finds the nearest name.
  llvm::erase_if(Words, [](StringRef Word) {
    return Word.consume_front("-Wno-") &&
           !DiagnosticIDs::getGroupForWarningOption(Word);
  });
  // Told of a folder with no toolkit, clang does not search for one, which the
  // command has no use for.
  Words.push_back("--cuda-path=" + resourceFolder());
  Words.insert(Words.end(),
               {"-fsyntax-only", "-w", "-ferror-limit=0", "-fno-spell-checking",
                "-resource-dir", resourceFolder(), File});
  const auto Manager =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), Files);
  Factory Maker(*this, std::move(Action));
  tooling::ToolInvocation Tool(std::move(Words), &Maker, Manager.get(),
                               std::make_shared<PCHContainerOperations>());
  Tool.setDiagnosticConsumer(&Errors);
  if (!Tool.run() && Errors.Messages.empty()) {
    Errors.Messages.emplace_back("clang could not be run on the file");
    Errors.MayBeAboutShortcuts = true;
  }
}

void keepPreludeMacros(CompilerInstance &CI) {
  if (CI.getPreprocessorOpts().ImplicitPCHInclude.empty())
    return;
  Preprocessor &PP = CI.getPreprocessor();
  std::string Kept;
  for (const StringRef Line : llvm::split(PP.getPredefines(), '\n'))
    if (!Line.starts_with("#define ") && !Line.starts_with("#undef "))
      Kept += Line.str() + "\n";
  PP.setPredefines(std::move(Kept));
}

} // namespace cusym
