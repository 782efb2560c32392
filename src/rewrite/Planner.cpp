#include "rewrite/Planner.h"
#include "rewrite/Guard.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether \p U must see the same value as the other uses of its shadow.
static bool sharesShadow(const Use &U, const FixOptions &Options) {
  return !Options.Explained.contains(U.Ref) &&
         llvm::any_of(U.OnShadow, [&](const Sink &End) {
           return End.Kind != Sink::Freed &&
                  !(End.mayReadOnHost() && isFoldable(*U.Var));
         });
}

/// The use that \p R makes reach the device, or null.
static const Use *converted(const FixRequest &R) {
  return R.Propose ? nullptr : R.Converts;
}

/// All instances of a variable template stand or fall together.
static SourceLocation keyOf(const VarDecl &Var) { return Var.getLocation(); }

namespace {

class Planner {
public:
  Planner(const Facts &Known, ArrayRef<Duplicates> Requests,
          const FixOptions &Options)
      : S(Known, Options.ErrorCheckMacro), Requests(Requests),
        Options(Options) {
    for (const VarDecl *Var : Known.variables())
      for (const Node *Ref : S.Index.references(Var))
        if (Ref->variable())
          ReferencesAt[placeOf(*Ref)].push_back(Ref);
    Unparsed = namesInOtherConfigurations(
        S, [&](SourceLocation Loc) { return ReferencesAt.contains(Loc); });
  }

  FixPlan run() {
    for (const Duplicates &Same : Requests)
      Proposals.push_back(proposeForAll(Same));
    // An edit can fail late, and then takes its variable out of the next round.
    std::vector<Edit> Edits, Guessed;
    std::optional<Editor> E, Guesses;
    do {
      holdBackVariables();
      spreadAssumptions();
      Edits = apply(/*Guesses=*/false, E.emplace(S, Requests.size()));
      for (const auto &[Owner, What] : E->assumptions())
        Proposals[Owner].Assumes = What;
    } while (withdraw(*E) || !E->assumptions().empty());
    do {
      holdBackVariables();
      Guessed = apply(/*Guesses=*/true,
                      Guesses.emplace(*E, Requests.size(), firstGuessed()));
    } while (withdraw(*Guesses));
    llvm::append_range(Edits, Guessed);
    return collect(Edits, E->edits(), Guesses->edits());
  }

private:
  SourceLocation placeOf(const Node &Ref) const {
    return S.Src.manager().getFileLoc(Ref.expr()->getExprLoc());
  }

  Proposal proposeForUse(const Use &U) {
    if (S.Known.spaceOf(*U.Var) == MemorySpace::Shared)
      return Proposal::refuse(
          "shared memory exists only while a block runs; "
          "use a __device__ variable, or a kernel argument");
    if (U.Ends.has(Sink::Freed))
      return Proposal::refuse("the variable is not allocated, so it needs no "
                              "freeing; remove the call");
    if (isFoldable(*U.Var) &&
        llvm::any_of(U.Ends.Sinks, [](const Sink &F) { return F.writes(); }))
      return Proposal::refuse(
          "the variable is const; declare it without 'const'");
    const auto [Table, IsFirst] = Tables.try_emplace(U.Var);
    if (IsFirst)
      Table->second = rewriteTable(U, S);
    if (IsFirst && !Table->second)
      Table->second = rewriteHostOnly(U, S);
    if (const std::optional<Proposal> &P = Table->second)
      return *P;
    if (widestPart(*U.Ref).type().isVolatileQualified() &&
        U.Ends.has(Sink::Write) && S.Others.mayWaitForHost(*U.Ref))
      return Proposal::refuse(
          "a running kernel may be waiting for the host, and a blocking copy "
          "would wait for that kernel; copy asynchronously in a non-blocking "
          "stream, or use mapped memory");
    if (const StringRef Why = textObstacle(*U.Ref, S); !Why.empty())
      return Proposal::refuse(Why);
    const auto [Entry, IsNew] = Mirrors.try_emplace(U.Var);
    if (IsNew && !isFoldable(*U.Var))
      Entry->second = rewriteMirrors(*U.Var, S);
    if (const auto It = Entry->second.find(&U); It != Entry->second.end())
      return It->second;
    for (auto *Rewriter : {rewriteCopy, rewriteLookup, rewriteAlias})
      if (std::optional<Proposal> P = Rewriter(U, S))
        return *P;
    if (std::optional<Proposal> P = rewriteAccess(widestPart(*U.Ref), S))
      return *P;
    return Proposal::refuse(
        "the reference or pointer outlives this code, or goes where it cannot "
        "be followed; pass the symbol on, and copy at each access");
  }

