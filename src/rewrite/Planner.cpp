#include "rewrite/Planner.h"
#include "rewrite/Guard.h"
#include "rewrite/Rewrite.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether \p M is a use of the shadow, so that fixing it alone would part it
/// from the other uses of that shadow.
static bool usesShadow(const Misuse &M) {
  return M.Of && M.Is != Mistake::HostConstRead && M.Cause &&
         M.Cause->Is != Fate::Freed;
}

/// All instances of a variable template stand or fall together.
static SourceLocation keyOf(const VarDecl &Var) { return Var.getLocation(); }

namespace {

class Planner {
public:
  Planner(const Analysis &A, const FixOptions &Options)
      : S(A, Options.ErrorCheckMacro), Options(Options) {
    for (const Misuse &M : A.misuses())
      Misuses.push_back(&M);
    for (const VarDecl *Var : A.variables())
      for (const Node *Ref : S.Index.references(Var))
        if (Ref->variable())
          ReferencesAt[placeOf(*Ref)].push_back(Ref);
    Unparsed = namesInOtherConfigurations(
        S, [&](SourceLocation Loc) { return ReferencesAt.contains(Loc); });
  }

  FixPlan run() {
    for (const Misuse *M : Misuses)
      Proposals.push_back(proposeForAll(*M));
    // An edit can fail late, and then takes its variable out of the next round.
    std::vector<Edit> Edits;
    std::optional<Editor> E;
    do {
      holdBackVariables();
      E.emplace(S, Misuses.size());
      std::vector<unsigned> Certain;
      for (unsigned I = 0; I < Proposals.size(); ++I)
        if (!Proposals[I].IsGuess)
          Certain.push_back(I);
      Edits = apply(Certain, *E);
      withdraw(*E);
    } while (!E->refusals().empty());
    return collect(Edits, E->edits());
  }

private:
  SourceLocation placeOf(const Node &Ref) const {
    return S.Src.manager().getFileLoc(Ref.expr()->getExprLoc());
  }

