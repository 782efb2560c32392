// What follows an event, along the control flow of the whole program.
//
//   void Pool::grow() { cudaFree(ages); ... }     the event, on "this, ages"
//   pool.grow();                                  an occurrence of it, on
//   step();                                       "pool, ages"; a launch
//   follows
//
// An event is seen from each function that leads to it. A search goes on from
// there, and steps over a call by what a search of its callee gives. That is
// worked out once for each function, so there is no budget to run out of.
#ifndef CUSYM_PROGRAM_SEARCH_H
#define CUSYM_PROGRAM_SEARCH_H

#include "program/LinkedProgram.h"
#include "llvm/ADT/MapVector.h"

namespace cusym::program {

/// A summary's Path, in the terms of the linked program.
struct Object {
  /// The root is a global, or else a local or a parameter of a function.
  const Symbol *Global = nullptr;
  const Routine *In = nullptr;
  summary::Path::KindTy Kind = summary::Path::Unknown;
  uint32_t Number = 0;
  llvm::SmallVector<const Symbol *, 2> Members = {};
  int Depth = 0;
  bool IsPart = false;

  static Object of(const summary::Path &P, const Routine &In,
                   const LinkedProgram &Program);
  /// The source of the upload \p E, or the object of the action.
  static Object of(const Event &E, const LinkedProgram &Program) {
    return of(E.Upload ? E.Upload->Data.Source : E.Action->Object, *E.In,
              Program);
  }
  /// The object that the method \p In is called on.
  static Object thisOf(const Routine &In) {
    return {nullptr, &In, summary::Path::Parameter};
  }

  /// Whether it stands for just one object.
  bool isDefinite() const { return Kind != summary::Path::Unknown && !IsPart; }
  /// Whether only a caller can tell its holder.
  bool isParameter() const {
    return Kind == summary::Path::Parameter && Members.empty();
  }
  /// Null for a local or a parameter.
  const Symbol *holder() const {
    return Members.empty() ? Global : Members.back();
  }
  bool hasRootOf(const Object &Other) const {
    return std::tie(Global, In, Kind, Number) ==
           std::tie(Other.Global, Other.In, Other.Kind, Other.Number);
  }
  bool hasHolderOf(const Object &Other) const {
    return holder() == Other.holder() && (holder() || hasRootOf(Other));
  }
  /// Whether the two have the same root and members.
  bool hasPathOf(const Object &Other) const {
    return hasRootOf(Other) && Members == Other.Members;
  }
};

/// The linked stores to the holder of \p Of, in any object, and its frees.
llvm::SmallVector<const Event *> actionsOn(const Object &Of);

/// An event, as seen from its own function or from one that leads there.
struct Occurrence {
  /// The event or a call, and the occurrence in the callee of that.
  const Event *At;
  const Occurrence *Inner;
  /// The event's object, as this function names it.
  Object Of;

  const Event &event() const { return Inner ? Inner->event() : *At; }
};

/// The occurrences of \p E on \p Of, from the inside out. The callers of a
/// function are asked for, and taken, if its occurrence \p GoesOn.
std::deque<Occurrence>
occurrencesOf(const Event &E, Object Of, const LinkedProgram &Program,
              llvm::function_ref<bool(const Occurrence &)> GoesOn = nullptr);

class Search {
public:
  /// What an event means to a search.
  enum Meaning {
    Nothing,
    /// All that may come after it is in order.
    Excuse,
    /// What is looked for. The search goes on past the second kind.
    Goal,
    Waypoint,
  };
  /// A goal, and the event that leads there in the function that is searched.
  struct Hit {
    const Event *Through, *Goal;
  };

  /// The kinds of path that get to some point, as a set of bits.
  enum Paths : unsigned { Plain = 1, Excused = 2, Failed = 4 };

  struct Outlook {
    /// The goals that no path gets to after an excuse.
    llvm::SmallVector<Hit> hits() const;
    /// Whether every path, failures aside, gets to a goal before any excuse.
    bool isInevitable() const {
      return !MeetsExcuse && !(AtExit & Plain) && !Goals.empty();
    }

    llvm::MapVector<std::pair<const Event *, const Event *>, unsigned> Goals;
    unsigned AtExit = 0;
    bool MeetsExcuse = false, MeetsUnseenCode = false;
  };

  explicit Search(std::function<Meaning(const Event &)> Judge)
      : Judge(std::move(Judge)) {}

  /// From the event to the end of the occurrence's function.
  const Outlook &after(const Occurrence &Start);
  /// From the moment \p Start to the end of \p In.
  Outlook from(const Routine &In, summary::Moment Start);

private:
  void walk(const Routine &In, summary::Moment Start, bool IsAfter,
            unsigned Reaching, Outlook &Out);
  unsigned pass(const Event &E, unsigned Reaching, Outlook &Out);
  const Outlook &whole(const Routine &R);

  std::function<Meaning(const Event &)> Judge;
  std::map<const Routine *, Outlook> Wholes;
  /// By the events of an occurrence, from the outside in.
  std::map<std::vector<const Event *>, Outlook> Afters;
};

/// Whether none of \p Events can run in code that a search from \p Start has
/// not seen. The function of \p Start is taken not to be entered again.
bool areAllSeen(llvm::ArrayRef<const Event *> Events, const Occurrence &Start,
                const Search::Outlook &Found, const LinkedProgram &Program);

} // namespace cusym::program

#endif
