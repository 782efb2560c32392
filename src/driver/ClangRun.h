// Runs one action of clang's front end. It leaves its memory to the end of the
// process, so it belongs in a child.
#ifndef CUSYM_DRIVER_CLANGRUN_H
#define CUSYM_DRIVER_CLANGRUN_H

#include "driver/Errors.h"
#include "driver/Prelude.h"
#include "project/Job.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"

namespace cusym {

using FileSystemPtr = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

struct ClangRun {
  std::vector<std::string> Command;
  std::string File;
  FileSystemPtr Files;
  const Prelude *Precompiled = nullptr;
  /// Whether the action's consumer is asked which bodies to leave out.
  bool SkipsBodies = false;
  std::function<void(clang::CompilerInvocation &)> Adjust = nullptr;

  /// That of \p J, with the headers that it means where clang will look for
  /// them on \p Disk.
  static ClangRun of(const Job &J, FileSystemPtr Disk,
                     const Prelude *Precompiled);

  void run(std::unique_ptr<clang::FrontendAction> Action,
           ErrorLog &Errors) const;
};

/// Has a function work with the preprocessor. Clang's own actions for that
/// cannot load a precompiled header.
class PreprocessAction : public clang::ASTFrontendAction {
public:
  explicit PreprocessAction(std::function<void(clang::CompilerInstance &)> Work)
      : Work(std::move(Work)) {}

private:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }
  void ExecuteAction() override { Work(getCompilerInstance()); }

  std::function<void(clang::CompilerInstance &)> Work;
};

/// Gives \p PP a new watcher of the type \p T, which lasts as long as it does.
template <class T, class... Ts>
T &watch(clang::Preprocessor &PP, Ts &&...Arguments) {
  auto Owned = std::make_unique<T>(PP, std::forward<Ts>(Arguments)...);
  T &Watcher = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  return Watcher;
}

/// After a prelude, clang would set the command's macros again, and so undo
/// what the prelude's headers did to them. An action calls this before it
/// begins.
void keepPreludeMacros(clang::CompilerInstance &CI);

} // namespace cusym

#endif