  Proposal proposeForUse(const Misuse &M) {
    const Use &U = *M.Of;
    if (S.A.spaceOf(*U.Var) == MemorySpace::Shared)
      return Proposal::refuse(
          "shared memory exists only while a block runs; "
          "use a __device__ variable, or a kernel argument");
    if (U.Ends.has(Fate::Freed))
      return Proposal::refuse("the variable is not allocated, so it needs no "
                              "freeing; remove the call");
    if (isFoldable(*U.Var) &&
        llvm::any_of(U.Ends.Fates, [](const Fate &F) { return F.writes(); }))
      return Proposal::refuse(
          "the variable is const; declare it without 'const'");
    if (const StringRef Why = deviceObstacle(U, S); !Why.empty())
      return Proposal::refuse(Why);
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

  Proposal propose(const Misuse &M) {
    switch (M.Is) {
    case Mistake::HostRead:
    case Mistake::HostWrite:
    case Mistake::HostAddress:
      return proposeForUse(M);
    case Mistake::HostConstRead:
    case Mistake::ConstUpload:
      return rewriteConst(M, S);
    case Mistake::DeviceAddressAccessed:
      if (M.At->expr()->isGLValue() &&
          !objectPath(*M.At, S.Index, Aliases::Stop) &&
          M.At->In == M.In->C.At->In && isOnlyAddress(*M.At))
        if (std::optional<Proposal> P = rewriteAccess(*M.At, S))
          return *P;
      return Proposal::refuse("copy the data with cudaMemcpy");
    case Mistake::DeviceAddressFreed:
      return Proposal::refuse("the address is not allocated; remove the call");
    case Mistake::DeviceAddressAsHost:
      return Proposal::refuse("either the kind is wrong, or the two addresses "
                              "are exchanged");
    case Mistake::ExternWithoutLinking:
    case Mistake::HeaderUpload:
    case Mistake::HeaderDownload:
      return {};
    default:
      return rewriteArgument(M, S);
    }
  }

  /// Whether \p Object is reached from a pointer by steps that a copy can take.
  static bool isOnlyAddress(const Node &Object) {
    return Object.inner().is<UnaryOperator, ArraySubscriptExpr, MemberExpr>();
  }

  std::optional<Span> extentOf(const Rewrite &R) const {
    if (R.Extent)
      return R.Extent;
    return R.At->is<Expr>() ? S.Src.span(*R.At) : S.Src.statement(*R.At);
  }

  /// The one proposal that serves \p M and its twins.
  Proposal proposeForAll(const Misuse &M) {
    if (Options.HasErrors)
      return Proposal::refuse("the file has errors, so not every use is known");
    if (!Options.IsReported(M))
      return {};
    if (const StringRef Why =
            usesShadow(M) ? sharingObstacle(M, ReferencesAt[placeOf(*M.At)])
                          : "";
        !Why.empty())
      return Proposal::refuse(Why);
    auto Checked = [&](const Misuse &Each) {
      Proposal P = propose(Each);
      for (const Rewrite &R : P.Rewrites) {
        if (!extentOf(R))
          return Proposal::refuse(InMacroBody);
        const StringRef Why = R.AddsCalls ? callObstacle(*R.At, S) : "";
        if (!Why.empty())
          return Proposal::refuse(Why);
      }
      return P;
    };
    Proposal Best = Checked(M);
    for (const Misuse &Twin : M.Twins) {
      Proposal P = Best.Rewrites.empty() ? Best : Checked(Twin);
      if (P.Rewrites.empty())
        return P;
      auto Same = [&](const Rewrite &A, const Rewrite &B) {
        return A.Is == B.Is && extentOf(A) == extentOf(B);
      };
      if (P.Rewrites.size() != Best.Rewrites.size() ||
          !llvm::all_of_zip(P.Rewrites, Best.Rewrites, Same))
        return Proposal::refuse("a macro or template uses this text in "
                                "different ways; write each use out");
      for (auto [Kept, Other] : llvm::zip(Best.Rewrites, P.Rewrites))
        if (Other.Caution > Kept.Caution)
          Kept = Other;
      Best.IsGuess |= P.IsGuess;
    }
    return Best;
  }

  /// Why \p Var's shadow may be in use in ways that draw no report.
  StringRef hiddenUse(const VarDecl &Var) const {
    if (Unparsed.contains(Var.getName()))
      return "code that an #if leaves out of this build names the variable "
             "too, "
             "and would keep using the shadow; convert that use first";
    if (S.A.isStaged(Var))
      return "the program copies between the variable and its shadow itself";
    for (const Use *U : S.A.usesOf(Var))
      if (U->Ends.has(Fate::Unknown))
        return "the variable's address also goes to code that cannot be seen, "
               "which would keep using the shadow; convert that use first";
    for (const Node *Ref : S.Index.references(&Var))
      if (mayRunUnseen(*Ref, S))
        return "a __host__ __device__ function that other code may call on the "
               "host uses "
               "the variable too; give it a host version first";
    return "";
  }

  /// A program can work by using only the shadow, so a variable is converted
  /// either everywhere or nowhere.
  void holdBackVariables() {
    for (unsigned I = 0; I < Misuses.size(); ++I)
      if (usesShadow(*Misuses[I]) && Proposals[I].Rewrites.empty())
        Held.try_emplace(keyOf(*Misuses[I]->Var), Misuses[I]);
    for (unsigned I = 0; I < Misuses.size(); ++I) {
      const Misuse &M = *Misuses[I];
      if (!usesShadow(M) || Proposals[I].Rewrites.empty())
        continue;
      const auto [Hidden, IsNew] = HiddenUses.try_emplace(M.Var);
      if (IsNew)
        Hidden->second = hiddenUse(*M.Var);
      const auto Other = Held.find(keyOf(*M.Var));
      if (!Hidden->second.empty())
        Proposals[I] = Proposal::refuse(Hidden->second);
      else if (Other != Held.end())
        Proposals[I] = Proposal::refuse(
            ("the use of '" + M.Var->getName() + "' on line " +
             Twine(S.Src.manager().getExpansionLineNumber(Other->second->Loc)) +
             " stays as it is, and the two must see the same value; convert "
             "that one first")
                .str());
    }
  }

  std::vector<Edit> apply(ArrayRef<unsigned> Chosen, Editor &E) const {
    using Key = std::tuple<Span, Rewrite::Shape, SourceLocation>;
    std::map<Key, std::pair<const Rewrite *, unsigned>> Ordered;
    for (const unsigned I : Chosen)
      for (const Rewrite &R : Proposals[I].Rewrites) {
        // A guess is applied alone, with an editor of its own.
        const unsigned Number = Proposals[I].IsGuess ? 0 : I;
        auto &[Kept, First] =
            Ordered
                .try_emplace({extentOf(R).value_or(Span()), R.Is, R.Subject},
                             &R, Number)
                .first->second;
        if (R.Caution > Kept->Caution)
          Kept = &R;
        E.edits().workFor(Number);
        E.edits().join(First);
      }
    for (const auto &[Where, What] : Ordered) {
      E.edits().workFor(What.second);
      E.settleBefore(std::get<Span>(Where));
      What.first->Apply(E);
    }
    E.settleAll();
    return E.edits().finish();
  }

  void withdraw(const Editor &E) {
    for (const auto &[Owner, Why] : E.refusals())
      Proposals[Owner] = Proposal::refuse(Why);
  }

  static FixItHint hintOf(const Edit &E) {
    return FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(E.Where.Begin, E.Where.End), E.Text);
  }

