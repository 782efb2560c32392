#include "driver/Lead.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {
namespace {

/// Tells a subclass of each library header that is included, until the lead is
/// over.
class LeadWatcher : public PPCallbacks {
public:
  explicit LeadWatcher(Preprocessor &PP) : PP(PP) {}

  void InclusionDirective(SourceLocation, const Token &, StringRef Spelling,
                          bool, CharSourceRange, OptionalFileEntryRef File,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    Pending.reset();
    if (!IsOver && File && SrcMgr::isSystem(Kind))
      Pending = {Spelling.str(), File->getName().str()};
  }

  void FileSkipped(const FileEntryRef &, const Token &,
                   SrcMgr::CharacteristicKind) override {
    if (const auto Include = std::exchange(Pending, std::nullopt))
      take(*Include, /*IsIdle=*/true);
  }

  void FileChanged(SourceLocation, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    const auto Include = std::exchange(Pending, std::nullopt);
    if (!Include || Reason != EnterFile)
      return;
    take(*Include, /*IsIdle=*/false);
    auto &Text = static_cast<Lexer &>(*PP.getCurrentLexer());
    Text.seek(Text.getBuffer().size(), /*IsAtStartOfLine=*/true);
  }

  /// A pragma may change how all that follows is read.
  void PragmaDirective(SourceLocation At, PragmaIntroducerKind) override {
    if (IsOver)
      return;
    StringRef Line = PP.getSourceManager().getCharacterData(At);
    for (const StringRef Word : {"#", "pragma", "once"})
      if (Line = Line.ltrim(" \t"); !Line.consume_front(Word))
        return interrupt();
  }

protected:
  /// \p IsIdle says that the header's guard keeps it from being read again.
  virtual void take(const LibraryInclude &Include, bool IsIdle) = 0;
  /// Ends the lead before all includes may have been met.
  virtual void interrupt() { IsOver = true; }

  Preprocessor &PP;
  bool IsOver = false;

private:
  std::optional<LibraryInclude> Pending;
};

class Forecaster : public LeadWatcher {
public:
  using LeadWatcher::LeadWatcher;

  std::vector<LibraryInclude> Found;

private:
  void take(const LibraryInclude &Include, bool IsIdle) override {
    if (!IsIdle)
      Found.push_back(Include);
  }
};

class Follower : public LeadWatcher {
public:
  Follower(Preprocessor &PP, const Prelude &Used, bool &Fits)
      : LeadWatcher(PP), Used(Used), Fits(Fits) {
    IsOver = Used.Includes.empty();
  }

  void see(const Token &Tok) {
    if (!IsOver)
      interrupt();
    if (!Fits)
      const_cast<Token &>(Tok).setKind(tok::eof);
  }

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    set(Name);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    set(Name);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    test(Name);
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    test(Name);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &) override {
    test(Name);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &) override {
    test(Name);
  }
  using PPCallbacks::Elifdef;
  void Elifdef(SourceLocation, const Token &Name,
               const MacroDefinition &) override {
    test(Name);
  }
  using PPCallbacks::Elifndef;
  void Elifndef(SourceLocation, const Token &Name,
                const MacroDefinition &) override {
    test(Name);
  }

private:
  void take(const LibraryInclude &Include, bool IsIdle) override {
    if (Include.Path == Used.Includes[Met].Path)
      IsOver = ++Met == Used.Includes.size();
    else if (!IsIdle)
      interrupt();
  }

  void interrupt() override {
    IsOver = true;
    Fits = false;
  }

  /// A header that is still to come would have seen this macro.
  void set(const Token &Name) {
    for (const Prelude *P = &Used; !IsOver && P && Met < P->Includes.size();
         P = P->Below)
      if (P->Words.contains(Name.getIdentifierInfo()->getName()))
        interrupt();
  }

  /// This test would not have seen what such a header does to the macro.
  void test(const Token &Name) {
    for (size_t I = Met; !IsOver && I < Used.Changes.size(); ++I)
      if (Used.Changes[I].contains(Name.getIdentifierInfo()->getName()))
        interrupt();
  }

  const Prelude &Used;
  bool &Fits;
  /// How many of the prelude's includes the file has come to.
  size_t Met = 0;
};

} // namespace

std::vector<LibraryInclude> forecastLead(Preprocessor &PP) {
  auto Owned = std::make_unique<Forecaster>(PP);
  const Forecaster &Watcher = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  PP.EnterMainSourceFile();
  Token First;
  PP.Lex(First);
  return Watcher.Found;
}

std::function<void(const Token &)> followLead(Preprocessor &PP,
                                              const Prelude &Used, bool &Fits) {
  auto Owned = std::make_unique<Follower>(PP, Used, Fits);
  Follower &Watcher = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  return [&Watcher](const Token &Tok) { Watcher.see(Tok); };
}

} // namespace cusym
