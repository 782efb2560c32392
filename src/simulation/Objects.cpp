// Makes and destroys objects.
#include "simulation/Machine.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cusym::simulation {

/// An array of more objects than this is not made or destroyed one by one.
constexpr uint64_t MostElements = 16;

Value Machine::memberAt(const Value &Object, const FieldDecl &Field) const {
  return Object.moved(Field.getParent()->isInvalidDecl()
                          ? std::nullopt
                          : std::optional(static_cast<int64_t>(
                                Ctx.getFieldOffset(&Field) / 8)));
}

Value Machine::baseAt(const Value &Object, const CXXRecordDecl &Derived,
                      const CXXRecordDecl &Base, int64_t Sign) const {
  if (Object.integer() == 0)
    return Object;
  if (Derived.isInvalidDecl() || Derived.isVirtuallyDerivedFrom(&Base))
    return Object.moved(std::nullopt);
  return Object.moved(
      Sign *
      Ctx.getASTRecordLayout(&Derived).getBaseClassOffset(&Base).getQuantity());
}

void Machine::initialiseList(const Value &Address, const Node &List) {
  const QualType Type = List.type();
  const ConstantArrayType *Array = Ctx.getAsConstantArrayType(Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const Expr *Filler = List.as<InitListExpr>()->getArrayFiller();
  if (Address.offset() == 0 &&
      Blocks[Address.block()].Size.integer() == bytesOf(Type) &&
      isa_and_nonnull<ImplicitValueInitExpr>(Filler) &&
      !Blocks[Address.block()].Initial)
    Now.Mem.fillWithZeros(Address.block());
  else if (Filler && !isa<ImplicitValueInitExpr>(Filler))
    Now.Mem.store(Address, bytesOf(Type), {});
  for (const auto &[I, Item] : llvm::enumerate(List.Children)) {
    // The rest of a long table of numbers is not worth the time.
    if (I == MostElements && Array &&
        Ctx.getBaseElementType(Type)->isArithmeticType() &&
        !Item->any([](const Node &N) { return N.is<CallExpr>(); }))
      return Now.Mem.store(Address.moved(std::nullopt), std::nullopt, {}, true);
    if (const FieldDecl *Field = memberInitialisedBy(*Item))
      initialise(
          memberAt(Address, *Field)
              .moved(Field->isBitField() ? std::nullopt : std::optional(0)),
          Field->getType(), *Item);
    else if (Array)
      initialise(advance(Address, Value::of(static_cast<int64_t>(I)),
                         Array->getElementType()),
                 Array->getElementType(), *Item);
    else if (const CXXRecordDecl *Base = Item->type()->getAsCXXRecordDecl();
             Class && Base)
      initialise(baseAt(Address, *Class, *Base), Item->type(), *Item);
  }
}

void Machine::initialiseClosure(const Value &Address, const Node &Lambda) {
  const auto &Own = *Lambda.as<LambdaExpr>();
  for (const auto &[Field, Init] :
       llvm::zip(Own.getLambdaClass()->fields(), Own.capture_inits()))
    if (const Node *Part = Lambda.child(Init))
      initialise(memberAt(Address, *Field), Field->getType(), *Part);
}

void Machine::initialise(const Value &Address, QualType Type,
                         const Node &Init) {
  if (Type->isReferenceType() || !(Type->isRecordType() || Type->isArrayType()))
    return Now.Mem.store(Address, bytesOf(Type),
                         deferNeeds(Address, [&] { return evaluate(Init); }),
                         Type->isArithmeticType());
  const auto *List = Init.as<InitListExpr>();
  const auto *Construct = Init.as<CXXConstructExpr>();
  const ConstantArrayType *Array = Ctx.getAsConstantArrayType(Type);
  if (!tick())
    return;
  if ((Init.isWrapper() && !Init.is<DeclRefExpr>()) ||
      (List && List->isTransparent()) || Init.isCast(CK_NoOp) ||
      Init.isCast(CK_ConstructorConversion) ||
      Init.isCast(CK_UserDefinedConversion) ||
      (Construct && Construct->isElidable())) {
    initialise(Address, Type, *Init.Children[0]);
  } else if (Init.expr()->isGLValue() || Init.is<ArrayInitLoopExpr>()) {
    const Node &From = Init.is<ArrayInitLoopExpr>() ? *Init.Children[0] : Init;
    copyObject(Address, evaluate(From), bytesOf(Type), Init);
  } else if (List) {
    initialiseList(Address, Init);
  } else if (Init.is<LambdaExpr>()) {
    initialiseClosure(Address, Init);
  } else if (Init.is<ConditionalOperator>()) {
    choose(Init, [&](const Node &Side) {
      initialise(Address, Type, Side);
      return Address;
    });
  } else if (const std::optional<Call> C = Call::at(Init);
             C && !Type->isArrayType()) {
    call(*C, Address);
  } else if (C && Array && !C->Callee->isTrivial()) {
    const QualType Element = Ctx.getBaseElementType(Type);
    const uint64_t Count = Ctx.getConstantArrayElementCount(Array);
    for (uint64_t I = 0; I < std::min(Count, MostElements); ++I)
      call(*C, advance(Address,
                       I + 1 < MostElements ? Value::of(static_cast<int64_t>(I))
                                            : Value(),
                       Element));
  } else if (Init.is<CXXStdInitializerListExpr>()) {
    // Like a vector, it is kept as its first element's address and its length.
    const ConstantArrayType *Items =
        Ctx.getAsConstantArrayType(Init.Children[0]->type());
    Now.Mem.store(Address, 8, evaluate(*Init.Children[0]));
    Now.Mem.store(Address.moved(8), 8,
                  Items ? Value::of(Items->getSExtSize()) : Value());
  } else if (!C) {
    for (const Node *Part : Init.Children)
      Now.Mem.lose(evaluate(*Part));
    if (Init.is<CXXInheritedCtorInitExpr>()) {
      passOver(Init, Obstacle::Construct);
      Now.Mem.lose(Address);
      runUnseenCode();
      markAllSet();
    }
    Now.Mem.store(Address, bytesOf(Type), {});
  }
}

void Machine::initialiseMembers(const Body &Constructor) {
  const CXXRecordDecl &Class =
      *cast<CXXMethodDecl>(Constructor.Owner)->getParent();
  const Value This = Frames.back().This;
  auto SetVTable = [&, IsSet = false]() mutable {
    if (std::exchange(IsSet, true) || !Class.isDynamicClass())
      return;
    Value Table = Value::of(0, Value::VTable);
    std::tie(Table.Names, Table.From, Table.IsOfHost) =
        std::tuple(&Class, Frames.back().Site, !Launch);
    // Those of further bases are not kept.
    for (const CXXBaseSpecifier &Each : Class.bases())
      if (const CXXRecordDecl &Base = *Each.getType()->getAsCXXRecordDecl();
          Base.isDynamicClass())
        Now.Mem.store(baseAt(This, Class, Base), 8, {});
    Now.Mem.store(This, 8, Table);
  };
  for (const Node *Init : ArrayRef(Constructor.Roots).drop_back())
    inScope([&] {
      const auto *Field = dyn_cast_or_null<FieldDecl>(Init->Initialises);
      const CXXRecordDecl *Base = Init->type()->getAsCXXRecordDecl();
      if (Field)
        SetVTable();
      if (Field && Field->getParent() == &Class && !Field->isBitField())
        initialise(memberAt(This, *Field), Field->getType(), *Init);
      else if (Field || !Base)
        initialise(This.moved(std::nullopt), Init->type(), *Init);
      else
        initialise(Base == &Class ? This : baseAt(This, Class, *Base),
                   Init->type(), *Init);
    });
  SetVTable();
}

void Machine::destroy(const Value &Address, QualType Type, const Node &At) {
  if (Type->isReferenceType() || !Type.isDestructedType() || !tick())
    return;
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (const ArrayType *Array = Ctx.getAsArrayType(Type)) {
    const auto *Fixed = dyn_cast<ConstantArrayType>(Array);
    const bool IsShort = Fixed && Fixed->getZExtSize() <= MostElements;
    for (int64_t I = IsShort ? Fixed->getSExtSize() : 1; I-- > 0;)
      destroy(advance(Address, IsShort ? Value::of(I) : Value(),
                      Array->getElementType()),
              Array->getElementType(), At);
  } else if (Class && isLibrary(*Class)) {
    destroyHolder(Address, Type, At);
  } else if (Class) {
    if (const CXXDestructorDecl *Own = Class->getDestructor();
        Own && Own->isUserProvided())
      invoke(Own, Address, {}, At);
    const SmallVector<const FieldDecl *> Fields(Class->fields());
    for (const FieldDecl *Field : llvm::reverse(Fields))
      if (!Class->isUnion())
        destroy(memberAt(Address, *Field), Field->getType(), At);
    for (const CXXBaseSpecifier &Each : llvm::reverse(Class->bases()))
      destroy(baseAt(Address, *Class, *Each.getType()->getAsCXXRecordDecl()),
              Each.getType(), At);
  }
}

/// A project's own operator may hand out managed memory.
static bool isStandard(const FunctionDecl *Operator) {
  return Operator && Operator->isReplaceableGlobalAllocationFunction() &&
         llvm::all_of(Operator->redecls(), [](const FunctionDecl *Each) {
           return Each->isImplicit() || isLibrary(*Each);
         });
}

Value Machine::evaluateNew(const Node &N, const CXXNewExpr &New) {
  const QualType Type = New.getAllocatedType();
  Value Address;
  for (const Node *Part : N.Children)
    if (Part->S != New.getInitializer())
      Address = evaluate(*Part);
  if (!New.getOperatorNew() ||
      !New.getOperatorNew()->isReservedGlobalPlacementOperator()) {
    const bool IsPlain = isStandard(New.getOperatorNew()) && !Launch;
    if (!IsPlain && !Launch)
      Now.Streams.finishAll();
    // So far, that is the length of an array.
    Address = Value::at(
        allocate(IsPlain ? Region::New : Region::Unknown, &N,
                 New.isArray() && IsPlain ? bytesFor(Address, Type) : Value()));
  }
  if (const Node *Init = N.child(New.getInitializer()))
    initialise(New.isArray() && !Init->type()->isConstantArrayType()
                   ? Address.moved(std::nullopt)
                   : Address,
               Init->type()->isConstantArrayType() ? Init->type() : Type,
               *Init);
  return Address;
}

void Machine::evaluateDelete(const Node &N, const CXXDeleteExpr &Delete) {
  const Value Pointer = evaluate(*N.Children[0]);
  QualType Type = Delete.getDestroyedType();
  if (Pointer.integer() == 0 || Type.isNull())
    return;
  if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
      Class && Class->hasDefinition() && Class->isPolymorphic()) {
    const Value Table = Now.Mem.load(Pointer, 8);
    if (Table.Kind == Value::VTable) {
      Type = Ctx.getTypeDeclType(cast<TypeDecl>(Table.Names));
    } else {
      passOver(N, Obstacle::UnknownCallee);
      runUnseenCode();
    }
  }
  destroy(Delete.isArrayForm() ? Pointer.moved(std::nullopt) : Pointer, Type,
          N);
  if (isStandard(Delete.getOperatorDelete()))
    release(Pointer, N, *N.Children[0], Region::New);
  else
    Now.Streams.finishAll();
}

} // namespace cusym::simulation
