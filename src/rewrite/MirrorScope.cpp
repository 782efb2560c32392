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

static bool writes(const Use *U) {
  return llvm::any_of(U->Ends.Sinks, std::mem_fn(&Sink::writes));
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
      if (!Found.contains(U) && isOnlyAccessed(*U))
        if (std::optional<Mirror> M = aroundStatements(*U);
            M && llvm::none_of(M->Uses, [&](const Use *Each) {
              return Found.contains(Each);
            }))
          record(*M, Found);
    for (const Use *U : Uses) {
      if (Found.contains(U) || !isOnlyAccessed(*U) ||
          llvm::none_of(U->Ends.Sinks,
                        [](auto &F) { return F.isHostAccess(); }) ||
          isCopyable(widestPart(*U->Ref)) || rewriteCopy(*U, S))
        continue;
      Mirror M;
      const StringRef Why = aroundBorrow(*U, M);
      // The uses of a reference can also each have a copy of their own.
      if (rewriteAlias(*U, S) && (!Why.empty() || writesBackShared(M)))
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
                       [Shared](Editor &E) { Shared->substitute(E); }, Caution,
                       /*AddsCalls=*/false};
    Rewrite Scope{Rewrite::MirrorScope, M.First,
                  [Shared](Editor &E) { Shared->enclose(E); }, Caution};
    Scope.Subject = M.Uses[0]->Var->getLocation();
    if (const auto From = S.Src.statement(*M.First),
        To = S.Src.statement(*M.Last);
        From && To && !M.IsExpression)
      Scope.Extent = Span{From->Begin, To->End};
    const bool IsShared = writesBackShared(M);
    for (const Use *U : M.Uses) {
      Found[U] = {{Copy, Scope},
                  "work on a host copy",
                  IsShared && !S.Others.isExclusive(*U->Var)
                      ? "no other thread or kernel writes the rest of the "
                        "variable meanwhile"
                      : ""};
      if (const std::optional<Proposal> Pointee = pointeeOf(*U))
        llvm::append_range(Found[U].Rewrites, Pointee->Rewrites);
    }
  }

  /// Whether \p M uploads bytes that it has not written, and that others may.
  /// Callers out of sight may be threads that each give another index.
  bool writesBackShared(const Mirror &M) const {
    const Body &B = *M.First->In;
    return M.Uploads && M.Downloads && !M.Rows &&
           !M.Objects[0]->type()->isScalarType() &&
           (!S.Others.isExclusive(*M.Uses[0]->Var) ||
            (B.Exported && B.Incoming.empty() && !B.isMain() &&
             llvm::any_of(M.Uses, [&](const Use *U) {
               return writes(U) &&
                      llvm::any_of(locating(widestPart(*U->Ref), S).Reads,
                                   llvm::IsaPred<ParmVarDecl>);
             })));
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

  /// The variable of \p U, and its members down to the part that \p U can
  /// reach.
  static SmallVector<const Node *, 2> enclosingParts(const Use &U) {
    SmallVector<const Node *, 2> Parts{U.Ref};
    while (const auto *Member = Parts.back()->parentAs<MemberExpr>()) {
      const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
      if (!Field || Member->isArrow() || Field->isBitField() ||
          !Field->getIdentifier() || Field->getType()->isReferenceType())
        break;
      Parts.push_back(Parts.back()->Parent);
    }
    // A pointer to one member may be moved along to the next.
    if (const Node *Up = Parts.back()->outer().Parent;
        Up && Up->operandOf(UO_AddrOf) && !isResultSlot(U) &&
        !Parts.back()->type()->isArrayType())
      Parts.truncate(1);
    return Parts;
  }

  /// Chooses the smallest part of the variable that holds all uses of \p M.
  void chooseObjects(Mirror &M) const {
    auto MemberOf = [](const Node *N) {
      return N->as<MemberExpr>()->getMemberDecl();
    };
    const SmallVector<const Node *, 2> Model = enclosingParts(*M.Uses[0]);
    size_t Depth = Model.size() - 1;
    for (const Use *U : M.Uses) {
      const SmallVector<const Node *, 2> Own = enclosingParts(*U);
      size_t Same = 0;
      while (Same < Depth && Same + 1 < Own.size() &&
             MemberOf(Own[Same + 1]) == MemberOf(Model[Same + 1]))
        ++Same;
      Depth = Same;
    }
    for (const Use *U : M.Uses)
      M.Objects.push_back(enclosingParts(*U)[Depth]);
    M.Downloads = needsDownload(M, S);
  }

  /// Likewise for a borrow, which may need only one element.
  void chooseBorrowed(Mirror &M) const {
    const Use &Only = *M.Uses[0];
    const Node &Part = widestPart(*Only.Ref);
    const Node *Up = Part.outer().Parent;
    // A pointer may be moved along, so the whole array is needed for it.
    const bool IsPointer =
        Up && (Up->operandOf(UO_AddrOf) || Up->isCast(CK_ArrayToPointerDecay));
    const Effects Locate = locating(Part, S);
    bool CanLocateFirst = !Locate.changesAnything() && !Locate.ReadsMemory;
    eachStatement(M, [&](const Node &N) {
      const Effects Around = S.Code.of(N);
      CanLocateFirst &= llvm::none_of(Locate.Reads, [&](const VarDecl *V) {
        return Around.Writes.contains(V) || !V->hasLocalStorage();
      });
      // An index may be out of range where its test fails.
      CanLocateFirst &=
          Locate.Reads.empty() || !N.contains(Part) || !Part.isConditional(&N);
    });
    M.Objects.clear();
    if (M.Uses.size() > 1 || (IsPointer && !isResultSlot(Only)) ||
        !CanLocateFirst || Part.expr()->refersToBitField() ||
        !objectPath(Part, S.Known, Aliases::Stop))
      return chooseObjects(M);
    M.Objects = {&Part};
    M.Downloads = needsDownload(M, S);
  }

  /// The rewrites for what the host accesses behind a pointer that it loads at
  /// \p U.
  std::optional<Proposal> pointeeOf(const Use &U) const {
    const Access A = accessTo(widestPart(*U.Ref));
    return A.Kind == Access::Load && !A.IsSelected &&
                   A.Operation->type()->isPointerType()
               ? rewritePointee(*A.Operation, S)
               : std::nullopt;
  }

  /// Whether the host follows a pointer that it reads through \p U, in a way
  /// that has no rewrite.
  bool followsPointer(const Use &U) const {
    if (const std::optional<Proposal> P = pointeeOf(U))
      return P->Rewrites.empty();
    return llvm::any_of(U.Ends.Sinks, [&](const Sink &F) {
      return F.Kind == Sink::Read && F.At->parentAs<Expr>() &&
             isFollowedOnHost(*F.At->Parent, S);
    });
  }

  /// Whether \p Statement leaves the device's variable as it is.
  bool keepsValue(const Node &Statement) const {
    return !S.Code.reachesDevice(Statement) ||
           (S.usageOf(*Uses[0]->Var).isSetByHostAlone() &&
            !S.Code.mayUpload(Statement));
  }

  /// Whether \p Statement is the likes of "CHECK(cudaMalloc(&variable, n));",
  /// which has nothing to upload if it leaves.
  bool isCheckedAllocation(const Node &Statement) const {
    const std::vector<const Use *> Own = usesIn(Statement, Statement);
    return !Own.empty() && llvm::all_of(Own, [&](const Use *U) {
      const auto Around =
          isResultSlot(*U) ? wrapperAround(*U->Ends.Sinks[0].At->Parent, S.Src)
                           : std::nullopt;
      return Around && Around->first == &Statement;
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
    M.Uploads = llvm::any_of(M.Uses, writes);
    M.Returns.clear();
    // Most of the standard library throws only if memory runs out, or on
    // misuse.
    bool CallsLibrary = false;
    eachStatement(M, [&](const Node &Statement) {
      if (S.Src.hasConditional(Statement))
        Why = "conditional code here may use the device; copy the value at "
              "each access";
      if (M.First == M.Last && isCheckedAllocation(Statement))
        return;
      if (M.Uploads ? S.Code.reachesDevice(Statement) : !keepsValue(Statement))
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
      if (N->is<CXXTryStmt>() && CallsLibrary &&
          !(M.First == M.Last && M.First->is<Expr>()))
        Why =
            "an exception would skip the upload; copy the value at each access";
    return Why;
  }

  /// Whether nothing of the program runs after a return from \p B.
  static bool endsProgram(const Body &B) {
    return B.isMain() && llvm::none_of(B.Outgoing, [](const CallEdge &E) {
             return E.Kind == CallEdge::Implicit || E.Kind == CallEdge::Functor;
           });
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
    if (N.is<ReturnStmt>() && (&N == M.Last || !endsProgram(*N.In))) {
      if (!isAnchor(N, S.Src) ||
          (!N.Children.empty() && S.Code.of(*N.Children[0]).changesAnything()))
        return Jumps;
      M.Returns.push_back(&N);
    }
    return "";
  }

  /// The outermost loop or run of statements around \p U that can share a copy.
  std::optional<Mirror> aroundStatements(const Use &U) {
    SmallVector<const Node *, 2> Loops;
    for (const Node *N = U.Ref; N; N = N->Parent)
      if (N->isRepeated())
        Loops.push_back(N->Parent);
    for (const Node *Loop : llvm::reverse(Loops)) {
      const Node &Start =
          Loop->parentAs<AttributedStmt>() ? *Loop->Parent : *Loop;
      if (!isAnchor(Start, S.Src) || !Tried.insert(&Start).second ||
          bringsNames(Start))
        continue;
      if (std::optional<Mirror> M = overRun(Start);
          M && (M->Reader || M->First != M->Last))
        return M;
      if (std::optional<Mirror> M = overLoop(Start, *Loop))
        return M;
    }
    const Node *Start = anchorAround(*U.Ref, S.Src);
    std::optional<Mirror> M =
        Start && Tried.insert(Start).second ? overRun(*Start) : std::nullopt;
    return M && isWorthSharing(*M) ? M : std::nullopt;
  }

  /// Whether \p M is better than a copy for each of its accesses.
  bool isWorthSharing(const Mirror &M) const {
    auto KindOf = [](const Use *U) {
      return accessTo(widestPart(*U->Ref)).Kind;
    };
    auto HasPlace = [&](const Use *U) {
      const Node &Part = widestPart(*U->Ref);
      return isCopyable(Part) && !placeAccess(Part, S).inPlace();
    };
    if (M.Uses.size() == 1)
      return isCopyable(widestPart(*M.Uses[0]->Ref)) && !HasPlace(M.Uses[0]) &&
             (M.Uploads || !isInLoop(*M.First));
    // Two uploads do what a download and an upload would.
    return M.Uses.size() > 2 || !M.Downloads ||
           llvm::any_of(M.Uses, [&](const Use *U) {
             return KindOf(U) != Access::Store || !HasPlace(U);
           });
  }

  /// Whether \p U is over within \p Statement, and can be given any copy.
  bool canShare(const Use &U, const Node &Statement) const {
    for (const Node *N = U.Ref; N; N = N->Above)
      if (N->is<CXXDefaultArgExpr, CXXDefaultInitExpr>())
        return false;
    return Statement.contains(extentOf(U)) && isOnlyAccessed(U) &&
           !followsPointer(U) &&
           !widestPart(*U.Ref).type().isVolatileQualified();
  }

  /// Whether the one statement \p Statement could work on a copy by itself, and
  /// then go on to the next. \p Uploads says if one is due after it.
  bool canJoin(const Node &Statement, ArrayRef<const Use *> Own,
               bool Uploads) const {
    Mirror Alone;
    Alone.First = Alone.Last = &Statement;
    Alone.Uploads = Uploads;
    return (Uploads ? !S.Code.reachesDevice(Statement)
                    : keepsValue(Statement)) &&
           llvm::all_of(
               Own, [&](const Use *U) { return canShare(*U, Statement); }) &&
           !Statement.any([&](const Node &N) {
             return !exitObstacle(N, Alone).empty();
           }) &&
           Alone.Returns.empty();
  }

  /// The statements from \p Start on that can share one copy:
  ///
  ///   params.nx = n;
  ///   params.dx = 1.0 / params.nx;    // Last, which the upload follows
  ///   launch<<<params.nx, 1>>>();     // the Reader
  std::optional<Mirror> overRun(const Node &Start) {
    constexpr int64_t LongestGap = 3, LongestRetried = 32;
    // Another instantiation may not be as quiet.
    if (Start.In->isInstantiation())
      return std::nullopt;
    Mirror M;
    M.First = M.Last = &Start;
    M.Where = {&Start, true};
    ArrayRef<const Node *> Block(M.First);
    if (!needsBraces(Start, S.Src) && Start.parentAs<CompoundStmt>())
      Block = ArrayRef(Start.Parent->Children).drop_while([&](const Node *N) {
        return N != &Start;
      });
    const std::optional<Span> From = S.Src.statement(Start);
    // Whether the upload can still be put off.
    bool IsOpen = true;
    size_t Count = 0;
    for (const auto &[I, Next] : llvm::enumerate(Block)) {
      const std::optional<Span> To = S.Src.statement(*Next);
      if (!From || !To || !isAnchor(*Next, S.Src) || I > Count + LongestGap ||
          !S.Known.conditionals().within({From->Begin, To->End}).empty() ||
          S.Known.conditionals().around(From->Begin) !=
              S.Known.conditionals().around(To->Begin))
        break;
      std::vector<const Use *> Own = usesIn(*Next, *Next);
      const bool Writes = llvm::any_of(Own, writes);
      const bool Defers = IsOpen && canJoin(*Next, Own, /*Uploads=*/true);
      const bool Joins = Writes
                             ? Defers || (I == 0 && isCheckedAllocation(Start))
                             : canJoin(*Next, Own, /*Uploads=*/false);
      // The reads at the head of any statement come before the rest of it.
      if (!Joins)
        llvm::erase_if(Own, [&, Next = Next, IsFirst = I == 0](const Use *U) {
          return Writes || IsFirst || !canShare(*U, *Next) ||
                 !extentOf(*U).is<Expr>() || !keepsValue(extentOf(*U)) ||
                 !U->Ref->S->getBeginLoc().isFileID() ||
                 S.place(extentOf(*U), S.Code.of(extentOf(*U)), true).Anchor !=
                     Next;
        });
      if (!Own.empty()) {
        llvm::append_range(M.Uses, Own);
        Count = I + 1;
        M.Last = Writes ? Next : M.Last;
        M.Reader = Next == M.Last ? nullptr : Next;
      }
      IsOpen = Defers;
      if (!Joins)
        break;
    }
    // If this run is refused, its ends are tried in turn, unless they are many.
    if (Count > LongestRetried)
      Tried.insert(Block.begin(), Block.begin() + Count - 1);
    if (M.Uses.empty() || !obstacle(M).empty())
      return std::nullopt;
    chooseObjects(M);
    const QualType Type = M.Objects[0]->type();
    return isPlainData(Type, S.Ctx) &&
                   sizeOf(Type, S.Ctx).value_or(CopyLimit) <= StackLimit &&
                   !writesBackShared(M)
               ? std::optional(M)
               : std::nullopt;
  }

  /// A copy around \p Loop, whose statement is \p Start.
  std::optional<Mirror> overLoop(const Node &Start, const Node &Loop) const {
    Mirror M;
    M.First = M.Last = &Start;
    M.Where = {&Start, true};
    if (!close(M) || M.First != &Start || !obstacle(M).empty() ||
        !llvm::all_of(M.Uses,
                      [&](const Use *U) { return canShare(*U, Start); }))
      return std::nullopt;
    chooseObjects(M);
    const std::optional<AccessPath> Whole =
        objectPath(*M.Objects[0], S.Known, Aliases::Stop);
    if (!Whole || !isPlainData(Whole->type(), S.Ctx))
      return std::nullopt;
    const ConstantArrayType *Array =
        S.Ctx.getAsConstantArrayType(Whole->type());
    Coverage Visits(Loop, Whole->Steps.size(), S);
    bool OnlyFills = true, Covered = Array;
    M.OnlySubscripts = true;
    for (const Use *U : M.Uses) {
      const Node &Part = widestPart(*U->Ref);
      const std::optional<AccessPath> Path =
          objectPath(Part, S.Known, Aliases::Stop);
      M.Rows = Path && isCopyable(Part) ? Visits.of(*Path) : std::nullopt;
      Covered &= M.Rows.has_value();
      M.OnlySubscripts &=
          Path && isCopyable(Part) &&
          llvm::all_of(Path->Steps, [](const PathStep &Step) {
            return !Step.Index || Step.At->is<ArraySubscriptExpr>();
          });
      OnlyFills &= U->Ends.Sinks.size() == 1 && U->Ends.has(Sink::Write);
    }
    if (Covered)
      M.Downloads = !OnlyFills;
    else
      M.Rows.reset();
    // A few accesses to a large array cost less than copying all of it, and
    // so may those of a loop that is run again and again.
    const int64_t Size = sizeOf(Whole->type(), S.Ctx).value_or(CopyLimit + 1);
    BodySet Callers;
    Callers.insert(Start.In);
    addCallers(Callers, std::mem_fn(&CallEdge::isCall));
    const bool IsFew =
        isInLoop(Start) ||
        llvm::any_of(Callers,
                     [](const Body *B) {
                       return llvm::any_of(B->Incoming, [](const CallEdge &E) {
                         return isInLoop(*E.At);
                       });
                     }) ||
        llvm::all_of(M.Uses, [&](const Use *U) {
          int64_t Passes = 1;
          for (const Node *N = U->Ref; N != &Start; N = N->Parent)
            if (N->isRepeated())
              Passes = std::min(Often, Passes * passesOf(*N->Parent, S));
          return Passes < Often;
        });
    const bool SuitsVector =
        Array && !Array->getElementType()->isBooleanType() &&
        (!Array->getElementType()->isArrayType() || M.OnlySubscripts);
    if (writesBackShared(M) || (Size > CopyLimit && !Covered && IsFew) ||
        (Size > (Array ? StackLimit : CopyLimit) && !SuitsVector))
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
    for (const Node *N = U.Ref; N; N = N->Parent)
      if (N->is<CXXDefaultArgExpr, CXXDefaultInitExpr>())
        return "a default value is shared by code that cannot all see one host "
               "copy; pass a copy where it is used";
    M.First = M.Last = U.Ref;
    if (!close(M))
      return NoRoom;
    if (!M.First->is<Expr>() || M.First != M.Last) {
      if (M.First == M.Last)
        M.First = M.Last = anchorAround(*M.First, S.Src);
      if (!M.First || !close(M) || !isAnchor(*M.First, S.Src) ||
          !isAnchor(*M.Last, S.Src) ||
          (M.First != M.Last && isJumpedOver(*M.First, S.Src)))
        return NoRoom;
      M.Where = {M.First, true};
      const StringRef Why = obstacle(M);
      chooseBorrowed(M);
      return Why;
    }

    // The copies go around the statement, if that does nothing else.
    const Node &Borrow = *M.First;
    if (const Node *Anchor = anchorAround(Borrow, S.Src);
        Anchor && usesIn(*Anchor, *Anchor) == M.Uses &&
        !Anchor->any(std::mem_fn(&Node::isRepeated))) {
      Mirror Whole = M;
      Whole.First = Whole.Last = Anchor;
      Whole.Where = {Anchor, true};
      if (obstacle(Whole).empty() && Whole.Returns.empty()) {
        chooseBorrowed(M = Whole);
        return "";
      }
    }
    M.IsExpression = true;
    if (const StringRef Why = obstacle(M); !Why.empty())
      return Why;
    chooseBorrowed(M);
    Effects Transfer = locating(*M.Objects[0], S);
    const bool IsFixed = Transfer.Reads.empty();
    (M.Uploads ? Transfer.Writes : Transfer.Reads).insert(U.Var);
    M.Where = S.place(Borrow, Transfer, !M.Uploads && IsFixed);
    // A helper finds its part by itself, at the time of the call.
    if (!M.Uploads && M.Where.inPlace() && M.Uses.size() == 1)
      M.Objects = {&widestPart(*U.Ref)};
    if (!M.Uploads)
      return "";
    while (!isSelfContained(*M.First) && M.First->parentAs<Expr>())
      M.First = M.First->Parent;
    M.Last = M.First;
    if (!isSelfContained(*M.First) || usesIn(*M.First, *M.Last) != M.Uses)
      return NoRoom;
    M.Where = S.place(*M.First, S.Code.of(*M.First));
    if (M.Where.inPlace() || (M.First->isDiscarded() && !M.Where.IsWhole))
      return NoRoom;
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
