// The worklist behind follow(). Flow.cpp steps through expressions,
// FlowCalls.cpp through calls and FlowStores.cpp through variables.
#ifndef CUSYM_ANALYSIS_TRACER_H
#define CUSYM_ANALYSIS_TRACER_H

#include "cusym/Flow.h"
#include <map>
#include <set>

namespace cusym {
struct RuntimeFunction;

/// How to get from the value of an expression to the traced object. The null
/// route means that the expression is the object, or a part of it.
struct Route {
  enum Kind { Deref, Member, Element };
  static constexpr int64_t AnyIndex = -1;

  Kind Is;
  const clang::FieldDecl *Field;
  int64_t Index;
  const Route *Rest;

  bool operator<(const Route &R) const {
    return std::tie(Is, Field, Index, Rest) <
           std::tie(R.Is, R.Field, R.Index, R.Rest);
  }
};

inline bool startsWith(const Route *R, Route::Kind Kind) {
  return R && R->Is == Kind;
}
inline bool isPlainPointer(const Route *R) {
  return startsWith(R, Route::Deref) && !R->Rest;
}

class Tracer {
public:
  Tracer(const CodeIndex &Index, const ProjectFunctions &Project)
      : Index(Index), Project(Project) {}

  Flow run(const Node &From, Start How);

private:
  /// How sure it is that an expression holds the traced value and no other.
  enum Certainty {
    Sure,
    /// Other values get here on other paths, which a test may tell apart.
    Joined,
    /// Other values share the table or field.
    Mixed
  };

  /// A way for a value to leave a function: as its result (Through is null),
  /// or stored through a parameter or `this` (Through is the function).
  struct Exit {
    const clang::Decl *Through;
    const Route *R;
    Certainty Level;
    bool operator<(const Exit &E) const {
      return std::tie(Through, R, Level) < std::tie(E.Through, E.R, E.Level);
    }
  };

  /// One function entered with one value. All callers share the walk of its
  /// body, and each gets back only what its own argument led to.
  struct Frame {
    const Body *Callee = nullptr;
    std::vector<std::pair<const Node *, Frame *>> Callers;
    std::vector<Exit> Exits;
  };

  struct State {
    const Node *At;
    const Route *R;
    /// Null when the function was not entered through a call.
    Frame *In;
    Certainty Level;

    State at(const Node &N) const { return {&N, R, In, Level}; }
    State with(const Route *New) const { return {At, New, In, Level}; }
    State atLeast(Certainty C) const { return {At, R, In, std::max(Level, C)}; }
  };

  const Route *prepend(Route::Kind Kind, const Route *Rest,
                       int64_t At = Route::AnyIndex,
                       const clang::FieldDecl *Field = nullptr);
  void reach(State S);
  void end(State S, Fate::Kind Kind,
           Fate::Placement Expected = Fate::Placement::Either);

  void step(State S);
  void stepCast(State S, const clang::CastExpr &Cast);
  void stepInteger(State S);
  void stepUnary(State S, const clang::UnaryOperator &Op);
  void stepBinary(State S, const clang::BinaryOperator &Op);
  void stepMember(State S, const clang::MemberExpr &Member);
  void stepInitList(State S, const clang::InitListExpr &List);
  void stepElement(State S, const Node &Result, const Node *Subscript);

  void stepCall(State S, const Call &C);
  void stepRuntime(State S, const Call &C, const RuntimeFunction &Function);
  void stepLibrary(State S, const Call &C);
  bool stepContainer(State S, const Call &C);
  void enter(State S, const Call &C, const Body &Callee);
  void leave(State S, const clang::Decl *Through);
  void resume(const Exit &E, const Node &CallSite, Frame *In);

  void initialise(State S);
  void store(State S, const Node &Target);
  void assign(State S, const clang::Decl &Holder,
              llvm::ArrayRef<const Node *> References);
  const Node *overwrite(const Node &Reference, const Route *R) const;
  bool isReassigned(const clang::FieldDecl &Field) const;

  const CodeIndex &Index;
  const ProjectFunctions &Project;
  std::set<Route> Routes;
  std::map<std::tuple<const Body *, int, const Route *, Certainty>, Frame>
      Frames;
  std::set<std::tuple<const Node *, const Route *, Frame *, Certainty>> Seen;
  std::set<std::pair<const Body *, Exit>> Returned;
  /// Where the traced value is stored.
  llvm::DenseSet<const Node *> Definitions;
  std::deque<State> Work;
  /// Whether a pointer that holds the address is overwritten through an alias,
  /// as when a table of symbols is turned into one of device addresses.
  bool ResolvedInPlace = false;
  Flow Result;
};

} // namespace cusym

#endif
