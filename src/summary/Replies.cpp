// Works out what this file has to say to the questions of others.
#include "checks/Check.h"
#include "summary/Correspondent.h"
#include "summary/Names.h"
#include "summary/Positions.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {
namespace {

class Replier {
public:
  explicit Replier(const Facts &F) : F(F) {
    for (const VarDecl *Var : F.index().globals())
      Named.insert(Var->getCanonicalDecl());
    for (const Body &B : F.index().bodies()) {
      add(B.Owner);
      if (const auto *Method = dyn_cast<CXXMethodDecl>(B.Owner))
        addOverride(*Method, *Method);
      B.each([&](const Node &N) {
        if (const auto *Ref = N.as<DeclRefExpr>())
          add(Ref->getDecl());
        else if (const auto *Member = N.as<MemberExpr>())
          add(Member->getMemberDecl());
        else if (const auto *Construct = N.as<CXXConstructExpr>())
          add(Construct->getConstructor());
      });
    }
  }

  std::optional<Answer> reply(const Question &Q) {
    const auto *It = llvm::find_if(Named, [&](const NamedDecl *D) {
      return (!D->getIdentifier() || D->getName() == Q.Word) &&
             questionAbout(*D, Q.Is).USR == Q.USR;
    });
    if (It == Named.end())
      return std::nullopt;
    const NamedDecl &D = **It;
    Answer A;
    A.To = Q.key();
    A.Replier = standingOf(D);
    const auto *Function = dyn_cast<FunctionDecl>(&D);
    if (Q.IsDispatched && Overrides.count(&D)) {
      for (const CXXMethodDecl *Each : Overrides.lookup(&D)) {
        A.Replier.DefinedIn = standingOf(*Each).DefinedIn;
        addFlow(Q, *Each, A);
      }
      A.Wraps.clear();
    } else if (Q.Is == Question::Mentions) {
      A.Uses.IsMentioned = isMentioned(D);
      A.Uses.IsMentionedWithMain =
          A.Uses.IsMentioned &&
          llvm::any_of(F.index().bodies(), [](const Body &B) {
            return B.function() && B.function()->isMain();
          });
    } else if (Function &&
               Function->isDefined() != (Q.Is == Question::Argument)) {
      // All that it has to say is whether it is the one that defines it.
    } else if (Q.Is == Question::Hazards) {
      if (!Code)
        Code.emplace(F, "");
      A.Uses.Hazard = Code->Doubts.forCallee(*Function);
    } else if (Q.Is == Question::HostCalls) {
      addHostCalls(*Function, A.Uses.Calls);
    } else {
      addFlow(Q, D, A);
    }
    return A;
  }

private:
  /// The asker runs out of steps before it gets to more, and says so.
  static constexpr size_t MostCalls = Budget::QuestionSteps;

  void add(const ValueDecl *D) {
    if (isa<FunctionDecl>(D) && !isLibrary(*D))
      Named.insert(cast<NamedDecl>(D->getCanonicalDecl()));
  }

  /// Notes that a virtual call of \p Base, or of what it overrides, may run \p
  /// Method.
  void addOverride(const CXXMethodDecl &Base, const CXXMethodDecl &Method) {
    if (!Base.isVirtual())
      return;
    add(&Base);
    Overrides[Base.getCanonicalDecl()].push_back(&Method);
    for (const CXXMethodDecl *Further : Base.overridden_methods())
      addOverride(*Further, Method);
  }

  bool isMentioned(const NamedDecl &D) const {
    if (const auto *Var = dyn_cast<VarDecl>(&D))
      return llvm::any_of(F.index().references(Var), [&](const Node *Ref) {
        return Ref->In->Live && (Ref->In->OnHost || isLinkedAcrossFiles(*Var));
      });
    if (cast<FunctionDecl>(D).isReplaceableGlobalAllocationFunction())
      return F.index().bodyOf(cast<FunctionDecl>(&D));
    return !F.index().references(&D).empty() ||
           !F.index().callsOf(cast<FunctionDecl>(D)).empty();
  }

  void addHostCalls(const FunctionDecl &Function,
                    std::vector<FarCall> &Calls) const {
    for (const Call &C : F.index().callsOf(Function))
      for (const Invocation *Run : F.execution().onHost(*C.At->In))
        if (Run->leadsHostTo(*C.At) && Calls.size() < MostCalls)
          Calls.push_back(
              {placeOf(C.At->S->getBeginLoc(),
                       quoted(Function) + " is called from host code here",
                       F.context()),
               Run->knownArguments(C)});
    for (const Call &C : F.index().callsOf(Function))
      if (!Function.hasAttr<CUDADeviceAttr>())
        addRelayed(C, Calls);
  }

