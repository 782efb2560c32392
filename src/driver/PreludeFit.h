// A prelude has read its headers before the file begins. That must change
// nothing, although the file includes them later, and perhaps in another order:
//
//   #define BLOCK 256         // fits if Thrust never mentions BLOCK
//   #define THRUST_DEBUG_SYNC // fits if the prelude was made with it
//   struct Range { ... };     // fits if it uses nothing of Thrust's
//   void report(int);         // fits if Thrust calls no global report()
//   #include <thrust/sort.h>
//
// A header of the prelude is *due* once the file has come to an #include that
// leads to it. Until then, neither may affect the other.
#ifndef CUSYM_DRIVER_PRELUDEFIT_H
#define CUSYM_DRIVER_PRELUDEFIT_H

#include "driver/Errors.h"
#include "driver/IncludeWatcher.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace cusym {

/// Makes the preprocessor pass over the includes that a prelude holds. If the
/// prelude turns out not to fit, the file ends at once.
/// `Fitting` then becomes the longest prelude below it that may.
class PreludeFit : public IncludeWatcher {
public:
  PreludeFit(clang::Preprocessor &PP, const Prelude &Used,
             const Prelude *&Fitting);

  /// Must be shown every token.
  void follow(const clang::Token &Tok);
  /// These check the code that comes before some header is due: what it
  /// declares and, once its templates are instantiated, what it uses.
  void checkDeclarations(clang::ASTContext &Ctx);
  void checkUses(clang::ASTContext &Ctx, const ErrorLog &Errors);

  /// A fix uses the names that its place can see, so all headers must be due
  /// there.
  void checkFix(clang::SourceLocation At);

  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &,
                    clang::SourceRange, const clang::MacroArgs *) override {
    test(Name);
  }
  void Defined(const clang::Token &Name, const clang::MacroDefinition &,
               clang::SourceRange) override {
    test(Name);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &) override {
    test(Name);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &) override {
    test(Name);
  }
  using PPCallbacks::Elifdef;
  void Elifdef(clang::SourceLocation, const clang::Token &Name,
               const clang::MacroDefinition &) override {
    test(Name);
  }
  using PPCallbacks::Elifndef;
  void Elifndef(clang::SourceLocation, const clang::Token &Name,
                const clang::MacroDefinition &) override {
    test(Name);
  }

private:
  class CodeChecker;

  bool take(const Inclusion &I) override;
  void set(const clang::Token &Name, const clang::MacroInfo *Old) override;
  void interrupt() override { reject(firstUndue()); }
  uint32_t firstUndue() const;
  void reject(uint32_t Header);
  void test(const clang::Token &Name);
  std::optional<uint32_t>
  undueChanger(const clang::IdentifierInfo &Macro) const;
  void makeDue(uint32_t Header, clang::SourceLocation At);
  void checkMacros(llvm::ArrayRef<uint32_t> Headers);
  bool isInOrder(size_t Position) const;

  const Prelude &Used;
  const HeaderGraph &Graph;
  const Prelude *&Fitting;
  /// The first header with each path.
  llvm::StringMap<uint32_t> ByPath;
  /// The user's macros that any header was read with.
  llvm::StringSet<> Options;
  /// Where each header became due; invalid until it does.
  std::vector<clang::SourceLocation> DueAt;
  /// The macros that another library header has set before the one that sets
  /// them in the prelude is due, with what they were.
  llvm::DenseMap<const clang::IdentifierInfo *,
                 std::pair<uint32_t, const clang::MacroInfo *>>
      Preempted;
  size_t DueCount = 0;
  clang::SourceLocation LastDue;
  /// Whether a library header was read that the prelude lacks.
  bool HasReadOthers = false;
};

} // namespace cusym

#endif
