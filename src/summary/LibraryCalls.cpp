// Calls of the runtime and of other libraries, by what the tables say of them.
#include "summary/Builder.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym::summary {

/// Whether code that is given \p Pointer may store an address there.
static bool mayGetAddress(const Node &Pointer) {
  const QualType Type = Pointer.core().type();
  const QualType Target = Type->isArrayType() ? Type : Type->getPointeeType();
  return !Target.isNull() && !Target.isConstQualified() &&
         (Target->isVoidType() || holdsAddress(Target));
}

void Builder::passToRuntime(const Call &C, const Node &Argument,
                            ArrayRef<PointerId> Values) {
  const RuntimeFunction &Api = *C.api();
  const Role Plays = C.roleOf(Argument);
  const PointerId Own = Values[C.indexOf(Argument)];
  const bool IsCopy = Plays == Role::Source || Plays == Role::Destination;
  const Sink::KindTy Kind = Plays == Role::Symbol           ? Sink::Symbol
                            : Plays == Role::KernelArgument ? Sink::Device
                                                            : sinkOf(Plays);
  if (Kind == Sink::Unknown || Api.Does == Operation::Register)
    escape(Own, Argument);
  if (Plays == Role::Destination && mayGetAddress(Argument))
    assign(Assignment::Store, Own, UnknownPointer, Argument);
  if (Kind == Sink::Unknown || isMeantToFail(*C.At, F))
    return;
  PointerUse &Made = use(Kind, Own, Argument, &C);
  if (const Node *Count = C.arg(Role::Count); Count && &Made != &Discarded)
    Made.Bytes = sizeAt(*Count, F);
  if (Plays == Role::Freed)
    Made.Frees =
        Api.Does == Operation::FreePinned ? Region::Pinned : Region::Device;
  if (!IsCopy)
    return;
  Made.Expected = placementOf(Plays, copyKind(C, F));
  const int Other =
      Api.position(Plays == Role::Source ? Role::Destination : Role::Source);
  Made.Other = Other < 0 ? NoPointer : Values[Other];
}

static Region regionMadeBy(Operation What) {
  return What == Operation::AllocateDevice    ? Region::Device
         : What == Operation::AllocateManaged ? Region::Managed
         : What == Operation::AllocatePinned  ? Region::Pinned
         : What == Operation::LookUpAddress   ? Region::Symbol
                                              : Region::Unknown;
}

/// What the runtime's call \p C means for every device variable.
static std::optional<Action::KindTy> actionOf(const Call &C, const Facts &F) {
  switch (C.api()->Does) {
  case Operation::SetDevice:
    return C.arg(0) && F.constant(*C.arg(0)) ? Action::ChooseFixedDevice
                                             : Action::ChooseDevice;
  case Operation::Reset:
    return Action::ChooseFixedDevice;
  case Operation::Launch:
  case Operation::CallBack:
  case Operation::BeginCapture:
  case Operation::EndCapture:
    return Action::OtherWork;
  default:
    return std::nullopt;
  }
}

PointerId Builder::callRuntime(const Call &C) {
  const RuntimeFunction &Api = *C.api();
  if (C.Args.size() < Api.Roles.size())
    return valueOfUnknown(*C.At);
  Now.Effects.add(Api.Does);
  if (const std::optional<Action::KindTy> Kind = actionOf(C, F))
    act(*Kind, *C.At);
  SmallVector<PointerId, 6> Values;
  const VarDecl *Target = nullptr;
  for (const Node *Argument : C.Args) {
    const Role Plays = C.roleOf(*Argument);
    if (Plays != Role::Result && Plays != Role::Symbol) {
      Values.push_back(Plays == Role::Other || Argument->type()->isArrayType()
                           ? operand(*Argument)
                           : held(*Argument));
      continue;
    }
    const Storage Own =
        Argument->expr()->isGLValue() ? object(*Argument) : pointee(*Argument);
    Values.push_back(Own.In ? NoPointer : Own.Through);
    if (Plays == Role::Symbol) {
      Target = Own.In;
    } else if (const Region Where = regionMadeBy(Api.Does);
               Where != Region::Unknown && Argument == C.Args[0]) {
      const Node *Count = C.arg(Role::Count);
      store(Own, allocate(Where, *C.At, Count ? sizeAt(*Count, F) : Size()),
            *C.At);
    } else if (mayGetAddress(*Argument)) {
      store(Own, UnknownPointer, *C.At);
    }
  }
  if (Api.Does == Operation::Describe)
    return Values.empty() ? NoPointer : Values[0];
  for (const Node *Argument : C.Args)
    passToRuntime(C, *Argument, Values);
  if (Target && Api.Does == Operation::Upload &&
      Target->getType()->isPointerType())
    assign(Assignment::Load, pointerOf(*Target),
           Values[Api.position(Role::Source)], *C.At);
  return holdsAddress(C.At->type()) ? UnknownPointer : NoPointer;
}

