// Calls of the user's functions, and launches.
#include "cusym/facts/Formula.h"
#include "summary/Builder.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym::summary {

PointerId Builder::call(const Call &C) {
  if (C.At->is<CUDAKernelCallExpr>()) {
    launch(C);
    return NoPointer;
  }
  if (C.isTrivialCopy()) {
    const PointerId Value = held(*C.Args[0]);
    if (!C.Object)
      return Value;
    const Storage Own = object(*C.Object);
    access(Own, Sink::Write, *C.Object);
    store(Own, Value, *C.At);
    return C.At->isDiscarded() ? NoPointer : addressOf(Own, *C.At);
  }
  if (C.Callee && C.Callee->isTrivial() && C.Args.empty()) {
    if (C.Object)
      visit(*C.Object);
    return NoPointer;
  }
  if (!C.Callee && C.At->expr()->containsErrors())
    return valueOfUnknown(*C.At);
  if (!C.Callee || !isLibrary(*C.Callee))
    return callUser(C);
  if (C.api())
    return callRuntime(C);
  handOver(C);
  const std::optional<PointerId> Result = callHolder(C);
  return Result ? *Result : callLibrary(C);
}

/// Says which numbers \p C gives a function that may be another file's.
void Builder::addConstants(const Call &C, CallSite &Site) const {
  const Body &From = *C.At->In;
  auto Add = [&](const std::vector<KnownArgument> &Given) {
    if (!llvm::is_contained(Site.Given, Given))
      Site.Given.push_back(Given);
  };
  for (const Invocation *Run : F.execution().onHost(From))
    if (Run->leadsHostTo(*C.At))
      Add(Run->knownArguments(C));
  if (C.Callee->isDefined() || !From.Exported || !From.function() ||
      From.Declared != Side::Host || !hasVariableNumber(*C.At, F) ||
      F.isAvoidable(*C.At) || mayBeRefused(*C.At, F))
    return;
  for (const Node *Argument : C.Args)
    Site.Relays.push_back(factorsOf(formulaOf(*Argument, F), *From.function()));
}

CallSite &Builder::addCall(const Call &C, ArrayRef<PointerId> Arguments,
                           PointerId Result) {
  CallSite Site{entity(*C.Callee), locate(*C.At), momentOf(*C.At),
                guardsOf(*C.At->In).at(*C.At)};
  Site.Arguments = Arguments.vec();
  Site.Result = Result;
  addConstants(C, Site);
  addPaths(C, Site);
  return Now.Calls.emplace_back(std::move(Site));
}

PointerId Builder::callUser(const Call &C) {
  SmallVector<PointerId, 4> Arguments{C.Object ? operand(*C.Object)
                                      : C.At->is<CXXConstructExpr>()
                                          ? UnknownPointer
                                          : NoPointer};
  if (!C.Callee)
    visit(*C.At->Children[0]);
  const int Symbol = C.Callee ? F.project().symbolParameter(*C.Callee) : -1;
  for (const auto &[I, Argument] : llvm::enumerate(C.Args)) {
    PointerId Value = operand(*Argument);
    if (static_cast<int>(I) == Symbol)
      use(Sink::Symbol, std::exchange(Value, NoPointer), *Argument, &C);
    else if (C.Callee && F.project().takesDevicePointers(*C.Callee))
      use(Sink::Device, Value, *Argument, &C);
    const bool IsNamed = C.Callee && I < C.Callee->getNumParams();
    if (!IsNamed)
      escape(Value, *Argument);
    if (IsNamed || !C.Callee || isPrintedAsText(C, *Argument))
      Arguments.push_back(Value);
  }
  const bool HasResult =
      C.At->expr()->isGLValue() || holdsAddress(C.At->type());
  const PointerId Result = HasResult ? newPointer() : NoPointer;
  if (!C.Callee) {
    runUnseen(*C.At);
    assign(Assignment::Copy, Result, UnknownPointer, *C.At);
    for (const Call &Each : Index.targetsOf(C))
      addCall(Each, Arguments, Result).IsIndirect = true;
  } else if (F.execution().general(*C.At->In).reaches(*C.At)) {
    addCall(C, Arguments, Result).IsVirtual = C.isDispatched();
    // A lambda that becomes a pointer is run through that.
    if (const auto *Conversion = dyn_cast<CXXConversionDecl>(C.Callee);
        Conversion && Conversion->getParent()->isLambda())
      Out.Entities[entity(*Conversion->getParent()->getLambdaCallOperator())]
          .HasHiddenUses = true;
  }
  return Result;
}

/// Notes the pointers that the kernel of \p C gets with \p Argument.
void Builder::passToKernel(const Call &C, const Node &Argument,
                           PointerId Value) {
  const QualType Type = Argument.type();
  if (Type->isPointerType()) {
    PointerUse &Own = use(Sink::Device, Value, Argument, &C);
    if (C.Callee)
      std::tie(Own.Kernel, Own.Parameter) =
          std::tuple(entity(*C.Callee), C.indexOf(Argument));
    if (holdsAddress(Type->getPointeeType()))
      assign(Assignment::Store, Value, UnknownPointer, Argument);
  }
  const RecordDecl *Class = Type->getAsRecordDecl();
  const Body *Kernel = Index.bodyOf(C.Callee);
  if (!Class || isLibrary(*Class) || !Kernel)
    return;
  for (const FieldDecl *Field : Class->fields())
    if (DeclSet Met;
        Field->getType()->isPointerType() && follows(*Kernel, *Field, Met))
      use(Sink::Device, pointerOf(*Field), Argument, &C).Kernel =
          entity(*C.Callee);
}

void Builder::launch(const Call &C) {
  Now.Effects.add(Operation::Launch);
  for (const Node *Argument : C.Args)
    passToKernel(C, *Argument, operand(*Argument));
  if (!C.Callee) {
    runUnseen(*C.At);
    act(Action::OtherWork, *C.At);
    return visit(*C.At->Children[0]);
  }
  const Body *Kernel = Index.bodyOf(C.Callee);
  llvm::SmallSetVector<EntityId, 2> Versions;
  for (const Invocation *Run : F.execution().onHost(*C.At->In))
    if (Run->reaches(*C.At))
      Versions.insert(Kernel && Reading.contains(Kernel)
                          ? deviceFunction(Run->enter(C, *Kernel))
                          : entity(*C.Callee));
  for (const EntityId Each : Versions)
    Now.Calls
        .emplace_back(CallSite{Each, locate(*C.At), momentOf(*C.At),
                               guardsOf(*C.At->In).at(*C.At)})
        .IsLaunch = true;
}

} // namespace cusym::summary