  static bool copiesInLoop(const Proposal &P) {
    return llvm::any_of(P.Rewrites, [](const Rewrite &R) {
      for (const Node *N = R.At; N; N = N->Parent)
        if (N->isRepeated())
          return R.Is == Rewrite::Access || R.Is == Rewrite::MirrorScope;
      return false;
    });
  }

  FixPlan collect(ArrayRef<Edit> Edits, const EditBuffer &Units) {
    FixPlan Plan;
    llvm::IntEqClasses Groups(Misuses.size());
    llvm::DenseMap<SourceLocation, unsigned> FirstUse;
    for (unsigned I = 0; I < Misuses.size(); ++I) {
      const Misuse &M = *Misuses[I];
      Fix &F = Plan.Fixes[&M];
      if (Proposals[I].IsGuess) {
        Editor Alone(S, 1);
        llvm::append_range(F.Edits, llvm::map_range(apply({I}, Alone), hintOf));
        if (!Alone.refusals().empty()) {
          Proposals[I] = Proposal::refuse(Alone.refusals().begin()->second);
          F.Edits.clear();
        }
      }
      const Proposal &P = Proposals[I];
      F.Text = P.Text;
      F.Is = P.Rewrites.empty() ? Safety::None
             : P.IsGuess        ? Safety::Guess
                                : Safety::Certain;
      F.CopiesInLoop = copiesInLoop(P);
      Groups.join(I, Units.leader(I));
      if (usesShadow(M) && F.Is == Safety::Certain)
        Groups.join(I, FirstUse.try_emplace(keyOf(*M.Var), I).first->second);
      else if (usesShadow(M) && FirstUse.try_emplace(keyOf(*M.Var), I).second)
        Plan.Unconverted.push_back(M.Var);
    }
    for (const Edit &E : Edits)
      Plan.Fixes[Misuses[Units.leader(E.Owner)]].Edits.push_back(hintOf(E));
    for (unsigned I = 0; I < Misuses.size(); ++I) {
      const Misuse &M = *Misuses[I];
      Fix &F = Plan.Fixes[&M];
      F.Group = Groups.findLeader(I);
      if (F.Is == Safety::Certain)
        llvm::append_range(Plan.GroupEdits[F.Group], F.Edits);
      if (usesShadow(M) && F.Is == Safety::Certain &&
          FirstUse.lookup(keyOf(*M.Var)) == I)
        Plan.Converts[F.Group].push_back(M.Var);
    }
    return Plan;
  }

  const Survey S;
  const FixOptions &Options;
  std::vector<const Misuse *> Misuses;
  std::vector<Proposal> Proposals;
  llvm::StringSet<> Unparsed;
  llvm::DenseMap<SourceLocation, SmallVector<const Node *, 1>> ReferencesAt;
  std::map<const VarDecl *, llvm::DenseMap<const Use *, Proposal>> Mirrors;
  llvm::DenseMap<SourceLocation, const Misuse *> Held;
  llvm::DenseMap<const VarDecl *, StringRef> HiddenUses;
};

} // namespace

FixPlan planFixes(const Analysis &A, const FixOptions &Options) {
  // Copies that wait for other files to be judged never have a fix.
  if (llvm::all_of(A.misuses(), [](const Misuse &M) {
        return M.Is >= Mistake::ExternWithoutLinking;
      }))
    return FixPlan();
  return Planner(A, Options).run();
}

} // namespace cusym
