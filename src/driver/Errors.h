// Keeps the errors of a parse, and guesses what would cure them.
#ifndef CUSYM_DRIVER_ERRORS_H
#define CUSYM_DRIVER_ERRORS_H

#include "driver/Outcome.h"
#include "clang/Basic/Diagnostic.h"

namespace cusym {

class ErrorLog : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  /// Makes \p Result a failure if there was an error, unless it is passed over.
  void explain(Outcome &Result) const;

  /// "file:line:column: text" for each error.
  std::vector<std::string> Messages;
  /// Where those were that are not about a missing header.
  std::vector<clang::SourceLocation> Places;
  /// Where all of them were; invalid for one that has no place.
  std::vector<clang::SourceLocation> AllPlaces;
  /// For each note on an error: from the error's place to its own.
  std::vector<clang::SourceRange> Notes;
  /// The headers that were not found, each in its quotes or angle brackets.
  std::vector<std::string> Missing;
  /// Where an undeclared name is used as a variable could be, and whether one
  /// is called.
  std::vector<clang::SourceLocation> Undeclared;
  bool CallsUndeclared = false;
  /// Whether an unknown macro stands before the declaration of a variable.
  bool MayHideVariable = false;
  /// Whether an error may come from clang's stricter rules on __host__ and
  /// __device__.
  bool MayBeAboutSides = false;
  /// Whether an error is of a kind that a prelude, or a body that was left out,
  /// can cause.
  bool MayBeAboutShortcuts = false;
  /// Whether the code itself refused to be compiled so, with #error.
  bool IsRefused = false;

private:
  /// The error that is likeliest to have caused the others, and its bare text.
  std::string First, Cause;
  /// Whether cusym's own headers said what the machine lacks.
  bool IsSetUpWrongly = false;
};

} // namespace cusym

#endif