/// Notes the user's code that the library of \p C may run.
void Builder::handOver(const Call &C) {
  auto Hide = [&](const FunctionDecl *Target) {
    if (!isLibrary(*Target)) {
      Out.Entities[entity(*Target)].HasHiddenUses = true;
      runUnseen(*C.At);
    }
  };
  for (const Node *Argument : C.Args)
    llvm::for_each(callTargets(*Argument), Hide);
  const auto *Holder = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      (C.Object ? C.Object : C.At)->type()->getAsCXXRecordDecl());
  for (const TemplateArgument &Each : Holder &&C.has(Trait::Emplaces)
                                          ? Holder->getTemplateArgs().asArray()
                                          : ArrayRef<TemplateArgument>())
    if (const CXXRecordDecl *Made = Each.getKind() == TemplateArgument::Type
                                        ? Each.getAsType()->getAsCXXRecordDecl()
                                        : nullptr;
        Made && Made->hasDefinition())
      for (const CXXConstructorDecl *Constructor : Made->ctors())
        if (Constructor->isUserProvided())
          Hide(Constructor);

  const Library In = libraryOf(*C.Callee);
  if (In == Library::Gpu || In == Library::Thrust || In == Library::Cub ||
      (In == Library::Cuda && llvm::any_of(C.Args, [](const Node *Each) {
         return ordersWork(Each->type());
       }))) {
    Now.Effects.add(Operation::Wait);
    act(Action::OtherWork, *C.At);
  }
  if ((In == Library::Unlisted && !C.Callee->hasAttr<CUDADeviceAttr>()) ||
      (In == Library::System && !C.has(Trait::Idles)) || In == Library::Mpi ||
      C.startsThread() || C.has(Trait::JoinsThread) || C.has(Trait::Locks) ||
      hasTrait(C.At->type(), Trait::Locks) || Index.isIndirectCall(*C.At))
    runUnseen(*C.At);
  for (const Call &Each : Index.forwardedBy(C)) {
    CallSite &Site = Now.Calls.emplace_back(
        CallSite{entity(*Each.Callee), locate(*C.At), momentOf(*C.At),
                 guardsOf(*C.At->In).at(*C.At)});
    Site.IsIndirect = !C.has(Trait::Emplaces);
    addPaths(Each, Site);
  }
}

/// Whether \p Class keeps its elements in memory from the standard allocator.
static bool isContainer(const CXXRecordDecl *Class) {
  const auto *Instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  return Instance && libraryOf(*Instance) == Library::Standard &&
         !hasTrait(Instance, Trait::SmartPointer) &&
         !hasTrait(Instance, Trait::Stream) &&
         llvm::any_of(Instance->getTemplateArgs().asArray(),
                      [](const TemplateArgument &Each) {
                        return Each.getKind() == TemplateArgument::Type &&
                               hasTrait(Each.getAsType(), Trait::Allocator);
                      });
}

static bool pointsElsewhere(const CXXRecordDecl *Class) {
  return hasTrait(Class, Trait::Points) || hasTrait(Class, Trait::Iterator) ||
         hasTrait(Class, Trait::TakesDevicePointer);
}

