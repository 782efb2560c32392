// What the files of a program ask and tell each other, as plain data. A file
// is summarised on demand: it answers only the questions that others have.
#ifndef CUSYM_SUMMARY_QUESTIONS_H
#define CUSYM_SUMMARY_QUESTIONS_H

#include "cusym/facts/OtherFiles.h"

namespace cusym {

/// A Selector, with a member known by its name and that of its class.
struct StoredStep {
  Selector::KindTy Kind = Selector::Deref;
  int64_t Index = Selector::AnyIndex;
  std::string Member;

  template <class Archive> void visit(Archive &A) { A(Kind, Index, Member); }
};

struct Question {
  enum Kind : uint32_t {
    /// Where a value ends that crosses in this way; see Crossing.
    Argument,
    Result,
    Global,
    /// See FarUses.
    Mentions,
    HostCalls,
    Hazards,
    HiddenHazards,
  };

  Kind Is = Argument;
  /// Of the function or variable: clang's name for it across files, and the
  /// word by which to search for it.
  std::string USR, Word;
  /// What a file must declare to name it: its outermost class, or itself.
  std::string Declared;
  int Position = Crossing::Returned;
  std::vector<StoredStep> Path;
  std::vector<KnownArgument> Given;
  bool IsDispatched = false;

  /// The same for the same question, whichever file asks it.
  std::string key() const;
  template <class Archive> void visit(Archive &A) {
    A(Is, USR, Word, Declared, Position, Path, Given, IsDispatched);
  }
};

/// How one file stands to the function or variable of a question.
struct Standing {
  /// Real paths. The second is empty if the file has no definition.
  std::string DeclaredIn, DefinedIn;

  template <class Archive> void visit(Archive &A) { A(DeclaredIn, DefinedIn); }
};

struct OpenQuestion {
  Question What;
  Standing Asker;

  template <class Archive> void visit(Archive &A) { A(What, Asker); }
};

struct StoredResult {
  int Position = Crossing::Returned;
  std::vector<StoredStep> Path;
  bool Mixed = false;

  template <class Archive> void visit(Archive &A) { A(Position, Path, Mixed); }
};

/// The reply of one file, or those of all together.
struct Answer {
  /// The key of the question.
  std::string To;
  Standing Replier;
  /// The parts of a FarFlow.
  std::vector<FarEnd> Ends;
  std::vector<StoredResult> Results;
  bool Kept = false;
  std::vector<Wrapper> Wraps;
  FarUses Uses;
  /// Whether the function calls one of yet another file.
  bool CallsOn = false;

  template <class Archive> void visit(Archive &A) {
    A(To, Replier, Ends, Results, Kept, Wraps, Uses, CallsOn);
  }
};

/// What a file is given before it is checked.
struct Briefing {
  /// The questions for it to answer, and the answers to its own.
  std::vector<Question> Asked;
  std::vector<Answer> Known;

  template <class Archive> void visit(Archive &A) { A(Asked, Known); }
};

} // namespace cusym

#endif
