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
  const int Position = C.indexOf(*S.At);
  if (Index.bodyOf(C.Callee) || C.isDispatched() ||
      Position >= static_cast<int>(C.Callee->getNumParams()))
    return false;
  Crossing Way{Crossing::Argument, C.Callee, Position, S.R};
  if (Position < 0 && !S.At->type()->isPointerType())
    Way.Path = S.behind({Selector::Deref, 0}).R;
  Way.Given = S.Run->knownArguments(C);
  const FarFlow *Far = cross(S, Way);
  for (const Crossing &Back :
       Far ? ArrayRef(Far->Results) : ArrayRef<Crossing>())
    resume(exitOf(Back, *C.Callee), S.at(*C.At));
  return Far;
}

Flow Tracer::run(const Crossing &Entry, std::vector<Crossing> &Results) {
  const auto *Function = dyn_cast<FunctionDecl>(Entry.Through);
  Frame Inside;
  if (const Body *Callee = Index.bodyOf(Function)) {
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
  for (const Exit &E : Inside.Exits)
    Results.push_back(crossingOf(E, *Function));
  return std::move(Result);
}

} // namespace cusym