  Proposal propose(const FixRequest &Request) {
    Proposal P = Request.Propose    ? Request.Propose(S)
                 : Request.Converts ? proposeForUse(*Request.Converts)
                                    : Proposal();
    const Use *U = converted(Request);
    for (const Rewrite &R : P.Rewrites) {
      if (!extentOf(R))
        return Proposal::refuse(InMacroBody);
      for (const Node *At : {R.At, R.CallsAt, U ? U->Ref : nullptr})
        if (const StringRef Why = At && R.AddsCalls ? callObstacle(*At, S) : "";
            !Why.empty())
          return Proposal::refuse(Why);
    }
    P.Assumes = S.Doubts.assumptionOf(P, U);
    return P;
  }

  /// Makes \p P wait for the work that its copy at \p U would overtake.
  /// Returns whether there is any.
  bool addWait(Proposal &P, const Use &U) const {
    if (llvm::none_of(P.Rewrites, std::mem_fn(&Rewrite::AddsCalls)) ||
        !S.Others.overtakes(U))
      return false;
    const Node *First = U.Ref;
    for (const Rewrite &R : P.Rewrites)
      First = R.At->First < First->First ? R.At : First;
    const Proposal Wait = waitBefore(*First, nullptr, {}, S);
    // A statement that queues work itself has no place for the wait.
    if (Wait.Rewrites.empty() || (!Wait.Rewrites[0].At->is<Expr>() &&
                                  S.Code.reachesDevice(*Wait.Rewrites[0].At))) {
      P.Assumes =
          "the kernels in other streams that use the variable have finished";
      return true;
    }
    P.Rewrites.push_back(Wait.Rewrites[0]);
    P.Text = "wait for the device, and " + P.Text;
    P.Assumes = Wait.Assumes;
    return true;
  }

  std::optional<Span> extentOf(const Rewrite &R) const {
    if (R.Extent)
      return R.Extent;
    return R.At->is<Expr>() ? S.Src.span(*R.At) : S.Src.statement(*R.At);
  }

  /// The one proposal that serves all of \p Group.
  Proposal proposeForAll(const Duplicates &Group) {
    if (Options.HasErrors)
      return Proposal::refuse("the file has errors, so not every use is known");
    if (const Use *U = converted(*Group[0])) {
      llvm::SmallPtrSet<const Node *, 2> Own;
      for (const FixRequest *R : Group)
        Own.insert(R->Converts->Ref);
      for (const Node *Other : ReferencesAt[placeOf(*U->Ref)])
        if (const StringRef Why =
                Own.contains(Other) ||
                        (Other->In->OnHost
                             ? !S.Known.execution().runsOnHost(*Other)
                             : !S.Known.execution()
                                    .general(*Other->In)
                                    .reaches(*Other))
                    ? ""
                    : sharingObstacle(*U->Ref, *Other);
            !Why.empty())
          return Proposal::refuse(Why);
    }
    Proposal Best = propose(*Group[0]);
    for (const FixRequest *Duplicate : llvm::drop_begin(Group)) {
      Proposal P = Best.Rewrites.empty() ? Best : propose(*Duplicate);
      if (P.Rewrites.empty())
        return P;
      auto Same = [&](const Rewrite &A, const Rewrite &B) {
        return A.Kind == B.Kind && extentOf(A) == extentOf(B);
      };
      if (P.Rewrites.size() != Best.Rewrites.size() ||
          !llvm::all_of_zip(P.Rewrites, Best.Rewrites, Same))
        return Proposal::refuse("a macro or template uses this text in "
                                "different ways; write each use out");
      for (auto [Kept, Other] : llvm::zip(Best.Rewrites, P.Rewrites))
        if (Other.Caution > Kept.Caution)
          Kept = Other;
      Best.Assumes = std::max(Best.Assumes, P.Assumes);
    }
    for (const FixRequest *R : Group)
      if (const Use *U = converted(*R); U && addWait(Best, *U))
        break;
    return Best;
  }

