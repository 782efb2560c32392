#include "engine/Runner.h"
#include "checks/SymbolCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;

namespace cusym {
namespace {

/// Asks clang-tidy whether NOLINT hides each warning.
class Sieve : public DiagnosticConsumer {
public:
  Sieve(tidy::ClangTidyContext &Context, const RunHooks &Hooks)
      : Context(Context), Hooks(Hooks) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Info.getLocation().isInvalid()) {
      SmallString<128> Text;
      Info.FormatDiagnostic(Text);
      return Hooks.OnConfigurationError(Text.str().rsplit(" [").first);
    }
    SmallVector<tooling::Diagnostic, 1> Unmatched;
    Hidden = Context.shouldSuppressDiagnostic(Level, Info, Unmatched);
    for (const tooling::Diagnostic &D : Unmatched)
      Hooks.OnConfigurationError(D.Message.FilePath + ": " + D.Message.Message);
  }

  bool Hidden = false;

private:
  tidy::ClangTidyContext &Context;
  const RunHooks &Hooks;
};

} // namespace

void runChecks(ASTContext &Ctx, Preprocessor &PP,
               const tidy::ClangTidyOptions &Options, const RunHooks &Hooks) {
  const llvm::TimeTraceScope Trace("cusym");
  tidy::ClangTidyContext Context(std::make_unique<tidy::DefaultOptionsProvider>(
      tidy::ClangTidyGlobalOptions(), Options));
  Sieve Consumer(Context, Hooks);
  // An engine of their own keeps the reports clear of -w and of fatal errors.
#if LLVM_VERSION_MAJOR >= 21
  auto DiagOptions = std::make_unique<DiagnosticOptions>();
  DiagnosticsEngine Diags(DiagnosticIDs::create(), *DiagOptions, &Consumer,
                          false);
  Context.setDiagnosticsEngine(std::move(DiagOptions), &Diags);
#else
  DiagnosticsEngine Diags(new DiagnosticIDs, new DiagnosticOptions, &Consumer,
                          false);
  Context.setDiagnosticsEngine(&Diags);
#endif
  Context.setSourceManager(&Ctx.getSourceManager());
  Context.setASTContext(&Ctx);

  const auto Shared = std::make_shared<Units>();
  tidy::ClangTidyCheckFactories Factories;
  registerChecks(Factories, Shared);
  const std::shared_ptr<Unit> Work = Shared->of(Context);
  Work->SeesAllFiles = Hooks.SeesAllFiles;
  Work->HasErrors = Hooks.HasErrors;
  Work->Observer = [&](const Report &R) {
    if (!Consumer.Hidden && Work->passesFilters(R.Of->Loc))
      Hooks.OnReport(R, Context.treatAsError(R.Check));
  };
  ast_matchers::MatchFinder Finder;
  const auto Checks = Factories.createChecksForLanguage(&Context);
  for (const auto &Check : Checks) {
    Check->registerMatchers(&Finder);
    Check->registerPPCallbacks(Ctx.getSourceManager(), &PP, &PP);
  }

  // Walking the libraries would cost more than all the rest.
  std::vector<Decl *> UserCode;
  for (Decl *D : Ctx.getTranslationUnitDecl()->noload_decls())
    if (!D->isImplicit() && !isLibrary(*D))
      UserCode.push_back(D);
  Ctx.setTraversalScope(UserCode);
  Finder.matchAST(Ctx);
  if (const Analysis *A = Work->analysis(Ctx); A && Hooks.OnAnalysis)
    Hooks.OnAnalysis(*A, Work->plan());
  Ctx.setTraversalScope({Ctx.getTranslationUnitDecl()});
}

} // namespace cusym
