// cuda-memory-wrong-free: memory goes to a function that cannot free it.
#include "checks/Paths.h"
#include "rewrite/Place.h"

using namespace clang;

namespace cusym {

static Proposal freeRightly(const Incident &What, const Survey &S) {
  const Node &Old = *What.Now.At;
  if (What.Where == Region::Variable || What.Where == Region::Container)
    return Proposal::refuse("this memory needs no freeing; remove the call");
  // An error check around the old call goes with it.
  const Node *Statement = anchorAround(Old, S.Src);
  const std::optional<Span> Whole = Statement ? S.Src.statement(*Statement)
                                              : std::nullopt,
                            Own = S.Src.span(Old);
  const bool IsAlone =
      Whole && Own &&
      (&Old.outer() == Statement ||
       (S.Src.text({Whole->Begin, Own->Begin}).count('(') == 1 &&
        S.Src.text({Own->End, Whole->End}).trim(" \t);").empty() &&
        Statement->S->getBeginLoc().isMacroID()));
  const auto *Delete = Old.as<CXXDeleteExpr>();
  if (!IsAlone || What.Argument == &Old ||
      (Delete && Delete->getDestroyedType().isDestructedType()))
    return Proposal::refuse(
        "free it with the function that goes with its allocation");
  const bool IsOfRuntime = !isPageable(What.Where);
  auto Apply = [=, &What](Editor &E) {
    const auto *New = What.Cause->as<CXXNewExpr>();
    const Node &Pointer = What.Argument->core();
    const std::string Text = E.text(Pointer);
    if (IsOfRuntime)
      E.replace(*Whole, E.checked(callText(What.Where == Region::Pinned
                                               ? Operation::FreePinned
                                               : Operation::Free,
                                           {Text}),
                                  *Statement));
    else if (New && !Pointer.type()->isVoidPointerType())
      E.replace(*Whole, (New->isArray() ? "delete[] " : "delete ") +
                            E.operand(Pointer) + ";");
    else if (!New && !Pointer.type()->getPointeeType().hasQualifiers())
      E.replace(*Whole, "free(" + Text + ");");
    else
      E.refuse("free it with the function that goes with its allocation");
  };
  Proposal P{{{Rewrite::Copy, Statement, Apply, 0, IsOfRuntime, Whole}},
             "use the function that goes with the allocation"};
  // A call that only fails leaves the memory good, and the program may use it.
  if (!What.IsCureSure || What.Cause->In != Old.In || !isPageable(What.Other))
    P.Assumes = "this pointer is the one meant, always has such memory, and is "
                "not used again";
  return P;
}

void checkMemoryWrongFree(const Simulation &S, Reporter &R) {
  for (const Incident &What : S.incidents())
    if (What.Kind == Incident::WrongFree)
      noteOrigin(
          noteCalls(reportAt(*What.Now.At, What,
                             nameOf(What.Now) + " is given " +
                                 nameOf(What.Where).str() +
                                 (isPageable(What.Other)
                                      ? "; the program crashes"
                                      : "; the call fails, and frees nothing"),
                             R),
                    What.Now),
          What)
          .fix([&](const Survey &Code) { return freeRightly(What, Code); });
}

} // namespace cusym
