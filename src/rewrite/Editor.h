// What every rewriter writes with: text, names, statements and refusals.
#ifndef CUSYM_REWRITE_EDITOR_H
#define CUSYM_REWRITE_EDITOR_H

#include "rewrite/EditBuffer.h"
#include "rewrite/ErrorChecks.h"
#include "rewrite/Hazards.h"
#include "rewrite/Names.h"
#include "rewrite/Placement.h"

namespace cusym {

using Lines = std::vector<std::string>;

/// What is known about the code before any edit.
struct Survey {
  Survey(const Facts &Known, llvm::StringRef ErrorCheckMacro)
      : Known(Known), Index(Known.index()), Ctx(Known.context()),
        Src(Known.preprocessor(), Known.conditionals()), Code(Known),
        Device(Known, Code), Forbidden(Index, Device),
        Checks(Known, Src, ErrorCheckMacro) {}

  Placement place(const Node &N, const Effects &Moved) const {
    return cusym::place(N, Moved, Code, Src);
  }

  const Facts &Known;
  const CodeIndex &Index;
  clang::ASTContext &Ctx;
  Source Src;
  EffectAnalysis Code;
  DeviceState Device;
  Hazards Forbidden;
  ErrorChecks Checks;
};

/// The variable and offset that a removed reference stood for.
struct AliasTarget {
  std::string Symbol, Sample, Offset;
  const clang::VarDecl *Var;
};

/// A rewriter does not stop at a problem: it calls refuse() and carries on with
/// empty text, and the planner throws away that round of edits.
class Editor {
public:
  Editor(const Survey &S, unsigned Owners)
      : S(S), Edits(S.Src, Owners), Naming(S.Src) {}

  const Survey &survey() const { return S; }
  Names &names() { return Naming; }
  EditBuffer &edits() { return Edits; }
  void refuse(llvm::StringRef Why);
  const std::map<unsigned, std::string> &refusals() const { return Refusals; }

  std::string text(const Node &N);
  /// The text of \p N, in parentheses unless it binds tighter than `*`.
  std::string operand(const Node &N);
  void replace(const Node &N, llvm::StringRef Text);
  void replace(Span Where, std::string Text);
  /// Inserts \p Text after the argument \p N.
  void insertAfter(const Node &N, llvm::StringRef Text);

  /// A name for a new variable that serves \p At.
  std::string fresh(llvm::StringRef Wanted, const Node &At, Placement P);
  /// The statement that makes a runtime call for \p At and checks its status.
  std::string checked(llvm::StringRef CallText, const Node &At, Placement P);

  /// Runs \p Statements as if in place of \p Expression, which then has the
  /// value \p Result, or none if that is empty.
  void deliver(const Node &Expression, Placement P, const Lines &Statements,
               llvm::StringRef Result, llvm::StringRef Suffix = "");
  void putBefore(const Node &Anchor, const Lines &Statements);
  void putAfter(const Node &Anchor, const Lines &Statements);
  /// Marks that edits from \p First to \p Last are for the host only.
  void hostOnly(const Node &First, const Node &Last);
  void include(llvm::StringRef Header, const Node &At);

  /// Writes out the statements waiting at anchors that lie before \p Next.
  void settleBefore(Span Next);
  void settleAll();

  llvm::DenseMap<const clang::VarDecl *, AliasTarget> Aliases;
  /// The variables that already hold a value or an address before a statement.
  std::map<std::pair<const Node *, std::string>, std::string> Fetched;

private:
  struct Pending {
    const Node *Anchor;
    unsigned Owner;
    Lines Before, After;
  };

  Pending *pendingAt(const Node &Anchor);
  std::string separator(Span Statement, const Node &Anchor) const;
  void settle(Span Statement, const Pending &P);
  void addBraces(Span Statement, const Node &Anchor);
  void guardForDevice(Span Statements);
  std::string lambda(const Node &Expression, const Lines &Statements,
                     llvm::StringRef Result);

  const Survey &S;
  EditBuffer Edits;
  Names Naming;
  std::map<Span, Pending> Waiting;
  std::map<Span, unsigned> Guarded;
  std::map<std::pair<clang::FileID, std::string>, unsigned> Included;
  std::map<unsigned, std::string> Refusals;
};

} // namespace cusym

#endif
