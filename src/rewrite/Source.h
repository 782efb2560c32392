// The text of the user's files, as rewrites need to see it.
#ifndef CUSYM_REWRITE_SOURCE_H
#define CUSYM_REWRITE_SOURCE_H

#include "cusym/ast/CodeIndex.h"
#include "clang/Lex/Token.h"
#include <optional>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// A half-open range of characters in one file.
struct Span {
  clang::SourceLocation Begin, End;

  unsigned size() const {
    return End.getRawEncoding() - Begin.getRawEncoding();
  }
  bool contains(const Span &S) const {
    return !(S.Begin < Begin) && !(End < S.End);
  }
  bool operator==(const Span &S) const {
    return Begin == S.Begin && End == S.End;
  }
  /// Orders inner spans before outer ones, and otherwise from left to right.
  bool operator<(const Span &S) const {
    return End == S.End ? S.Begin < Begin : End < S.End;
  }
};

class Source {
public:
  Source(clang::Preprocessor &PP, Conditionals &Ifs);

  clang::Preprocessor &preprocessor() const { return PP; }
  const clang::SourceManager &manager() const { return SM; }

  /// The characters that produce exactly \p Range, unless they are part of a
  /// macro's definition.
  std::optional<Span> span(clang::SourceRange Range) const;
  /// Likewise, with or without the parentheses that a macro puts around \p N.
  std::optional<Span> span(const Node &N) const;
  /// The characters of a statement with its semicolon, if it is written outside
  /// macros or is a whole use of one.
  std::optional<Span> statement(const Node &N) const;
  /// The outermost macro use that \p Loc comes from.
  Span expansion(clang::SourceLocation Loc) const;

  /// Whether an #if begins in the text of \p N.
  bool hasConditional(const Node &N) const;

  llvm::StringRef text(Span S) const;
  /// The tokens of \p Range as written, even in a macro's definition.
  std::optional<llvm::StringRef> spelling(clang::SourceRange Range) const;
  llvm::StringRef before(clang::SourceLocation Loc) const;
  llvm::StringRef after(clang::SourceLocation Loc) const;
  std::optional<clang::Token> nextToken(clang::SourceLocation Loc) const;

  clang::SourceLocation lineStart(clang::SourceLocation Loc) const;
  bool startsLine(clang::SourceLocation Loc) const;
  /// The end of the line of \p Loc, if only blanks and comments are left on it.
  std::optional<clang::SourceLocation>
  lineTail(clang::SourceLocation Loc) const;
  llvm::StringRef indentation(clang::SourceLocation Loc) const;
  /// One level of indentation, in the style of the code around \p Loc.
  std::string indentStep(clang::SourceLocation Loc) const;
  llvm::StringRef newline(clang::SourceLocation Loc) const;
  /// The width that the author of the file of \p Loc seems to keep to.
  size_t width(clang::SourceLocation Loc) const;

private:
  clang::Preprocessor &PP;
  const clang::SourceManager &SM;
  Conditionals &Ifs;
  mutable llvm::DenseMap<clang::FileID, size_t> Widths;
};

} // namespace cusym

#endif
