// The work on one translation unit that all checks share.
#ifndef CUSYM_CHECKS_UNIT_H
#define CUSYM_CHECKS_UNIT_H

#include "clang-tidy/ClangTidyCheck.h"
#include "cusym/Matchers.h"
#include "rewrite/Planner.h"
#include "llvm/Support/Regex.h"
#include <mutex>

namespace cusym {

/// A misuse in words.
struct Report {
  struct Note {
    clang::SourceLocation Loc;
    std::string Text;
  };

  llvm::StringRef Check;
  const Misuse *Of = nullptr;
  std::string Text;
  std::vector<Note> Notes;
  /// Null if the kind of mistake never has a fix.
  const Fix *Repair = nullptr;
};

class Unit {
public:
  explicit Unit(clang::tidy::ClangTidyContext &Context);

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Map) const;
  /// What is wrong with the options, for one check to report.
  std::vector<std::string> takeOptionErrors() {
    return std::move(OptionErrors);
  }
  /// Called by each check; \p Handles tells the mistakes that it reports.
  void enrol(clang::ast_matchers::MatchFinder &Finder,
             std::function<bool(Mistake)> Handles);
  void setPreprocessor(clang::Preprocessor &Current) { PP = &Current; }

  /// Null if the matchers found nothing.
  const Analysis *analysis(clang::ASTContext &Ctx);
  const FixPlan &plan();
  /// Whether the header filters let a report at \p Loc through.
  bool passesFilters(clang::SourceLocation Loc) const;

  /// Set by a front end that compares all files before it shows reports.
  bool SeesAllFiles = false;
  /// Set by a front end that excuses some of clang's errors.
  std::optional<bool> HasErrors;
  /// If set, told of each report right after its warning is emitted.
  std::function<void(const Report &)> Observer;

private:
  bool mayBeSuppressed(clang::SourceLocation Loc) const;

  clang::tidy::ClangTidyCheck::OptionsView Options;
  std::string SymbolWrappers, DevicePointerFunctions, ErrorCheckMacro;
  std::vector<std::string> OptionErrors;
  llvm::Regex HeaderFilter, ExcludeFilter;
  ProjectFunctions Project;
  MatchCollector Collector;
  std::vector<std::function<bool(Mistake)>> Enabled;
  clang::Preprocessor *PP = nullptr;
  std::optional<Analysis> Result;
  std::optional<FixPlan> Plan;
  mutable llvm::DenseMap<clang::FileID, std::vector<size_t>> Markers;
};

/// Gives the checks that are made for one context the same Unit. clangd makes
/// checks from one set of factories on many threads.
class Units {
public:
  std::shared_ptr<Unit> of(clang::tidy::ClangTidyContext &Context);

private:
  std::mutex Lock;
  std::map<const clang::tidy::ClangTidyContext *, std::weak_ptr<Unit>> Open;
};

} // namespace cusym

#endif
