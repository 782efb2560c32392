// Finds the stretches of code that work on a host copy.
#include "rewrite/Guard.h"
#include "rewrite/Mirror.h"
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cusym {

static bool isOnlyAccessed(const Use &U) {
  return !U.Ends.Escapes && llvm::all_of(U.Ends.Sinks, [](const Sink &F) {
    return F.isHostAccess() || F.Kind == Sink::Compared;
  });
}

static bool isResultSlot(const Use &U) {
  const std::optional<Call> C =
      U.Ends.Sinks.size() == 1 && U.Ends.Sinks[0].At->contains(*U.Ref)
          ? Call::taking(*U.Ends.Sinks[0].At)
          : std::nullopt;
  return C && C->api() && U.Ends.Sinks[0].Kind == Sink::LibraryWrite;
}

/// The node that holds all that is done with \p U.
static const Node &extentOf(const Use &U) {
  const Node *Extent = U.Ends.Extent;
  for (const Sink &F : U.Ends.Sinks)
    if (F.At == Extent && Extent->Parent)
      return *Extent->Parent;
  return *Extent;
}

namespace {

/// A range of pre-order numbers.
struct Stretch {
  unsigned From, To;
  bool overlaps(Stretch Other) const {
    return From <= Other.To && Other.From <= To;
  }
};

class ScopeFinder {
public:
  ScopeFinder(ArrayRef<const Use *> All,
              const llvm::DenseSet<const Node *> &Lambdas, const Survey &S)
      : S(S), Lambdas(Lambdas) {
    for (const Use *U : All)
      if (!U->Ends.Sinks.empty()) {
        Uses.push_back(U);
        Furthest.push_back(
            std::max(Furthest.empty() ? 0 : Furthest.back(), stretchOf(*U).To));
      }
  }

  void run(llvm::DenseMap<const Use *, Proposal> &Found) {
    for (const Use *U : Uses)
      if (!Found.contains(U))
        if (std::optional<Mirror> M = overRun(*U))
          record(*M, Found);
    for (const Use *U : Uses)
      if (!Found.contains(U) && isOnlyAccessed(*U))
        if (std::optional<Mirror> M = aroundLoop(*U))
          record(*M, Found);
    for (const Use *U : Uses) {
      if (Found.contains(U) || !isOnlyAccessed(*U) ||
          llvm::none_of(U->Ends.Sinks,
                        [](auto &F) { return F.isHostAccess(); }) ||
          isCopyable(widestPart(*U->Ref)) || rewriteCopy(*U, S) ||
          isPlainMemset(*U, S))
        continue;
      // A reference needs no copy, but one saves a loop many transfers.
      const bool HasOtherWay = rewriteAlias(*U, S).has_value();
      if (HasOtherWay && !widestPart(*U->Ref).type()->isArrayType())
        continue;
      Mirror M;
      const StringRef Why = aroundBorrow(*U, M);
      if (HasOtherWay &&
          (!Why.empty() || (M.WritesBack && !S.Others.isExclusive(*U->Var))))
        continue;
      if (Why.empty())
        record(M, Found);
      else
        Found[U] = Proposal::refuse(Why);
    }
  }

private:
  void record(const Mirror &M, llvm::DenseMap<const Use *, Proposal> &Found) {
    const auto Shared = std::make_shared<Mirror>(M);
    const unsigned Caution = (M.Where.inPlace() ? 8U : 0U) +
                             (M.Rows ? 0U : 4U) + M.Downloads + M.Uploads;
    const Rewrite Copy{Rewrite::MirrorCopy, M.Objects[0],
                       [Shared](Editor &E) { Shared->substitute(E); }, Caution};
    Rewrite Scope{Rewrite::MirrorScope, M.First,
                  [Shared](Editor &E) { Shared->enclose(E); }, Caution};
    Scope.Subject = M.Uses[0]->Var->getLocation();
    if (const auto From = S.Src.statement(*M.First),
        To = S.Src.statement(*M.Last);
        From && To && !M.IsExpression)
      Scope.Extent = Span{From->Begin, To->End};
    for (const Use *U : M.Uses)
      Found[U] = {{Copy, Scope},
                  "work on a host copy",
                  false,
                  M.WritesBack && !S.Others.isExclusive(*U->Var)
                      ? NoOtherWriter.str()
                      : ""};
  }

  static Stretch stretchOf(const Use &U) {
    const Node &Extent = extentOf(U);
    if (!Extent.is<CompoundStmt>())
      return {Extent.First, Extent.Last};
    return {U.Ref->First, U.Ends.LastStep->Last};
  }

  /// The uses that have a step between \p First and \p Last.
  std::vector<const Use *> usesIn(const Node &First, const Node &Last) const {
    const Stretch Scope{First.First, Last.Last};
    std::vector<const Use *> Inside;
    const size_t Start =
        llvm::lower_bound(Furthest, Scope.From) - Furthest.begin();
    for (const Use *U : ArrayRef(Uses).drop_front(Start)) {
      if (U->Ref->First > Scope.To)
        break;
      if (U->Ref->First >= Scope.From ||
          (!extentOf(*U).is<Expr>() && stretchOf(*U).overlaps(Scope)))
        Inside.push_back(U);
    }
    return Inside;
  }

  template <class Fn> void eachStatement(const Mirror &M, Fn Visit) const {
    if (M.First == M.Last)
      return Visit(*M.First);
    for (const Node *N : M.First->Parent->Children)
      if (N->First >= M.First->First && N->Last <= M.Last->Last)
        Visit(*N);
  }

  /// Widens the scope of \p M until it holds every use that it touches.
  bool close(Mirror &M) const {
    for (size_t Before = 0;; Before = M.Uses.size()) {
      M.Uses = usesIn(*M.First, *M.Last);
      if (M.Uses.size() == Before)
        return true;
      Stretch All{M.First->First, M.Last->Last};
      for (const Use *U : M.Uses)
        All = {std::min(All.From, stretchOf(*U).From),
               std::max(All.To, stretchOf(*U).To)};
      if (All.From == M.First->First && All.To == M.Last->Last)
        return true;
      const Node *Top = M.First;
      while (Top && !(Top->First <= All.From && All.To <= Top->Last))
        Top = Top->Parent;
      if (!Top)
        return false;
      M.First = M.Last = Top;
      if (Top->is<CompoundStmt>()) {
        M.First = *llvm::partition_point(
            Top->Children, [&](const Node *N) { return N->Last < All.From; });
        M.Last = *llvm::partition_point(
            Top->Children, [&](const Node *N) { return N->Last < All.To; });
      }
    }
  }

  /// The part of the variable that \p U can reach, when several uses share it.
  static SmallVector<const Node *, 2> enclosingArrays(const Use &U) {
    SmallVector<const Node *, 2> Parts{U.Ref};
    for (const Node *N = U.Ref; N->parentAs<MemberExpr>(); N = N->Parent)
      if (N->Parent->type()->isArrayType())
        Parts.push_back(N->Parent);
    return Parts;
  }

  void chooseObjects(Mirror &M, bool IsLoop) const {
    const Use &Only = *M.Uses[0];
    const Node &Part = widestPart(*Only.Ref);
    const Node &Bound = Part.outer();
    const auto *Op = Bound.parentAs<UnaryOperator>();
    // A pointer may be moved along, so the whole array is needed for it.
    const bool IsPointer =
        (Op && Op->getOpcode() == UO_AddrOf) ||
        (Bound.Parent && Bound.Parent->isCast(CK_ArrayToPointerDecay));
    const Effects Locate = locating(Part, S);
    bool CanLocateFirst = !Locate.changesAnything();
    eachStatement(M, [&](const Node &N) {
      const Effects Around = S.Code.of(N);
      CanLocateFirst &=
          !Locate.ReadsMemory &&
          llvm::none_of(Locate.Reads, [&](const VarDecl *V) {
            return Around.Writes.contains(V) || !V->hasLocalStorage();
          });
    });
    if (!IsLoop && M.Uses.size() == 1 && (!IsPointer || isResultSlot(Only)) &&
        CanLocateFirst && !Part.expr()->refersToBitField() &&
        objectPath(Part, S.Known, Aliases::Stop)) {
      M.Objects = {&Part};
      M.WritesBack = M.Uploads && !Part.type()->isScalarType();
      return;
    }
    M.Downloads = true;
    M.WritesBack = M.Uploads && !Only.Ref->type()->isScalarType();
    const SmallVector<const Node *, 2> Model = enclosingArrays(Only);
    size_t Depth = Model.size() - 1;
    for (const Use *U : M.Uses) {
      const SmallVector<const Node *, 2> Own = enclosingArrays(*U);
      const std::optional<AccessPath> A =
          objectPath(*Model.back(), S.Known, Aliases::Stop);
      const std::optional<AccessPath> B =
          objectPath(*Own.back(), S.Known, Aliases::Stop);
      if (!A || !B || A->offset() != B->offset() ||
          !S.Ctx.hasSameType(A->type(), B->type()))
        Depth = 0;
    }
    for (const Use *U : M.Uses)
      M.Objects.push_back(Depth ? enclosingArrays(*U).back() : U->Ref);
  }

  /// Whether the host dereferences a pointer that it reads through \p U.
  bool followsPointer(const Use &U) const {
    return llvm::any_of(U.Ends.Sinks, [&](const Sink &F) {
      return F.Kind == Sink::Read && F.At->parentAs<Expr>() &&
             isFollowedOnHost(*F.At->Parent, S);
    });
  }

  /// Why the statements of \p M cannot work on a copy.
  StringRef obstacle(Mirror &M) const {
    if (!llvm::all_of(M.Uses, [](const Use *U) { return isOnlyAccessed(*U); }))
      return "the variable is also given to the device or to unknown code "
             "here; copy it to a host variable around each host access";
    if (llvm::any_of(M.Uses, [&](const Use *U) { return followsPointer(*U); }))
      return "host code also uses the memory that a pointer in the variable "
             "leads to, which is on the device; copy the data with cudaMemcpy";
    StringRef Why;
    M.Uploads = llvm::any_of(M.Uses, [](const Use *U) {
      return llvm::any_of(U->Ends.Sinks,
                          [](const Sink &F) { return F.writes(); });
    });
    M.Returns.clear();
    // Most of the standard library throws only if memory runs out, or on
    // misuse.
    bool CallsLibrary = false;
    if (isErrnoReadAfter(*M.Last, S) || isErrnoReadAfter(*M.First, S))
      return "errno is read next, and a call to the runtime may change it; "
             "save it first";
    eachStatement(M, [&](const Node &Statement) {
      if (S.Src.hasConditional(Statement))
        Why = "conditional code here may use the device; copy the value at "
              "each access";
      if (S.Code.reachesDevice(Statement))
        Why = "the device may use the variable while host code holds this "
              "reference, so a copy would go stale; pass the symbol on and "
              "copy at each access";
      Statement.each([&](const Node &N) {
        const std::optional<Call> C = Call::at(N);
        CallsLibrary |=
            C && C->Callee && libraryOf(*C->Callee) == Library::Standard;
        if (const StringRef Leaves = exitObstacle(N, M); !Leaves.empty())
          Why = Leaves;
      });
    });
    for (const Node *N = M.First; N && M.Uploads; N = N->Parent)
      if (N->is<CXXTryStmt>() && CallsLibrary && !M.First->is<Expr>())
        Why =
            "an exception would skip the upload; copy the value at each access";
    return Why;
  }

  StringRef exitObstacle(const Node &N, Mirror &M) const {
    constexpr llvm::StringLiteral Jumps =
        "control can leave or enter before the copy is made; copy the value at "
        "each access";
    auto IsInside = [&](const Node *Other) {
      return Other && Other->First >= M.First->First &&
             Other->Last <= M.Last->Last;
    };
    const Node *Target = N.Parent;
    while (N.is<BreakStmt, ContinueStmt, SwitchCase>() && Target &&
           !(N.is<SwitchCase>()
                 ? Target->is<SwitchStmt>()
                 : Target->is<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>() ||
                       (N.is<BreakStmt>() && Target->is<SwitchStmt>())))
      Target = Target->Parent;
    if (N.is<LabelStmt>() || (N.is<SwitchCase>() && !IsInside(Target)))
      return Jumps;
    if (N.is<LambdaExpr>() && Lambdas.contains(&N))
      return "a lambda here uses the variable too; give it the host copy";
    if (!M.Uploads)
      return "";
    if (N.is<GotoStmt>() || S.Code.mayThrow(N) ||
        (N.is<BreakStmt, ContinueStmt>() && !IsInside(Target)))
      return Jumps;
    if (N.is<ReturnStmt>()) {
      if (!isAnchor(N, S.Src) ||
          (!N.Children.empty() && S.Code.of(*N.Children[0]).changesAnything()))
        return Jumps;
      M.Returns.push_back(&N);
    }
    return "";
  }

  /// Whether \p Statement can be part of a run: it does nothing but compute.
  bool isQuiet(const Node &Statement) const {
    return isAnchor(Statement, S.Src) && !S.Code.reachesDevice(Statement) &&
           !Statement.any([&](const Node &N) {
             return S.Code.mayThrow(N) ||
                    N.is<LambdaExpr, StmtExpr, ReturnStmt, GotoStmt, BreakStmt,
                         ContinueStmt, LabelStmt, SwitchCase, CoreturnStmt>();
           }) &&
           llvm::all_of(usesIn(Statement, Statement), [&](const Use *U) {
             return Statement.contains(extentOf(*U)) && isOnlyAccessed(*U) &&
                    !followsPointer(*U) &&
                    !widestPart(*U->Ref).type().isVolatileQualified();
           });
  }

  /// Whether the caller chooses the part that \p U writes. Threads may then
  /// each have their own.
  bool isCallersPart(const Use &U) const {
    const Effects Locate = locating(widestPart(*U.Ref), S);
    return llvm::any_of(U.Ends.Sinks, std::mem_fn(&Sink::writes)) &&
           (Locate.ReadsMemory ||
            llvm::any_of(Locate.Reads, llvm::IsaPred<ParmVarDecl>));
  }

  /// The statements from that of \p U on, if several accesses in them can share
  /// one copy:
  ///
  ///   params.nx = n;
  ///   params.dx = 1.0 / params.nx;
  ///   launch<<<params.nx, 1>>>();     // the reader, which comes after the
  ///   upload
  std::optional<Mirror> overRun(const Use &U) {
    constexpr int64_t LargestShared = 1024, LongestGap = 2, LongestRetried = 32;
    const Node *Start = anchorAround(*U.Ref, S.Src);
    // Another instantiation may not be as quiet.
    if (!Start || !Start->parentAs<CompoundStmt>() ||
        !Start->is<Expr, DeclStmt>() || !Tried.insert(Start).second ||
        U.Ref->In->isInstantiation() || U.Ref->isConditional(Start) ||
        !isPlainData(U.Ref->type(), S.Ctx) ||
        sizeOf(U.Ref->type(), S.Ctx).value_or(CopyLimit) > LargestShared ||
        !isQuiet(*Start) || isJumpedOver(*Start, S.Src))
      return std::nullopt;
    Mirror M;
    M.First = M.Last = Start;
    M.Where = {Start, true};
    const ArrayRef<const Node *> Block = Start->Parent->Children;
    const auto *const Begin = llvm::partition_point(
        Block, [&](const Node *N) { return N->First < Start->First; });
    const auto *Last = Begin, *Next = Last + 1;
    for (; Next != Block.end() && Next - Last <= LongestGap + 1 &&
           isQuiet(**Next);
         ++Next)
      if (!usesIn(**Next, **Next).empty())
        Last = Next;
    M.Last = *Last;
    // If this run is refused, its ends are tried in turn, unless they are many.
    if (Last - Begin > LongestRetried)
      Tried.insert(Begin, Last);
    M.Uses = usesIn(*M.First, *M.Last);
    const size_t InFirst = usesIn(*Start, *Start).size();
    if (Next != Block.end() && U.Ref->In->Declared == Side::Host)
      for (const Use *Later : usesIn(**Next, **Next))
        if (const Node &Part = widestPart(*Later->Ref);
            Later->Ref->S->getBeginLoc().isFileID() &&
            accessTo(Part).Kind == Access::Load && !followsPointer(*Later) &&
            !Part.type().isVolatileQualified() &&
            S.place(Part, S.Code.of(Part)).Anchor == *Next) {
          M.Uses.push_back(Later);
          M.Reader = *Next;
        }
    const std::optional<Span> From = S.Src.statement(*M.First),
                              To = S.Src.statement(M.Reader ? *M.Reader
                                                            : *M.Last);
    if ((M.First == M.Last && !M.Reader) || !From || !To ||
        !S.Known.conditionals().within({From->Begin, To->End}).empty() ||
        S.Known.conditionals().around(From->Begin) !=
            S.Known.conditionals().around(To->Begin) ||
        !obstacle(M).empty())
      return std::nullopt;
    chooseObjects(M, /*IsLoop=*/true);
    const Access First = accessTo(widestPart(*U.Ref));
    M.Downloads =
        !(InFirst == 1 && (First.Kind == Access::Store || isResultSlot(U)) &&
          &widestPart(*U.Ref) == M.Objects[0]);
    if (M.Uploads && M.Downloads &&
        (!S.Others.isExclusive(*U.Var) ||
         llvm::any_of(M.Uses,
                      [&](const Use *Each) { return isCallersPart(*Each); })))
      return std::nullopt;
    M.WritesBack = false;
    return M;
  }

  std::optional<Mirror> aroundLoop(const Use &U) {
    const std::optional<AccessPath> Path =
        objectPath(widestPart(*U.Ref), S.Known, Aliases::Stop);
    if (!Path || Path->offset() || Path->type().isVolatileQualified())
      return std::nullopt;
    SmallVector<const Node *, 2> Loops;
    for (const Node *N = U.Ref; N; N = N->Parent)
      if (N->isRepeated())
        Loops.push_back(N->Parent);
    for (const Node *Loop : llvm::reverse(Loops))
      if (Tried.insert(Loop).second)
        if (std::optional<Mirror> M = overLoop(*Loop))
          return M;
    return std::nullopt;
  }

  std::optional<Mirror> overLoop(const Node &Loop) const {
    const Node &Anchor = Loop.parentAs<AttributedStmt>() ? *Loop.Parent : Loop;
    Mirror M;
    M.First = M.Last = &Anchor;
    M.Where = {&Anchor, true};
    const std::optional<CountedLoop> Counted = CountedLoop::at(Loop, S);
    if (!Counted || !isAnchor(Anchor, S.Src) || !close(M) ||
        M.First != &Anchor || !obstacle(M).empty())
      return std::nullopt;
    chooseObjects(M, /*IsLoop=*/true);
    const std::optional<AccessPath> Array =
        objectPath(*M.Objects[0], S.Known, Aliases::Stop);
    if (!Array || !Array->type()->isConstantArrayType())
      return std::nullopt;
    Coverage Visits(Loop, Array->Steps.size(), S);
    bool OnlyFills = true, Covered = true, IsShared = false;
    M.OnlySubscripts = true;
    for (const Use *U : M.Uses) {
      const Node &Part = widestPart(*U->Ref);
      const std::optional<AccessPath> Path =
          objectPath(Part, S.Known, Aliases::Stop);
      M.Rows = Path && isCopyable(Part) ? Visits.of(*Path) : std::nullopt;
      Covered &= M.Rows.has_value();
      M.OnlySubscripts &=
          Path && llvm::all_of(Path->Steps, [](const PathStep &Step) {
            return !Step.Index || Step.At->is<ArraySubscriptExpr>();
          });
      // Threads that are each given other rows would upload over each other's
      // share.
      IsShared |=
          llvm::any_of(locating(Part, S).Reads, [&](const VarDecl *Index) {
            const Node *Declared = S.Index.declaration(Index);
            return Index->hasLocalStorage() && Index != Counted->Counter &&
                   !(Declared && Loop.contains(*Declared));
          });
      OnlyFills &= U->Ends.Sinks.size() == 1 && U->Ends.has(Sink::Write);
    }
    if (!Covered)
      M.Rows.reset();
    M.Downloads = !Covered || !OnlyFills;
    M.WritesBack = false;
    if (!Covered && M.Uploads &&
        (IsShared || !S.Known.constant(*Counted->From) ||
         !S.Others.isExclusive(*M.Uses[0]->Var)))
      return std::nullopt;
    // A few accesses to a large array cost less than copying all of it.
    const QualType Element =
        S.Ctx.getAsArrayType(Array->type())->getElementType();
    const std::optional<int64_t> Size = sizeOf(Array->type(), S.Ctx);
    if ((Size > CopyLimit && !Covered) ||
        (Size > StackLimit && (Element->isBooleanType() ||
                               (Element->isArrayType() && !M.OnlySubscripts))))
      return std::nullopt;
    return M;
  }

  /// Whether the value of \p N is independent of the copy that it came from.
  static bool isSelfContained(const Node &N) {
    return N.isDiscarded() ||
           (N.expr()->isPRValue() && !N.is<InitListExpr, CXXConstructExpr>() &&
            !N.type()->isPointerType() &&
            !N.type()->isSpecificPlaceholderType(BuiltinType::BoundMember));
  }

  StringRef aroundBorrow(const Use &U, Mirror &M) const {
    constexpr llvm::StringLiteral NoRoom =
        "there is no place for the copies around this use; move it into a "
        "statement of its own";
    for (const Node *N = U.Ref; N; N = N->Parent)
      if (N->is<CXXDefaultArgExpr, CXXDefaultInitExpr>())
        return "a default value is shared by code that cannot all see one host "
               "copy; pass a copy where it is used";
    M.First = M.Last = U.Ref;
    if (!close(M))
      return NoRoom;
    M.Downloads = !(M.Uses.size() == 1 && isResultSlot(U));
    if (!M.First->is<Expr>() || M.First != M.Last) {
      if (M.First == M.Last)
        M.First = M.Last = anchorAround(*M.First, S.Src);
      if (!M.First || !close(M) || !isAnchor(*M.First, S.Src) ||
          !isAnchor(*M.Last, S.Src) ||
          (M.First != M.Last && isJumpedOver(*M.First, S.Src)))
        return NoRoom;
      M.Where = {M.First, true};
      const StringRef Why = obstacle(M);
      chooseObjects(M, /*IsLoop=*/false);
      return Why;
    }

    const Node &Borrow = *M.First;
    M.IsExpression = true;
    if (const StringRef Why = obstacle(M); !Why.empty())
      return Why;
    chooseObjects(M, /*IsLoop=*/false);
    Effects Transfer = locating(*M.Objects[0], S);
    (M.Uploads ? Transfer.Writes : Transfer.Reads).insert(U.Var);
    M.Where = S.place(Borrow, Transfer);
    if (M.Where.Anchor && !M.Uploads)
      return "";
    // The upload can wait for the end of a statement that does nothing else.
    if (M.Where.Anchor && usesIn(*M.Where.Anchor, *M.Where.Anchor) == M.Uses) {
      const auto Wrapper = wrapperAround(Borrow, S.Src);
      if ((isResultSlot(U) && Wrapper && Wrapper->first == M.Where.Anchor) ||
          (M.Where.Anchor->is<Expr, DeclStmt>() &&
           !S.Code.of(*M.Where.Anchor).Device)) {
        M.First = M.Last = M.Where.Anchor;
        M.IsExpression = false;
        return "";
      }
    }
    while (!isSelfContained(*M.First) && M.First->parentAs<Expr>())
      M.First = M.First->Parent;
    M.Last = M.First;
    if (!isSelfContained(*M.First) || usesIn(*M.First, *M.Last) != M.Uses)
      return NoRoom;
    M.Where = S.place(*M.First, S.Code.of(*M.First));
    if (M.First->isDiscarded() && !M.Where.IsWhole)
      M.Where = {};
    return obstacle(M);
  }

  const Survey &S;
  /// The lambda expressions whose bodies use the variable.
  const llvm::DenseSet<const Node *> &Lambdas;
  /// In source order.
  std::vector<const Use *> Uses;
  /// For each use, where the last stretch ends of those up to it.
  std::vector<unsigned> Furthest;
  llvm::DenseSet<const Node *> Tried;
};

} // namespace

llvm::DenseMap<const Use *, Proposal> rewriteMirrors(const VarDecl &Var,
                                                     const Survey &S) {
  llvm::MapVector<const Body *, std::vector<const Use *>> ByBody;
  llvm::DenseSet<const Node *> Lambdas;
  for (const Use *U : S.Known.usesOf(Var)) {
    ByBody[U->Ref->In].push_back(U);
    Lambdas.insert(U->Ref->In->Creator);
  }
  llvm::DenseMap<const Use *, Proposal> Found;
  for (const auto &[B, Uses] : ByBody)
    ScopeFinder(Uses, Lambdas, S).run(Found);
  return Found;
}

} // namespace cusym
