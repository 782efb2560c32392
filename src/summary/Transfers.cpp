// Uploads, downloads and the uses of looked-up addresses.
#include "summary/Builder.h"

using namespace clang;

namespace cusym::summary {
namespace {

/// Finds what a function computes some data from.
class InputFinder {
public:
  InputFinder(const Body &In, const Facts &F, Payload &Data)
      : In(In), F(F), Data(Data) {
    Data.Kind = Payload::Blank;
  }

  void add(const Node &Value) {
    Value.each([&](const Node &N) {
      const auto *Member = N.as<MemberExpr>();
      const std::optional<Call> C = Call::at(N);
      if (const VarDecl *Var = N.variable())
        addVariable(*Var);
      else if (Member && N.Children[0]->core().is<CXXThisExpr>())
        addMember(*Member->getMemberDecl());
      else if (C &&
               !(C->Callee && (C->Callee->isTrivial() || C->has(Trait::Views) ||
                               C->Callee->isConstexpr())))
        raise(Payload::Varying);
      else if (!isZero(N))
        raise(Payload::Constant);
    });
  }

private:
  static bool isZero(const Node &N) {
    if (const auto *Real = N.as<FloatingLiteral>())
      return Real->getValue().isZero();
    if (const auto *Integer = N.as<IntegerLiteral>())
      return Integer->getValue().isZero();
    if (const auto *Truth = N.as<CXXBoolLiteralExpr>())
      return !Truth->getValue();
    return !N.is<DeclRefExpr, clang::StringLiteral, CharacterLiteral>();
  }
  void raise(Payload::KindTy To) { Data.Kind = std::max(Data.Kind, To); }
  void addInput(uint32_t Position) {
    raise(Payload::Varying);
    if (!llvm::is_contained(Data.Inputs, Position))
      Data.Inputs.push_back(Position);
  }

  void addVariable(const VarDecl &Var) {
    if (!Met.insert(&Var).second)
      return;
    if (const auto *Parameter = dyn_cast<ParmVarDecl>(&Var))
      return addInput(Parameter->getFunctionScopeIndex() + 1);
    const Node *Init = F.index().initialiser(&Var);
    if (Var.hasGlobalStorage() && !Var.getType().isConstant(F.context()))
      return raise(Payload::Varying);
    if (Init)
      add(*Init);
    else if (Var.hasGlobalStorage())
      raise(Payload::Constant);
    for (const Store &Each : F.stores().to(&Var))
      if (Each.Kind == Store::Initialises)
        continue;
      else if (Each.Value)
        add(*Each.Value);
      else
        raise(Payload::Varying);
  }

  /// Adds what \p B assigns to \p Member, and tells whether it does.
  bool addAssigned(const ValueDecl &Member, const Body &B) {
    bool IsSet = false;
    B.each([&](const Node &N) {
      const auto *Use = N.as<MemberExpr>();
      const Node *Value = N.Initialises == &Member ? &N
                          : Use && Use->getMemberDecl() == &Member
                              ? accessTo(widestPart(N)).Value
                              : nullptr;
      IsSet |= Value != nullptr;
      if (Value)
        add(*Value);
    });
    return IsSet;
  }

  /// A member stands for what this function assigns to it. Otherwise it stands
  /// for the object, unless the file gives all objects the same.
  void addMember(const ValueDecl &Member) {
    if (!Met.insert(&Member).second)
      return;
    raise(Payload::Varying);
    if (addAssigned(Member, In))
      return;
    const std::vector<uint32_t> Before = std::exchange(Data.Inputs, {});
    bool IsSet = false;
    for (const Body &B : F.index().bodies())
      if (B.Owner->getDeclContext() == Member.getDeclContext())
        IsSet |= addAssigned(Member, B);
    const bool IsOwn = !IsSet || !Data.Inputs.empty();
    Data.Inputs = Before;
    if (IsOwn)
      addInput(0);
  }

