// What the other files of the program do with what this one sends them. Only
// the command can see them; in the other front ends every answer is "unknown".
#ifndef CUSYM_FACTS_OTHERFILES_H
#define CUSYM_FACTS_OTHERFILES_H

#include "cusym/facts/Flow.h"
#include "cusym/facts/Route.h"

namespace cusym {

/// A place in another file, and what happens there.
struct FarPlace {
  std::string File, LineText, Message;
  uint32_t Line = 0, Column = 0, EndColumn = 0;

  template <class Archive> void visit(Archive &A) {
    A(File, LineText, Message, Line, Column, EndColumn);
  }
};

/// A constant that a call gives to the parameter at Position.
struct KnownArgument {
  int Position = 0;
  int64_t Value = 0;

  template <class Archive> void visit(Archive &A) { A(Position, Value); }
};

/// A function that always hands one of its parameters on as a symbol.
struct Wrapper {
  Operation Does = Operation::Query;
  bool ReturnsAddress = false;
  /// The parameters that are the copy's buffer and its count, or -1.
  int Buffer = -1, Count = -1;
  /// The copy's size and its offset, each as a constant followed by a factor
  /// for each parameter. Empty if not known.
  std::vector<int64_t> Size, Start;

  template <class Archive> void visit(Archive &A) {
    A(Does, ReturnsAddress, Buffer, Count, Size, Start);
  }
};

/// A Sink in another file.
struct FarEnd {
  Sink::KindTy Kind = Sink::Unknown;
  Sink::Placement Expected = Sink::Placement::Either;
  bool Doubtful = false;
  /// What gets the value there, in words; and its name if it is the runtime's.
  std::string Callee, Api;
  std::vector<FarPlace> Way;

  template <class Archive> void visit(Archive &A) {
    A(Kind, Expected, Doubtful, Callee, Api, Way);
  }
};

/// A way for a value to get from one file to another.
struct Crossing {
  enum KindTy : uint32_t {
    /// Into a function that another file defines.
    Argument,
    /// Out of a function that another file calls.
    Result,
    /// Through a host variable that files share.
    Global,
  };
  /// The positions that are no parameter's.
  static constexpr int This = -1, Returned = -2;

  KindTy Kind;
  const clang::NamedDecl *Through;
  int Position = Returned;
  /// From what crosses to the traced object.
  Route Path = {};
  bool Mixed = false;
  std::vector<KnownArgument> Given = {};
  /// Whether the call runs the function's overrides too.
  bool IsDispatched = false;
};

struct FarFlow {
  std::vector<FarEnd> Ends;
  /// How an argument comes back out of its function.
  std::vector<Crossing> Results;
  /// Whether the address may be used on another device than it was given on.
  bool Kept = false;
  /// One, if the argument is a wrapper's symbol.
  std::vector<Wrapper> Wraps;
};

/// Follows a value from where \p Entry brings it into this file. \p Results
/// gets the ways in which an argument leaves again.
Flow follow(const Crossing &Entry, const Facts &F,
            std::vector<Crossing> &Results);

/// A call that another file's host code makes.
struct FarCall {
  FarPlace At;
  std::vector<KnownArgument> Given;

  template <class Archive> void visit(Archive &A) { A(At, Given); }
};

/// What other files do with a function or a variable of this one. Only the
/// part that was asked for is filled in.
struct FarUses {
  enum Interest : uint32_t {
    Mentions,
    HostCalls,
    /// Of the calls that name the function; and of any that may lead to it.
    Hazards,
    HiddenHazards,
  };

  bool IsMentioned = false, IsMentionedWithMain = false;
  std::vector<FarCall> Calls;
  /// Why the function must make no blocking call to the runtime, if so.
  std::string Hazard;

  template <class Archive> void visit(Archive &A) {
    A(IsMentioned, IsMentionedWithMain, Calls, Hazard);
  }
};

/// What a call of another file's function may do, with all that it calls.
struct CallEffects {
  /// A bit for each Operation of the runtime that it may perform.
  uint64_t Operations = 0;

  bool mayPerform(Operation What) const {
    return Operations >> static_cast<int>(What) & 1;
  }
};

/// A question that gets no answer is noted. The command then has the files
/// that it concerns read, and this one checked again.
class OtherFiles {
public:
  virtual ~OtherFiles() = default;

  virtual const FarFlow *follow(const Crossing &) { return nullptr; }
  virtual const FarUses *usesOf(const clang::NamedDecl &, FarUses::Interest) {
    return nullptr;
  }
  /// Nothing if the function may run unseen code, start a thread, take a lock
  /// or call back into this file.
  virtual std::optional<CallEffects> effectsOf(const clang::FunctionDecl &) {
    return std::nullopt;
  }
  /// Whether this file must be analysed even if it has no device variable.
  virtual bool hasQuestions() const { return false; }
};

} // namespace cusym

#endif
