// Follows a value into other files of the program, and from them into this one.
#include "facts/Tracer.h"

using namespace clang;

namespace cusym {

Flow follow(const Crossing &Entry, const Facts &F,
            std::vector<Crossing> &Results) {
  return Tracer(F).run(Entry, Results);
}

/// The exit of \p Function that \p Result stands for.
Tracer::Exit Tracer::exitOf(const Crossing &Result,
                            const FunctionDecl &Function) {
  const Decl *Through = nullptr;
  if (Result.Position >= 0)
    Through = Function.getParamDecl(Result.Position);
  else if (Result.Position == Crossing::This)
    Through = &Function;
  return {Through, Result.Path, Result.Mixed};
}

Crossing Tracer::crossingOf(const Exit &E, const FunctionDecl &Function) {
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(E.Through);
  return {Crossing::Result, &Function,
          Parameter   ? static_cast<int>(Parameter->getFunctionScopeIndex())
          : E.Through ? Crossing::This
                      : Crossing::Returned,
          E.R, E.Mixed};
}

const FarFlow *Tracer::cross(const State &S, const Crossing &Way) {
  const FarFlow *Far =
      Way.Through->isExternallyVisible() ? F.others().follow(Way) : nullptr;
  if (!Far)
    return nullptr;
  Result.Escapes = true;
  Result.Kept |= Far->Kept;
  for (const FarEnd &End : Far->Ends)
    end(S.mixed(End.Doubtful), End.Kind, End.Expected, &End);
  if (!Far->Wraps.empty())
    Result.Wrappers.emplace_back(S.At, &Far->Wraps.front());
  return Far;
}

bool Tracer::enterOtherFile(const State &S, const Call &C) {
  const int Named = static_cast<int>(C.Callee->getNumParams());
  const int Position = std::min(C.indexOf(*S.At), Named);
  if (Index.bodyOf(C.Callee) ||
      (Position == Named && !(S.R.isPointer() && isPrintedAsText(C, *S.At))))
    return false;
  Crossing Way{Crossing::Argument, C.Callee, Position, S.R};
  if (Position < 0 && !S.At->type()->isPointerType())
    Way.Path = S.behind({Selector::Deref, 0}).R;
  Way.Given = S.Run->knownArguments(C);
  Way.IsDispatched = C.isDispatched();
  const FarFlow *Far = cross(S.mixed(Way.IsDispatched), Way);
  if (Far && Way.IsDispatched)
    endInOtherTargets(S);
  for (const Crossing &Back :
       Far ? ArrayRef(Far->Results) : ArrayRef<Crossing>())
    resume(exitOf(Back, *C.Callee), S.at(*C.At).mixed(Way.IsDispatched));
  return Far;
}

/// Whether other files cannot follow \p Path: it leads into one of the
/// library's holders, or into a class that only this file defines.
static bool isOpaque(const Route &Path) {
  return llvm::any_of(Path, [](const Selector &Step) {
    return Step.Kind == Selector::Held ||
           (Step.Field &&
            Step.Field->getASTContext().getSourceManager().isInMainFile(
                Step.Field->getLocation()));
  });
}

Flow Tracer::run(const Crossing &Entry, std::vector<Crossing> &Results) {
  const auto *Function = dyn_cast<FunctionDecl>(Entry.Through);
  Frame Inside;
  const Body *Callee = Index.bodyOf(Function);
  if (Callee && Entry.Position == static_cast<int>(Function->getNumParams())) {
    Result.Sinks.push_back(
        {printsLikePrintf(*Function) ? Sink::LibraryRead : Sink::Unknown,
         Callee->Roots.front()});
  } else if (Callee) {
    begin(*Callee->Roots.front());
    Inside.Callee = &F.execution().given(*Callee, Entry.Given);
    assign({Origin, Entry.Path, Inside.Callee, &Inside},
           Entry.Position < 0
               ? *Callee->Owner
               : *Callee->function()->getParamDecl(Entry.Position),
           nullptr);
  } else if (Function) {
    for (const Call &C : Index.callsOf(*Function))
      for (const Invocation *Run : F.execution().onHost(*C.At->In)) {
        begin(*C.At);
        if (Run->reaches(*C.At))
          resume(exitOf(Entry, *C.Callee), {C.At, {}, Run});
      }
  } else {
    // What this file stores in the variable, it may store at any time.
    const bool HasRival =
        llvm::any_of(F.stores().to(Entry.Through), [&](const Store &S) {
          return S.Kind != Store::Initialises && !S.isNull() &&
                 S.Target.size() < Entry.Path.size() &&
                 covers(S.Target, Entry.Path) != Overlap::No;
        });
    for (const Node *Reference : Index.references(Entry.Through)) {
      begin(*Reference);
      if (HasRival)
        Result.Sinks.push_back({Sink::Unknown, Reference});
      else
        reachElsewhere({Reference, Entry.Path}, *Reference, false);
    }
  }
  finish();
  auto StaysHere = [](const Exit &E) {
    return isa_and_nonnull<FunctionDecl>(E.Through) && isOpaque(E.R);
  };
  for (const Exit &E : std::vector(Inside.Exits))
    if (StaysHere(E)) {
      end({Origin, E.R, Inside.Callee}, Sink::Untracked);
      enterOtherMethods({Origin, E.R, Inside.Callee}, *Callee);
    }
  finish();
  for (const Exit &E : Inside.Exits)
    if (!StaysHere(E))
      Results.push_back(crossingOf(E, *Function));
  return std::move(Result);
}

} // namespace cusym
