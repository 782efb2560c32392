// Records, while a prelude is made, which headers it reads and what they have
// to do with macros.
#ifndef CUSYM_DRIVER_GRAPHBUILDER_H
#define CUSYM_DRIVER_GRAPHBUILDER_H

#include "driver/IncludeWatcher.h"

namespace cusym {

class GraphBuilder : public clang::PPCallbacks {
public:
  /// Adds to the graph of \p New, whose includes the main file of \p PP has.
  GraphBuilder(clang::Preprocessor &PP, Prelude &New);

  /// Says whether each include has led to the header that was expected, and has
  /// left the packing as it was.
  bool finish();

  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &,
                          llvm::StringRef, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void FileSkipped(const clang::FileEntryRef &, const clang::Token &,
                   clang::SrcMgr::CharacteristicKind) override;
  void FileChanged(clang::SourceLocation, FileChangeReason Reason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override;
  void PragmaDirective(clang::SourceLocation At,
                       clang::PragmaIntroducerKind) override;
  void MacroDefined(const clang::Token &Name,
                    const clang::MacroDirective *New) override;
  void MacroUndefined(const clang::Token &Name,
                      const clang::MacroDefinition &Old,
                      const clang::MacroDirective *) override;
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &,
                    clang::SourceRange, const clang::MacroArgs *) override {
    addWord(Name);
    IsAfterWord = false;
  }

private:
  struct Mention {
    const clang::IdentifierInfo *Name;
    clang::SourceLocation At;
    /// Until the next token shows otherwise.
    bool IsCall = true;
  };
  struct OpenHeader {
    uint32_t Number;
    llvm::SmallVector<Mention, 0> Words = {};
  };
  struct Touch {
    const clang::MacroInfo *Before;
    uint32_t LastBy;
  };

  void see(const clang::Token &Tok);
  void addWord(const clang::Token &Tok);
  void addEdge(uint32_t To);
  void noteTouch(const clang::Token &Name, const clang::MacroInfo *Before);
  void closeHeader();

  clang::Preprocessor &PP;
  llvm::ArrayRef<LibraryInclude> Includes;
  HeaderGraph &Graph;
  /// The last header with each path.
  llvm::StringMap<uint32_t> Latest;
  std::multimap<uint64_t, uint32_t> Changes;
  /// The file of the last #include, until it is entered or skipped.
  llvm::StringRef Named;
  std::vector<OpenHeader> Open;
  /// The macros that the present line of the main file has set.
  llvm::DenseMap<const clang::IdentifierInfo *, Touch> Touched;
  Packing Packed;
  bool IsAfterWord = false;
  bool LeavesPacking = false;
};

} // namespace cusym

#endif
