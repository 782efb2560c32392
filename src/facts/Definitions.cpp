#include "cusym/facts/Definitions.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cusym {

ArrayRef<Definition> Reaching::at(const Node &Reference) const {
  const auto It = ByUse.find(&Reference);
  return It == ByUse.end() ? ArrayRef<Definition>() : ArrayRef(It->second);
}

ArrayRef<const Node *> Reaching::usesOf(const Node *Store) const {
  const auto It = Uses.find(Store);
  return It == Uses.end() ? ArrayRef<const Node *>() : ArrayRef(It->second);
}

ArrayRef<const Node *> Definitions::aliases(const Node &Reference) const {
  bool IsAddress = false;
  for (const Node *N = &Reference;; N = N->Parent) {
    if (const auto *Var = dyn_cast_or_null<VarDecl>(N->Initialises);
        Var && Var->hasLocalStorage() &&
        (IsAddress || Var->getType()->isReferenceType())) {
      const ArrayRef<const Node *> Uses = Index.references(Var);
      // A lambda may use the alias at any time.
      return llvm::all_of(Uses,
                          [&](const Node *Use) { return Use->In == N->In; })
                 ? Uses
                 : ArrayRef<const Node *>();
    }
    const Node *P = N->Parent;
    if (!P || P->isCast(CK_LValueToRValue) ||
        !(P->isWrapper() || P->operandOf(UO_AddrOf) ||
          P->is<CastExpr, MemberExpr, InitListExpr>()))
      return {};
    IsAddress |= P->operandOf(UO_AddrOf) || P->isCast(CK_ArrayToPointerDecay);
  }
}

/// Runs the solver with each path tagged by the store that it last passed.
class Definitions::Finder {
public:
  Finder(const Definitions &Owner, const Cell &Where, const Invocation &Run,
         Reaching &Result)
      : Run(Run), Flow(Run.flow()), Result(Result) {
    const VarDecl *Var = Where.variable();
    bool OnlyInitialised = true;
    for (const Store &S : Owner.Changes.to(Where.Holder)) {
      const Overlap Hit = covers(S.Target, Where.Path);
      if (Hit == Overlap::No || S.Kind == Store::Returns)
        continue;
      const bool IsOwn = S.At->In == &Run.body();
      if (S.defines() && !S.isNull())
        (IsOwn ? Result.Own : Result.Foreign).push_back(S.At);
      if (!IsOwn)
        continue;
      OnlyInitialised &= S.Kind == Store::Initialises;
      Events[S.At].push_back({&S, Hit == Overlap::Yes});
      if (S.defines())
        Result.Uses.try_emplace(S.At);
    }
    Result.Uses.try_emplace(nullptr);
    for (const Node *Ref : Owner.Changes.references(Where.Holder)) {
      if (Ref->In != &Run.body()) {
        Result.Elsewhere.push_back(Ref);
        continue;
      }
      const ArrayRef<const Node *> Aliases = Owner.aliases(*Ref);
      for (const Node *Read : Aliases.empty() ? ArrayRef(Ref) : Aliases)
        Watched[Read].push_back(Ref);
      for (const Node *N = Ref; !Aliases.empty() && !N->Initialises;
           N = N->Parent)
        Aliased.insert(N);
    }
    if (!OnlyInitialised) {
      explore(Var && Var->hasLocalStorage() ? Owner.Index.declaration(Var)
                                            : nullptr);
      return;
    }
    const Tag Only{Events.empty() ? nullptr : Events.begin()->first};
    for (const Node *Read : llvm::make_first_range(Watched))
      note(*Read, Only);
    Result.AtExit.push_back(definition(Only));
  }

private:
  enum Flags : unsigned { Replaced = 1, Updated = 2, Exposed = 4, Lost = 8 };
  struct Event {
    const Store *By;
    bool IsExact;
  };