/// A container, a smart pointer and an iterator all count as a pointer to their
/// elements.
std::optional<PointerId> Builder::callHolder(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  const CXXRecordDecl *Class = Method ? Method->getParent() : nullptr;
  const bool Contains = isContainer(Class);
  if (!Method || Method->isStatic() || !(Contains || pointsElsewhere(Class)))
    return std::nullopt;
  Storage Own;
  if (C.Object)
    Own = C.Object->type()->isPointerType() ? pointee(*C.Object)
                                            : object(*C.Object);
  PointerId Elements = C.Object   ? load(Own, *C.At)
                       : Contains ? allocate(Region::Container, *C.At)
                                  : NoPointer;
  for (const Node *Argument : C.Args) {
    const CXXRecordDecl *Kind = Argument->type()->getAsCXXRecordDecl();
    PointerId Given =
        Argument->type()->isArrayType() ? operand(*Argument) : held(*Argument);
    if (Contains && (C.takesRange(*Argument) || pointsElsewhere(Kind) ||
                     (Kind && declaresSameEntity(Kind, Class)) ||
                     hasTrait(Class, Trait::String))) {
      use(Sink::LibraryRead, Given, *Argument, &C);
      if (!hasTrait(Kind, Trait::SmartPointer))
        Given = hasTrait(Class, Trait::String)
                    ? NoPointer
                    : load({nullptr, Given}, *Argument);
    }
    if (Contains)
      assign(Assignment::Store, Elements, Given, *C.At);
    else if (C.Object)
      store(Own, Given, *C.At);
    else
      Elements = either(Elements, Given, *C.At);
  }
  const QualType Type = C.At->type();
  const CXXRecordDecl *Result = Type->getAsCXXRecordDecl();
  if (!C.Object || C.At->isDiscarded())
    return Elements;
  if (C.At->expr()->isGLValue())
    return Result && declaresSameEntity(Result, Class) ? addressOf(Own, *C.At)
                                                       : Elements;
  return Type->isPointerType() || pointsElsewhere(Result) ? Elements
         : holdsAddress(Type)                             ? UnknownPointer
                                                          : NoPointer;
}

PointerId Builder::callLibrary(const Call &C) {
  const bool IsReference = C.At->expr()->isGLValue();
  if (C.isIdentity())
    return IsReference ? operand(*C.Args[0]) : held(*C.Args[0]);
  if (C.isSwap()) {
    const Storage First = object(*C.Args[0]), Second = object(*C.Args[1]);
    access(First, Sink::Update, *C.Args[0]);
    access(Second, Sink::Update, *C.Args[1]);
    if (holdsAddress(C.Args[0]->type())) {
      store(First, load(Second, *C.At), *C.At);
      store(Second, load(First, *C.At), *C.At);
    }
    return NoPointer;
  }
  const Library In = libraryOf(*C.Callee);
  const Node *Made = C.arg(0);
  PointerId Returned = NoPointer;
  SmallVector<const Node *, 6> Operands = C.Args;
  if (C.Object)
    Operands.push_back(C.Object);
  for (const Node *Each : Operands) {
    const bool IsPointer = Each != C.Object && (Each->type()->isPointerType() ||
                                                isPointerLike(Each->type()));
    const bool IsObject = Each->expr()->isGLValue();
    const Storage Own = object(*Each);
    // A reference to a plain variable needs no pointer.
    if (!holdsAddress(Each->type()) && !Own.Through &&
        !Each->type()->isArrayType() && !C.has(Trait::Views) &&
        !(Each == C.Object && IsReference))
      continue;
    const PointerId Address =
        IsPointer || !IsObject ? load(Own, *Each) : addressOf(Own, *Each);
    const LibraryEffect Effect = libraryEffect(C, *Each, IsPointer);
    if (Effect.Ends)
      use(C.hasExecutionPolicy() ? Sink::AnyMemory : *Effect.Ends, Address,
          *Each, &C)
          .Frees = Region::Malloc;
    if (Effect.Returns)
      Returned = either(Returned, Address, *C.At);
    // Only code that knows the runtime can pin memory.
    if (In == Library::Unlisted || (In == Library::Cuda && Effect.Ends))
      escape(Address, *Each);
    if (IsPointer && mayGetAddress(*Each) && !C.has(Trait::Frees) &&
        !C.has(Trait::FillsBytes))
      assign(Assignment::Store, Address, UnknownPointer, *Each);
    if (IsObject && !Own.Value && holdsAddress(Each->type()) &&
        !Each->type().isConstQualified() && !(Effect.Returns && !Effect.Ends) &&
        !C.has(Trait::Measures))
      store(Own, UnknownPointer, *Each);
  }
  if (Made && C.has(Trait::Allocates))
    return allocate(Region::Malloc, *C.At);
  // What is not an array may keep its elements anywhere.
  const QualType First = (C.Object ? C.Object : Made ? Made : C.At)->type();
  if (Returned && (hasTrait(First, Trait::FixedArray) ||
                   (C.has(Trait::Views) &&
                    (!First->isRecordType() || isPointerLike(First) ||
                     C.Callee->getBuiltinID()))))
    return Returned;
  if (!IsReference && !holdsAddress(C.At->type()))
    return NoPointer;
  return either(Returned, UnknownPointer, *C.At);
}

} // namespace cusym::summary
