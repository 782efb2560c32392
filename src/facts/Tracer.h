// The worklist behind follow(). Flow.cpp steps through expressions, and each
// other Flow*.cpp through one kind of call or store.
//
// A state is an expression and the route from its value to the traced object:
//
//   Args args;
//   args.in = table;      table: (none)   after the decay: *
//   launch(&args);        args: .in *     &args: * .in *
#ifndef CUSYM_FACTS_TRACER_H
#define CUSYM_FACTS_TRACER_H

#include "cusym/facts/Facts.h"
#include <set>

namespace cusym {

class Tracer {
public:
  explicit Tracer(const Facts &F) : F(F), Index(F.index()) {}

  Flow run(const Node &From, Start How);

private:
  struct Frame;

  struct State {
    const Node *At;
    Route R;
    const Invocation *Run = nullptr;
    /// Null when the function was not entered through a call.
    Frame *In = nullptr;
    /// The position from which other values get here on other paths. A test
    /// after it may tell them apart.
    std::optional<unsigned> Joined = std::nullopt;
    /// Whether other values get here in a way that no test is seen to govern.
    bool Mixed = false;

    State at(const Node &N) const { return {&N, R, Run, In, Joined, Mixed}; }
    State with(Route New) const;
    /// The state whose value leads to this one's by \p Step.
    State behind(Selector Step) const { return with(Route{Step} + R); }
    State mixed(bool If = true) const {
      return {At, R, Run, In, Joined, Mixed || If};
    }
    State joined(const Node &Where) const;
    /// Whether the traced value may be kept from \p N while others get there.
    bool isDoubtful(const Node &N) const;
    auto key() const { return std::tie(At, R, Run, In, Joined, Mixed); }
    bool operator<(const State &S) const { return key() < S.key(); }
  };

  /// A way for a value to leave a function: as its result (Through is null),
  /// or stored through a parameter or `this` (Through is the function).
  struct Exit {
    const clang::Decl *Through;
    Route R;
    bool Mixed;
    auto key() const { return std::tie(Through, R, Mixed); }
    bool operator<(const Exit &E) const { return key() < E.key(); }
    bool operator==(const Exit &E) const { return key() == E.key(); }
  };

  /// One invocation entered with one value. All callers share the walk of its
  /// body, and each gets back only what its own argument led to.
  struct Frame {
    const Invocation *Callee = nullptr;
    std::vector<State> Callers;
    std::vector<Exit> Exits;
  };

  /// A value that the library's holders may have: its type, the route on from
  /// it, and its place in a pair or a tuple.
  struct Content {
    clang::QualType Type;
    Route R;
    int64_t Position = Selector::AnyIndex;
  };

  // Flow.cpp
  void begin(const Node &From);
  void finish();
  void reach(const State &S);
  void extend(const Node &N);
  void end(const State &S, Sink::KindTy Kind,
           Sink::Placement Expected = Sink::Placement::Either,
           const ExternalSink *Far = nullptr);
  void step(const State &S);
  void stepCast(const State &S, const clang::CastExpr &Cast);
  void stepInteger(const State &S);
  void stepBinary(const State &S, const clang::BinaryOperator &Op);
  void stepMember(State S, const clang::MemberExpr &Member);
  void stepElement(const State &S, const Node &Element,
                   std::optional<int64_t> Position);

  // FlowCalls.cpp
  void stepCall(const State &S, const Call &C);
  void stepKernel(const State &S);
  void stepRuntime(const State &S, const Call &C);
  void stepDescriptor(const State &S);
  void stepRole(const State &S, Role Plays, std::optional<CopyKind> Kind);
  void enter(State S, const Call &C, const Body &Callee);
  void leave(const State &S, const clang::Decl *Through);
  void resume(const Exit &E, const State &Caller);
  void destroy(const State &S, const clang::CXXRecordDecl &Class);

  // FlowLibraries.cpp
  void stepLibrary(const State &S, const Call &C);
  bool stepContainer(const State &S, const Call &C);

  // FlowHolders.cpp
  static Content contentOf(const State &S, clang::QualType Type);
  bool takeOut(const State &S, const Content &In, const Node &Out,
               int64_t Position);
  void stepHeldMember(const State &S, const clang::FieldDecl &Field);
  bool storeInHolder(const State &S, const Node &Target);
  bool storeBehindPointer(const State &S, const Node &Target);
  bool stepHolder(const State &S, const Call &C);
  bool stepPointerLike(const State &S, const Call &C);

  // FlowIndirect.cpp
  bool enterTargets(const State &S, const Call &C);
  void endInOtherTargets(const State &S);
  bool enterForwarded(const State &S, const Call &C);
  void hand(const State &S, const Call &C, const Body &Callee, bool IsCopied);
  void resumeInLibrary(const State &S, const Call &C,
                       const clang::Decl *Through);
  void enterOtherMethods(const State &S, const Body &From);

  // FlowFiles.cpp
  static Crossing crossingOf(const Exit &E,
                             const clang::FunctionDecl &Function);
  const ExternalFlow *cross(const State &S, const Crossing &Way);
  bool enterOtherFile(const State &S, const Call &C);

  // FlowStores.cpp
  void assignHeld(const State &S, const clang::Decl &Holder, const Node *Store);
  void initialise(const State &S);
  void store(const State &S, const Node &Target);
  void assign(const State &S, const clang::Decl &Holder, const Node *Store);
  void reachUse(const State &S, const Node &Reference, const Reaching &Known,
                const Node *Store);
  void reachElsewhere(const State &S, const Node &Reference, bool KeepsFrame);

  const Facts &F;
  const CodeIndex &Index;
  std::map<std::tuple<const Invocation *, int, Route, bool>, Frame> Frames;
  std::set<State> Seen;
  std::set<std::pair<const Invocation *, Exit>> Returned;
  /// Where the traced value is stored.
  llvm::DenseSet<const Node *> Stored;
  llvm::DenseMap<std::pair<const Node *, int>, size_t> SinkAt;
  std::deque<const State *> Work;
  const Node *Origin = nullptr;
  Flow Result;
};

} // namespace cusym

#endif
