// The base of all checks, and the phrases that their messages share.
#ifndef CUSYM_CHECKS_SYMBOLCHECK_H
#define CUSYM_CHECKS_SYMBOLCHECK_H

#include "checks/Unit.h"
#include "clang-tidy/ClangTidyModule.h"

namespace cusym {

/// A check reports a run of Mistake values and words their messages.
struct CheckInfo {
  llvm::StringLiteral Name;
  Mistake First, Last;
  /// Sets the text, and adds notes of its own.
  void (*Describe)(const Misuse &M, const Analysis &A, Report &R);
};

/// Every check; defined in Checks.cpp.
llvm::ArrayRef<CheckInfo> allChecks();

/// Registers every check. Those made for one context share their analysis
/// through \p Shared.
void registerChecks(clang::tidy::ClangTidyCheckFactories &Factories,
                    const std::shared_ptr<Units> &Shared);

class SymbolCheck : public clang::tidy::ClangTidyCheck {
public:
  SymbolCheck(const CheckInfo &Info, clang::tidy::ClangTidyContext *Context,
              std::shared_ptr<Unit> Shared);

  bool
  isLanguageVersionSupported(const clang::LangOptions &Opts) const override {
    return Opts.CUDA && !Opts.HIP;
  }
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Map) override {
    Shared->storeOptions(Map);
  }
  void registerPPCallbacks(const clang::SourceManager &,
                           clang::Preprocessor *PP,
                           clang::Preprocessor *) override {
    Shared->setPreprocessor(*PP);
  }
  void registerMatchers(clang::ast_matchers::MatchFinder *Finder) override;
  void
  check(const clang::ast_matchers::MatchFinder::MatchResult &Result) override {
    Ctx = Result.Context;
  }
  void onEndOfTranslationUnit() override;

private:
  bool handles(Mistake Is) const { return Info.First <= Is && Is <= Info.Last; }
  void emit(const Report &R, const FixPlan &Plan);

  const CheckInfo &Info;
  std::shared_ptr<Unit> Shared;
  clang::ASTContext *Ctx = nullptr;
};

/// "'name'".
std::string quoted(const clang::NamedDecl &D);
/// "__constant__ variable 'name'".
std::string described(const clang::VarDecl &Var, const Analysis &A);
/// The name of the function called in \p C, in quotes, or "a kernel".
std::string calleeOf(const Call &C);
/// The callee that \p F is an argument of.
std::string calleeOf(const Fate &F);
/// "1 byte", "8 bytes".
std::string bytes(int64_t Count);

} // namespace cusym

#endif