  const Body &In;
  const Facts &F;
  Payload &Data;
  llvm::DenseSet<const Decl *> Met;
};

} // namespace

/// The member of `this` that \p Offset is a multiple of, if it is fixed once
/// its object is made.
static const FieldDecl *slotIn(const Node &Offset, const Facts &F) {
  const Node &Value = definingValue(Offset, F);
  if (const auto *Op = Value.as<BinaryOperator>();
      Op && Op->getOpcode() == BO_Mul) {
    const FieldDecl *Left = slotIn(*Value.Children[0], F);
    return Left ? Left : slotIn(*Value.Children[1], F);
  }
  const auto *Member = Value.as<MemberExpr>();
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  return Field && Value.Children[0]->core().is<CXXThisExpr>() &&
                 (Field->getType().isConstQualified() ||
                  Field->getAccess() == AS_private) &&
                 llvm::none_of(F.index().references(Field),
                               [](const Node *Ref) {
                                 return accessTo(*Ref).mayChange() &&
                                        !isa<CXXConstructorDecl>(
                                            Ref->In->Owner);
                               })
             ? Field
             : nullptr;
}

Payload Builder::payloadOf(const SymbolCall &SC) {
  Payload Data;
  if (!SC.Buffer || (SC.Api && SC.Api->When == Timing::Recorded))
    return Data;
  InputFinder(*SC.C.At->In, F, Data).add(*SC.Buffer);
  Data.Source = pathTo(*SC.Buffer);
  // A wrapper may take the object itself.
  Data.Source.Depth += SC.Buffer->type()->isPointerType();
  Data.Spelling = spellingOf(*SC.Buffer);
  Data.Offset = SC.Offset.value_or(-1);
  Data.Bytes = SC.Bytes   ? Size{*SC.Bytes}
               : SC.Count ? sizeAt(*SC.Count, F)
                          : Size();
  if (const Node *Offset = SC.C.arg(Role::Offset))
    if (const FieldDecl *Slot = slotIn(*Offset, F))
      Data.Slot = entity(*Slot);
  Data.IsQueued = !SC.Api || SC.Api->When == Timing::Queued;
  return Data;
}

VariableWrite Builder::uploadOf(const SymbolCall &SC, const Node &Ref,
                                const VarDecl &Var) {
  const Node &Upload = *SC.C.At;
  VariableWrite Write{entity(Var), locate(Upload), momentOf(Upload), Ref.First,
                      guardsOf(*Upload.In).at(Upload)};
  Write.Runs = repetitionOf(Upload);
  Write.Data = payloadOf(SC);
  const QualType Type = Var.getType(),
                 Given = SC.Api ? SC.Buffer->core().type()->getPointeeType()
                                : QualType();
  Write.IsTyped =
      !Given.isNull() && SC.Offset == 0 &&
      (Type->isPointerType() ? Given->isPointerType()
                             : Ctx.hasSameUnqualifiedType(Type, Given));
  if (Write.IsTyped && Type->isPointerType())
    Write.Pointers.push_back(pointerOf(Var));
  if (const RecordDecl *Class = Type->getAsRecordDecl();
      Write.IsTyped && Class && !isLibrary(*Class) && !Class->isUnion())
    for (const FieldDecl *Field : Class->fields())
      if (Field->getType()->isPointerType())
        Write.Pointers.push_back(pointerOf(*Field));
  return Write;
}

/// The copy or the fill that \p End is an argument of.
static std::optional<Call> transferAt(const Sink &End) {
  const std::optional<Call> C = End.Far ? std::nullopt : Call::taking(*End.At);
  return C && (C->performs(Operation::Copy) || C->performs(Operation::Fill)) &&
                 C->api()->When != Timing::Recorded
             ? C
             : std::nullopt;
}

/// Notes \p Ref, unless it can only read \p Var.
void Builder::addWrite(const Node &Ref, const VarDecl &Var) {
  const ArrayRef<const SymbolCall *> Calls = F.callsOf(Var);
  const auto *Found = llvm::find_if(Calls, [&](const SymbolCall *SC) {
    return SC->Key && SC->Key->Root == &Ref;
  });
  const SymbolCall *Own = Found == Calls.end() ? nullptr : *Found;
  if (Own && Own->isUpload() && Own->C.At->In == Ref.In) {
    Now.Writes.push_back(uploadOf(*Own, Ref, Var));
  } else if (Own && Own->Does == Operation::Download) {
    act(Action::Download, Ref).Variable = entity(Var);
  } else if (!Own || Own->Does != Operation::LookUpSize) {
    // An address that is kept may be written through at any time.
    Now.Writes.emplace_back(VariableWrite{entity(Var), locate(Ref)})
        .HasActions = Own && Own->Does == Operation::LookUpAddress &&
                      !Own->Address.Sinks.empty() &&
                      llvm::all_of(Own->Address.Sinks, transferAt);
  }
}

void Builder::addAddressUses(const Body &B) {
  for (const SymbolCall &SC : F.symbolCalls())
    for (const Sink &End : SC.Address.Sinks)
      if (const std::optional<Call> C =
              SC.Var && End.At->In == &B ? transferAt(End) : std::nullopt)
        act(C->roleOf(*End.At) == Role::Source ? Action::Download
                                               : Action::Fill,
            *C->At)
            .Variable = entity(*SC.Var);
}

} // namespace cusym::summary
