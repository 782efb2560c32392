// Follows a value to where it leaves the file. The linked program has its ends.
#include "facts/Tracer.h"

using namespace clang;

namespace cusym {

Crossing Tracer::crossingOf(const Exit &E, const FunctionDecl &Function) {
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(E.Through);
  return {Crossing::Result, &Function,
          Parameter   ? static_cast<int>(Parameter->getFunctionScopeIndex())
          : E.Through ? Crossing::This
                      : Crossing::Returned,
          E.R};
}

const ExternalFlow *Tracer::cross(const State &S, const Crossing &Way) {
  const ExternalFlow *Far =
      Way.Through->isExternallyVisible() ? F.others().follow(Way) : nullptr;
  if (!Far)
    return nullptr;
  Result.Escapes = true;
  Result.Kept |= Far->Kept;
  for (const ExternalSink &End : Far->Ends)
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
  Way.Call = C.At;
  Way.Given = S.Run->knownArguments(C);
  const ExternalFlow *Far = cross(S.mixed(C.isDispatched()), Way);
  if (Far && C.isDispatched())
    endInOtherTargets(S);
  return Far;
}

} // namespace cusym
