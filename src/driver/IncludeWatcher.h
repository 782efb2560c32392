// Watches how a file includes libraries: which headers, where in its code, and
// with which of its own macros. Planning a prelude and checking that one fits
// both rest on this.
#ifndef CUSYM_DRIVER_INCLUDEWATCHER_H
#define CUSYM_DRIVER_INCLUDEWATCHER_H

#include "driver/Pragmas.h"
#include "driver/Prelude.h"
#include "clang/Lex/Preprocessor.h"
#include <map>

namespace cusym {

/// Whether two definitions of a macro mean the same. Null stands for none.
inline bool areAlike(const clang::MacroInfo *A, const clang::MacroInfo *B,
                     clang::Preprocessor &PP) {
  return A && B ? A->isIdenticalTo(*B, PP, /*Syntactically=*/false) : A == B;
}

/// The definition that \p New has replaced, or null.
inline const clang::MacroInfo *meaningBefore(const clang::MacroDirective &New) {
  const clang::MacroDirective *Old = New.getPrevious();
  return Old && Old->isDefined() ? Old->getMacroInfo() : nullptr;
}

class IncludeWatcher : public clang::PPCallbacks {
public:
  explicit IncludeWatcher(clang::Preprocessor &PP) : PP(PP) {}

  /// Must be shown every token.
  void see(const clang::Token &Tok);

  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &,
                          llvm::StringRef Spelling, bool,
                          clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind Kind) override;
  void FileSkipped(const clang::FileEntryRef &, const clang::Token &,
                   clang::SrcMgr::CharacteristicKind) override;
  void FileChanged(clang::SourceLocation, FileChangeReason Reason,
                   clang::SrcMgr::CharacteristicKind Kind,
                   clang::FileID) override;
  void PragmaDirective(clang::SourceLocation At,
                       clang::PragmaIntroducerKind) override;
  void MacroDefined(const clang::Token &Name,
                    const clang::MacroDirective *New) override;
  void MacroUndefined(const clang::Token &Name,
                      const clang::MacroDefinition &Old,
                      const clang::MacroDirective *) override;

protected:
  struct Inclusion {
    /// With no macros.
    LibraryInclude Of;
    clang::SourceLocation At;
    bool IsLibrary = false, IsFromLibrary = false;
    /// Whether the header's guard keeps it from being read again.
    bool IsIdle = false;
  };

  /// Is told of each #include, and says whether to leave the header unread.
  virtual bool take(const Inclusion &I) = 0;
  /// Is told of each macro that is defined or removed, and of what it was.
  virtual void set(const clang::Token &Name, const clang::MacroInfo *Old) {}
  /// Says that no later header can be read ahead of this place.
  virtual void interrupt() { IsOver = true; }

  /// Whether a header here is read as it would be at the start of a file:
  /// between two outermost declarations, and with no packing.
  bool isAtPlainPlace() const {
    return Depth == 0 && HasEnded && Packed.isDefault();
  }

  clang::Preprocessor &PP;
  bool IsOver = false, IsInLibrary = false;
  /// The user's directive that holds for each macro.
  std::map<llvm::StringRef, std::string> OwnMacros;

private:
  bool isOwn(const clang::Token &Name) const;

  std::optional<Inclusion> Pending;
  Packing Packed;
  int Depth = 0;
  bool HasEnded = true;
};

} // namespace cusym

#endif
