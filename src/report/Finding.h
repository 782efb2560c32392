// A report as plain data, with nothing of the AST left in it.
#ifndef CUSYM_REPORT_FINDING_H
#define CUSYM_REPORT_FINDING_H

#include "support/SharedText.h"
#include <cstdint>
#include <string>
#include <vector>

namespace cusym {

/// A range within one line, or the start of a longer one.
struct Position {
  /// The real path.
  std::string File;
  /// From 1. Columns count bytes, and EndColumn is just past the range.
  uint32_t Line = 0, Column = 0, EndColumn = 0;
  /// The line's bytes, without its end.
  SharedText Text;

  template <class Archive> void visit(Archive &A) {
    A(File, Line, Column, EndColumn, Text);
  }
};

struct Note {
  Position At;
  std::string Message;

  template <class Archive> void visit(Archive &A) { A(At, Message); }
};

struct TextEdit {
  std::string File;
  uint32_t Offset = 0, Length = 0;
  std::string Text;
  /// The ends of the range, for formats that count lines and characters.
  Position From, To;

  template <class Archive> void visit(Archive &A) {
    A(File, Offset, Length, Text, From, To);
  }
};

enum class FixKind : uint32_t { None, Guess, Certain };

struct Finding {
  std::string Check, Message;
  /// The variable that it is about; may be empty.
  std::string Variable;
  Position At;
  bool IsError = false;
  std::vector<Note> Notes;
  FixKind Fix = FixKind::None;
  std::string FixText;
  /// Findings that share a statement share their edits, and the first has all.
  std::vector<TextEdit> Edits;

  template <class Archive> void visit(Archive &A) {
    A(Check, Message, Variable, At, IsError, Notes, Fix, FixText, Edits);
  }
};

/// A file that could not be analysed in full.
struct Failure {
  std::string File, Message, Cure;
  /// What it has in common with other files' failures; may be empty.
  std::string Cause = {};
};

/// A file that was passed over, although a library's header was not found.
struct Lack {
  std::string File, Header;
};

/// A file that looks like GPU source, and that no parse has read.
struct UncheckedFile {
  std::string File, Reason;
};

/// A function that the analysis did not follow in full.
struct UnfollowedFunction {
  std::string File;
  /// Where the analysis gave up.
  uint32_t Line = 0;
  std::string Function, Reason;
  /// That of its name, which tells it from its overloads.
  uint32_t FirstLine = 0;
  /// Whether it is a template, which another file may yet instantiate.
  bool IsTemplate = false;
  /// If all that it hides is the values of variables: those that it leads to.
  bool HidesOnlyValues = false;
  std::vector<std::string> Variables = {};

  template <class Archive> void visit(Archive &A) {
    A(File, Line, Function, Reason, FirstLine, IsTemplate, HidesOnlyValues,
      Variables);
  }
};

struct CheckPage {
  std::string Name, Summary, Markdown;
};

struct Results {
  std::vector<Finding> Findings;
  std::vector<Failure> Failures;
  uint32_t Analysed = 0, PassedOver = 0;
  /// What paths are shown relative to.
  std::string Root;
  /// The same for formats that a code host reads: the top of the repository.
  std::string Top = Root;
  /// These count among PassedOver.
  std::vector<Lack> LackingHeaders = {};
  std::vector<UncheckedFile> Unchecked = {};
  std::vector<UnfollowedFunction> Unfollowed = {};
  /// Whether the failures make the whole run one.
  bool HasFailed = false;
  /// How many more findings the baseline hides.
  size_t Accepted = 0;
  /// What --fix would change, for the formats that show it.
  std::string Patch = {};
};

} // namespace cusym

#endif