  /// A program can work by using only the shadow, so a variable is converted
  /// either everywhere or nowhere.
  void holdBackVariables() {
    llvm::DenseSet<const Use *> Served;
    for (const auto &[Group, P] : llvm::zip(Requests, Proposals))
      for (const FixRequest *R : Group)
        if (!P.Rewrites.empty())
          Served.insert(converted(*R));
    for (const Use &U : S.Known.uses())
      if (sharesShadow(U, Options) && !Served.contains(&U))
        Held.try_emplace(keyOf(*U.Var), &U);
    for (auto [Group, P] : llvm::zip(Requests, Proposals)) {
      const Use *U = converted(*Group[0]);
      // A table that the host only reads gets the same values on both sides.
      if (!U || P.Rewrites.empty() ||
          P.Rewrites[0].Kind == Rewrite::Declaration)
        continue;
      const auto [Hidden, IsNew] = HiddenUses.try_emplace(U->Var);
      if (IsNew)
        Hidden->second = Unparsed.contains(U->Var->getName())
                             ? "code that an #if leaves out of this build "
                               "names the variable too, and would keep using "
                               "the shadow; convert that use first"
                             : hiddenUse(*U->Var, S);
      if (!Hidden->second.empty())
        P = Proposal::refuse(Hidden->second);
      else if (const Use *Other = Held.lookup(keyOf(*U->Var)))
        P = Proposal::refuse(("the use of '" + U->Var->getName() +
                              "' on line " + lineOf(*Other->Ref) +
                              " stays as it is, and the two must see the same "
                              "value; convert that one first")
                                 .str());
    }
  }

  /// What the fix of one use assumes, the fix of its whole variable does.
  void spreadAssumptions() {
    llvm::DenseMap<SourceLocation, std::string> Assumed;
    for (const auto &[Group, P] : llvm::zip(Requests, Proposals))
      if (const Use *U = converted(*Group[0]); U && !P.Assumes.empty())
        Assumed.try_emplace(keyOf(*U->Var), P.Assumes);
    for (auto [Group, P] : llvm::zip(Requests, Proposals))
      if (const Use *U = converted(*Group[0]))
        P.Assumes = Assumed.lookup(keyOf(*U->Var));
  }

  /// The name of the first variable that a guess converts.
  StringRef firstGuessed() const {
    for (const auto &[Group, P] : llvm::zip(Requests, Proposals))
      if (const Use *U = converted(*Group[0]); U && P.isGuess())
        return U->Var->getName();
    return "Other";
  }

  std::string lineOf(const Node &N) const {
    return std::to_string(
        S.Src.manager().getExpansionLineNumber(N.S->getBeginLoc()));
  }

  /// Makes the edits of all guesses, or of all certain fixes.
  std::vector<Edit> apply(bool Guesses, Editor &E) const {
    using Key = std::tuple<Span, Rewrite::Shape, SourceLocation>;
    std::map<Key, std::pair<const Rewrite *, unsigned>> Ordered;
    for (const auto &[I, P] : llvm::enumerate(Proposals))
      for (const Rewrite &R : P.isGuess() == Guesses ? ArrayRef(P.Rewrites)
                                                     : ArrayRef<Rewrite>()) {
        auto &[Kept, First] =
            Ordered
                .try_emplace({extentOf(R).value_or(Span()), R.Kind, R.Subject},
                             &R, I)
                .first->second;
        if (R.Caution > Kept->Caution)
          Kept = &R;
        E.edits().workFor(I);
        E.edits().join(First);
      }
    for (const auto &[Where, What] : Ordered) {
      E.edits().workFor(What.second);
      E.settleBefore(std::get<Span>(Where));
      What.first->Apply(E);
    }
    return E.finish();
  }

  /// Drops the proposals that \p E refused. Returns whether there were any.
  bool withdraw(const Editor &E) {
    for (const auto &[Owner, Why] : E.refusals())
      Proposals[Owner] = Proposal::refuse(Why);
    return !E.refusals().empty();
  }