  /// Adds \p C as other files make it, if it hands on their numbers.
  void addRelayed(const Call &C, std::vector<FarCall> &Calls) const {
    const Body &From = *C.At->In;
    const FarUses *Far =
        From.Exported && From.Declared == Side::Host &&
                hasVariableNumber(*C.At, F) && !mayBeRefused(*C.At, F)
            ? F.others().usesOf(*From.Owner, FarUses::HostCalls)
            : nullptr;
    for (const FarCall &Outer :
         Far ? ArrayRef(Far->Calls) : ArrayRef<FarCall>())
      if (llvm::all_of(Outer.Given, [&](const KnownArgument &Each) {
            return Each.Position <
                   static_cast<int>(From.function()->getNumParams());
          }))
        if (const Invocation &Run = F.execution().given(From, Outer.Given);
            Run.reaches(*C.At) && !Run.isAvoidable(*C.At) &&
            Calls.size() < MostCalls)
          Calls.push_back({Outer.At, Run.knownArguments(C)});
  }

  FarEnd exported(const Sink &End) const {
    FarEnd Far{End.Kind, End.Expected, End.Doubtful, calleeOf(End), "", {}};
    if (End.api())
      Far.Api = End.api()->Name;
    if (const SourceLocation Loc = End.At->S->getBeginLoc();
        Loc.isValid() && End.needsStorage())
      Far.Way.push_back(placeOf(
          Loc, End.Far ? "it is handed on here" : eventAt(End), F.context()));
    if (End.Far)
      llvm::append_range(Far.Way, End.Far->Way);
    return Far;
  }

  void addFlow(const Question &Q, const NamedDecl &D, Answer &A) const {
    const std::optional<Route> Path = restored(Q.Path, D, Q.Position);
    const Body *Callee = F.index().bodyOf(dyn_cast<FunctionDecl>(&D));
    if (!Path || (Q.Is == Question::Argument &&
                  (!Callee || !Callee->OnHost ||
                   llvm::any_of(Q.Given, [&](const KnownArgument &Each) {
                     return !restored({}, D, Each.Position);
                   })))) {
      A.Ends.emplace_back();
      return;
    }
    std::vector<Crossing> Results;
    const Flow Own = cusym::follow({static_cast<Crossing::KindTy>(Q.Is), &D,
                                    Q.Position, *Path, false, Q.Given},
                                   F, Results);
    for (const Sink &End : Own.Sinks)
      A.Ends.push_back(exported(End));
    for (const Crossing &Back : Results)
      if (std::optional<std::vector<StoredStep>> Steps = stored(Back.Path))
        A.Results.push_back({Back.Position, std::move(*Steps), Back.Mixed});
      else
        A.Ends.emplace_back();
    BodySet Run;
    if (Callee)
      Run.insert(Callee);
    addCallees(Run, [](const CallEdge &) { return true; });
    A.CallsOn |= !Callee || llvm::any_of(Run, [&](const Body *B) {
      return B->OnHost &&
             B->any([&](const Node &N) { return F.index().isIndirectCall(N); });
    });
    A.Kept |=
        Own.Kept || llvm::any_of(F.index().runtimeCalls(), [&](const Call &C) {
          return (C.performs(Operation::SetDevice) ||
                  C.performs(Operation::Reset)) &&
                 (Callee ? Run.contains(C.At->In) : true) &&
                 !(C.performs(Operation::Reset) && F.isAvoidable(*C.At));
        });
    if (const std::optional<Wrapper> Found =
            Callee ? wrapperOf(F.execution().given(*Callee, Q.Given),
                               Q.Position, F)
                   : std::nullopt)
      A.Wraps.push_back(*Found);
  }

  const Facts &F;
  llvm::SetVector<const NamedDecl *> Named;
  llvm::DenseMap<const Decl *, SmallVector<const CXXMethodDecl *, 1>> Overrides;
  std::optional<Survey> Code;
};

} // namespace

std::vector<Answer> Correspondent::replies(const Facts &F) const {
  std::vector<Answer> All;
  if (Given.Asked.empty())
    return All;
  Replier Own(F);
  for (const Question &Q : Given.Asked)
    if (std::optional<Answer> A = Own.reply(Q))
      All.push_back(std::move(*A));
  return All;
}

} // namespace cusym