  Definition definition(Tag T) const {
    const auto It = Events.find(T.At);
    return {It == Events.end()
                ? nullptr
                : llvm::find_if(It->second,
                                [](const Event &E) { return E.By->defines(); })
                      ->By,
            (T.Flags & Replaced) != 0,
            (T.Flags & Updated) != 0,
            (T.Flags & Exposed) != 0,
            (T.Flags & Lost) != 0,
            (T.Flags & Replaced) == 0};
  }

  void note(const Node &Read, Tag T) {
    const Definition New = definition(T);
    auto &All = Result.ByUse[&Read];
    auto *Old =
        llvm::find_if(All, [&](const Definition &D) { return D.By == New.By; });
    if (Old != All.end()) {
      Old->MayBeReplaced |= New.MayBeReplaced;
      Old->IsUpdated |= New.IsUpdated;
      Old->IsExposed |= New.IsExposed;
      Old->IsLost |= New.IsLost;
      Old->Survives |= New.Survives;
      return;
    }
    All.push_back(New);
    for (const Node *Ref : Watched[&Read])
      if (Noted.insert({T.At, Ref}).second)
        Result.Uses[T.At].push_back(Ref);
  }

  void apply(const Event &E, Paths &Here) const {
    const Store &S = *E.By;
    auto Flag = [&](unsigned Flags) {
      // A store that repeats in a loop puts the same value in other elements.
      Here.retag(
          [&](Tag T) { return T.At == S.At ? T : Tag{T.At, T.Flags | Flags}; });
    };
    if (!S.defines())
      return Flag(S.Kind == Store::Updates ? Updated
                  : Aliased.contains(S.At) ? Exposed
                                           : Exposed | Lost);
    Paths New = Here;
    New.retag([&](Tag T) {
      return Tag{S.At,
                 S.Kind == Store::Initialises ? 0 : T.Flags & (Exposed | Lost)};
    });
    if (E.IsExact &&
        (S.Kind == Store::Initialises || S.Kind == Store::Assigns)) {
      Here = std::move(New);
      return;
    }
    if (S.Kind != Store::Appends)
      Flag(Replaced);
    for (const Paths::Group &G : New.Groups)
      Here.add(G);
  }

  /// Only the part of the body between the declaration and the last use is
  /// visited, or many holders in one body would take quadratic time.
  void explore(const Node *Declaration) {
    Window W;
    if (Declaration && Declaration->In == &Run.body()) {
      W = {Flow.position(*Declaration), 0};
      for (const Node *At : llvm::make_first_range(Events))
        W.First = std::min(W.First, Flow.position(*At));
      for (const Node *Ref : llvm::make_first_range(Watched))
        W.Last = std::max(W.Last, Flow.position(*Ref));
      W = Flow.withLoops(W);
    }
    const Paths AtExit = Run.explore(W, [&](const Node &N, Paths &Here) {
      if (Watched.count(&N))
        for (const Paths::Group &G : Here.Groups)
          note(N, G.Mark);
      if (const auto It = Events.find(&N); It != Events.end())
        for (const Event &E : It->second)
          apply(E, Here);
    });
    for (const Paths::Group &G : AtExit.Groups)
      Result.AtExit.push_back(definition(G.Mark));
  }

  const Invocation &Run;
  const ControlFlow &Flow;
  Reaching &Result;
  llvm::DenseMap<const Node *, SmallVector<Event, 1>> Events;
  /// The places where the cell is read, and the references that they stand for.
  llvm::MapVector<const Node *, SmallVector<const Node *, 1>> Watched;
  /// The expressions that give the holder's address to a local.
  llvm::DenseSet<const Node *> Aliased;
  llvm::DenseSet<std::pair<const Node *, const Node *>> Noted;
};

const Reaching &Definitions::of(const Cell &Where,
                                const Invocation &Run) const {
  const auto [Entry, IsNew] = Known.try_emplace({&Run, Where});
  if (IsNew)
    const Finder Find(*this, Where, Run, Entry->second);
  return Entry->second;
}

} // namespace cusym
