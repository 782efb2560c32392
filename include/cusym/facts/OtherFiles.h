// What the other files of the program do with what this one sends them. Only
// the command can see them; in the other front ends every answer is "unknown".
#ifndef CUSYM_FACTS_OTHERFILES_H
#define CUSYM_FACTS_OTHERFILES_H

#include "cusym/facts/Flow.h"
#include "cusym/facts/Route.h"

namespace cusym {

/// A place in another file, and what happens there.
struct ExternalPlace {
  std::string File;
  uint32_t Offset = 0;
  std::string Message;

  template <class Archive> void visit(Archive &A) { A(File, Offset, Message); }
};

/// A constant that a call gives to the parameter at Position.
struct KnownArgument {
  int Position = 0;
  int64_t Value = 0;

  bool operator==(const KnownArgument &Other) const {
    return Position == Other.Position && Value == Other.Value;
  }

  template <class Archive> void visit(Archive &A) { A(Position, Value); }
};

inline std::optional<int64_t> constantAt(int Position,
                                         llvm::ArrayRef<KnownArgument> Given) {
  for (const KnownArgument &Each : Given)
    if (Each.Position == Position)
      return Each.Value;
  return std::nullopt;
}

/// A function that always hands one of its parameters on as a symbol.
struct Wrapper {
  Operation Does = Operation::Query;
  bool ReturnsAddress = false;
  /// The parameters that are the symbol, the copy's buffer and its count, or
  /// -1.
  int Symbol = -1, Buffer = -1, Count = -1;
  /// The copy's size and its offset, each as a constant followed by a factor
  /// for each parameter. Empty if not known.
  std::vector<int64_t> Size, Start;

  template <class Archive> void visit(Archive &A) {
    A(Does, ReturnsAddress, Symbol, Buffer, Count, Size, Start);
  }
};

/// A Sink in another file.
struct ExternalSink {
  Sink::KindTy Kind = Sink::Unknown;
  Sink::Placement Expected = Sink::Placement::Either;
  bool Doubtful = false;
  /// What gets the value there, in words; and its name if it is the runtime's.
  std::string Callee = {}, Api = {};
  std::vector<ExternalPlace> Way = {};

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
  /// For an argument, its call and the constants that this has.
  const Node *Call = nullptr;
  std::vector<KnownArgument> Given = {};
};

struct ExternalFlow {
  std::vector<ExternalSink> Ends;
  /// Whether the address may be used on another device than it was given on.
  bool Kept = false;
  /// One, if the argument is a wrapper's symbol.
  std::vector<Wrapper> Wraps;

  template <class Archive> void visit(Archive &A) { A(Ends, Kept, Wraps); }
};

/// A call that another file's host code makes.
struct ExternalCall {
  ExternalPlace At;
  std::vector<KnownArgument> Given;

  template <class Archive> void visit(Archive &A) { A(At, Given); }
};

/// What other files do with a function or a variable of this one. Only the
/// part that was asked for is filled in.
struct ExternalUses {
  enum Interest : uint32_t {
    Mentions,
    HostCalls,
    /// Of the calls that name the function; and of any that may lead to it.
    Hazards,
    HiddenHazards,
  };

  bool IsMentioned = false, IsMentionedWithMain = false;
  std::vector<ExternalCall> Calls;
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
  void add(Operation What) {
    Operations |= uint64_t{1} << static_cast<int>(What);
  }

  template <class Archive> void visit(Archive &A) { A(Operations); }
};

/// Each answer is null where the program is not linked, or does not tell.
class OtherFiles {
public:
  virtual ~OtherFiles() = default;

  virtual const ExternalFlow *follow(const Crossing &) { return nullptr; }
  virtual const ExternalUses *usesOf(const clang::NamedDecl &,
                                     ExternalUses::Interest) {
    return nullptr;
  }
  /// Nothing if the function may run unseen code, start a thread, take a lock
  /// or call back into this file.
  virtual std::optional<CallEffects> effectsOf(const clang::FunctionDecl &,
                                               llvm::ArrayRef<KnownArgument>) {
    return std::nullopt;
  }
};

} // namespace cusym

#endif