  static FixItHint hintOf(const Edit &E) {
    return FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(E.Where.Begin, E.Where.End), E.Text);
  }

  static bool copiesInLoop(const Proposal &P) {
    return llvm::any_of(P.Rewrites, [](const Rewrite &R) {
      for (const Node *N = R.At; N; N = N->Above)
        if (N->isRepeated())
          return R.Kind == Rewrite::Access || R.Kind == Rewrite::MirrorScope;
      return false;
    });
  }

  FixPlan collect(ArrayRef<Edit> Edits, const EditBuffer &Certain,
                  const EditBuffer &Guessed) {
    FixPlan Plan;
    llvm::IntEqClasses Groups(Requests.size());
    llvm::MapVector<SourceLocation, unsigned> FirstUse;
    Plan.Fixes.resize(Requests.size());
    for (unsigned I = 0; I < Requests.size(); ++I) {
      Fix &F = Plan.Fixes[I];
      const Proposal &P = Proposals[I];
      F.Level = P.Rewrites.empty() ? Safety::None
                : P.isGuess()      ? Safety::Guess
                                   : Safety::Certain;
      F.Text = P.Text +
               (F.Level == Safety::Guess ? ", assuming that " + P.Assumes : "");
      F.CopiesInLoop = F.Level == Safety::Certain && copiesInLoop(P);
      Groups.join(I, (P.isGuess() ? Guessed : Certain).leader(I));
      if (const Use *U = converted(*Requests[I][0]);
          U && F.Level != Safety::None)
        Groups.join(I, FirstUse.insert({keyOf(*U->Var), I}).first->second);
    }
    // Each guess is taken or left alone, so its first holds all of its group.
    for (const Edit &E : Edits)
      Plan.Fixes[Proposals[E.Owner].isGuess() ? Groups.findLeader(E.Owner)
                                              : Certain.leader(E.Owner)]
          .Edits.push_back(hintOf(E));
    for (const auto &[I, F] : llvm::enumerate(Plan.Fixes)) {
      F.Group = Groups.findLeader(I);
      if (F.Level == Safety::Certain)
        llvm::append_range(Plan.GroupEdits[F.Group], F.Edits);
      if (F.Level != Safety::Guess || F.Group == I)
        continue;
      const Use *U = converted(*Requests[F.Group][0]);
      F = {Safety::None,
           "the guess for line " +
               lineOf(U ? *U->Ref : *Proposals[F.Group].Rewrites[0].At) +
               " makes this change too",
           {}};
    }
    for (const auto &[Key, I] : FirstUse)
      if (Plan.Fixes[I].Level == Safety::Certain)
        Plan.Converts[Plan.Fixes[I].Group].push_back(
            Requests[I][0]->Converts->Var);
    return Plan;
  }

  const Survey S;
  ArrayRef<Duplicates> Requests;
  const FixOptions &Options;
  std::vector<Proposal> Proposals;
  llvm::StringSet<> Unparsed;
  llvm::DenseMap<SourceLocation, SmallVector<const Node *, 1>> ReferencesAt;
  std::map<const VarDecl *, llvm::DenseMap<const Use *, Proposal>> Mirrors;
  std::map<const VarDecl *, std::optional<Proposal>> Tables;
  llvm::DenseMap<SourceLocation, const Use *> Held;
  llvm::DenseMap<const VarDecl *, StringRef> HiddenUses;
};

} // namespace

FixPlan planFixes(const Facts &Known, ArrayRef<Duplicates> Requests,
                  const FixOptions &Options) {
  // Surveying the code is not free, and most files ask for nothing.
  FixPlan Plan;
  if (llvm::any_of(Requests, [](const Duplicates &Group) {
        return Group[0]->Converts || Group[0]->Propose;
      }))
    Plan = Planner(Known, Requests, Options).run();
  Plan.Fixes.resize(Requests.size());
  llvm::DenseSet<SourceLocation> Done;
  for (const auto &[Group, Variables] : Plan.Converts)
    for (const VarDecl *Var : Variables)
      Done.insert(keyOf(*Var));
  for (const Use &U : Known.uses())
    if (sharesShadow(U, Options) && Done.insert(keyOf(*U.Var)).second)
      Plan.Unconverted.push_back(U.Var);
  return Plan;
}

} // namespace cusym
