// Follows a value through the standard library's classes. Their bodies are not
// read, so the types decide: what goes into a class that has room for its type
// is in there, and comes out wherever that type does.
//
//   std::map<int, float *> m;
//   m.emplace(1, table);        m: (holds a float *) *
//   use(m.at(1));               m.at(1): *
//
// A smart pointer, a view or an iterator has the route of a plain pointer.
#include "facts/Tracer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

static const ClassTemplateSpecializationDecl *standardInstance(QualType Type) {
  const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  return Instance && libraryOf(*Instance) == Library::Standard ? Instance
                                                               : nullptr;
}

/// The types that an object of the standard class \p Holder has values of.
static SmallVector<QualType, 2> slotsOf(QualType Holder) {
  SmallVector<QualType, 2> Slots;
  const auto *Instance = standardInstance(Holder);
  if (!Instance || isPointerLike(Holder) || hasTrait(Instance, Trait::String) ||
      (Instance->hasDefinition() && Instance->isEmpty()))
    return Slots;
  for (const TemplateArgument &Argument : Instance->getTemplateArgs().asArray())
    for (const TemplateArgument &Each :
         Argument.getKind() == TemplateArgument::Pack
             ? Argument.getPackAsArray()
             : ArrayRef(Argument))
      if (Each.getKind() == TemplateArgument::Type)
        Slots.push_back(Each.getAsType());
  return Slots;
}

/// Whether a slot of type \p Slot takes a \p Value and keeps its route.
static bool fits(QualType Value, QualType Slot) {
  Slot = Slot.getNonReferenceType();
  if (Value->isPointerType() && Slot->isPointerType()) {
    Value = Value->getPointeeType();
    Slot = Slot->getPointeeType();
    if (Slot->isVoidType())
      return true;
  }
  return Value->getCanonicalTypeUnqualified() ==
         Slot->getCanonicalTypeUnqualified();
}

/// The way from an object of type \p Holder to a \p Value that it is or holds.
static std::optional<Route> routeInto(QualType Holder, QualType Value,
                                      int64_t Position) {
  if (fits(Value, Holder))
    return Route();
  const bool IsSequence =
      hasTrait(Holder, Trait::Vector) || hasTrait(Holder, Trait::FixedArray);
  for (const QualType Slot : slotsOf(Holder))
    if (const std::optional<Route> Inner = routeInto(Slot, Value, Position)) {
      if (IsSequence)
        return Route{{Selector::Element}} + *Inner;
      const auto *Known =
          llvm::find_if(*Inner, std::mem_fn(&Selector::Content));
      return Route{
          Known != Inner->end()
              ? *Known
              : Selector::held(Inner->empty() ? Slot : Value, Position)};
    }
  return std::nullopt;
}

/// Whether an object of type \p Holder may refer to what it was given.
static bool mayRefer(QualType Holder) {
  return isPointerLike(Holder) || Holder->isReferenceType() ||
         llvm::any_of(slotsOf(Holder), mayRefer);
}

static QualType objectType(const Node &N) {
  return N.type()->isPointerType() && N.expr()->isPRValue()
             ? N.type()->getPointeeType()
             : N.type();
}

/// The value that \p S leads to, outside all of the library's holders.
Tracer::Content Tracer::contentOf(const State &S, QualType Type) {
  Content In{Type, S.R};
  while (!In.R.empty()) {
    const Selector &Step = In.R.front();
    if (Step.Kind == Selector::Held) {
      In.Type = QualType(Step.Content, 0);
      In.Position = Step.Index;
    } else if (Step.Field && hasTrait(Step.Field->getParent(), Trait::Tuple)) {
      In.Type = Step.Field->getType();
      In.Position = Step.Field->getFieldIndex();
    } else if (Step.Kind == Selector::Element && !slotsOf(In.Type).empty()) {
      In.Type = slotsOf(In.Type).front();
    } else {
      break;
    }
    In.R = In.R.rest();
  }
  return In;
}

/// Goes on at \p Out, which comes from the holder at \p S, if its type can have
/// the value. \p Position is that in a pair or a tuple which Out is from.
bool Tracer::takeOut(const State &S, const Content &In, const Node &Out,
                     int64_t Position) {
  Route Way;
  std::optional<Route> Inner = routeInto(Out.type(), In.Type, In.Position);
  if (!Inner && Out.type()->isPointerType()) {
    Way.push_back({Selector::Deref});
    Inner = routeInto(Out.type()->getPointeeType(), In.Type, In.Position);
  }
  const bool IsPlaced = Inner && Inner->empty() && Position >= 0 &&
                        In.Position != Selector::AnyIndex;
  if (!Inner || (IsPlaced && Position != In.Position))
    return false;
  // What has one slot, or is handed on whole, has no other value to give.
  const bool IsSure =
      IsPlaced || slotsOf(S.At->type()).size() == 1 ||
      (!Inner->empty() && !hasTrait(Out.type(), Trait::Vector) &&
       Out.is<CXXConstructExpr>());
  reach(S.at(Out).with(Way + *Inner + In.R).mixed(!IsSure));
  return true;
}

void Tracer::stepHeldMember(const State &S, const FieldDecl &Field) {
  if (isLibrary(Field))
    takeOut(S, contentOf(S, S.At->type()), *S.At->Parent,
            Field.getFieldIndex());
}

/// The position in a pair or a tuple that the result of \p C has, or -1. A map
/// has a key, a value, and two classes that serve them.
static int64_t positionGot(const Call &C) {
  if (C.Object && slotsOf(C.Object->type()).size() > 3 &&
      (C.isOperator(OO_Subscript) || C.has(Trait::Selects)))
    return 1;
  const TemplateArgumentList *Given = C.Callee->getTemplateSpecializationArgs();
  return Given && Given->size() > 0 && C.has(Trait::Views) &&
                 Given->get(0).getKind() == TemplateArgument::Integral
             ? Given->get(0).getAsIntegral().getExtValue()
             : Selector::AnyIndex;
}

bool Tracer::storeInHolder(const State &S, const Node &Target) {
  int64_t Position = Selector::AnyIndex;
  for (const Node *N = &Target.inner();;) {
    const std::optional<Call> C = Call::at(*N);
    const auto *Member = N->as<MemberExpr>();
    if (C && C->Callee && libraryOf(*C->Callee) == Library::Standard &&
        (C->Object || C->Args.size() == 1)) {
      Position = std::max(Position, positionGot(*C));
      N = &(C->Object ? C->Object : C->Args[0])->inner();
    } else if (Member && isLibrary(*Member->getMemberDecl())) {
      N = &N->Children[0]->inner();
    } else {
      return false;
    }
    const Content In = contentOf(S, Target.type());
    if (const std::optional<Route> Way =
            routeInto(objectType(*N), In.Type, Position);
        Way && !Way->empty() && cellOf(*N)) {
      store(S.with(*Way + In.R), *N);
      return true;
    }
  }
}

bool Tracer::storeBehindPointer(const State &S, const Node &Target) {
  const Node *N = &Target.inner();
  Route Way = S.R;
  const FieldDecl *Innermost = nullptr;
  for (; N->is<MemberExpr>(); N = &N->Children[0]->inner()) {
    const auto *Field =
        dyn_cast<FieldDecl>(N->as<MemberExpr>()->getMemberDecl());
    if (!Field)
      return false;
    Innermost = Innermost ? Innermost : Field;
    Way = Route{Selector::member(Field)} + Way;
  }
  const std::optional<Call> C = Call::at(*N);
  const std::optional<Cell> Owner =
      C && C->Object && hasTrait(C->Object->type(), Trait::Points) &&
              (C->isOperator(OO_Arrow) || C->isOperator(OO_Star))
          ? cellOf(*C->Object)
          : std::nullopt;
  // Stores through a smart pointer are not kept in order, so there must be no
  // other.
  if (!Owner || !Innermost ||
      llvm::any_of(Index.references(Innermost), [&](const Node *Ref) {
        return Ref != &Target.inner() && accessTo(*Ref).mayChange();
      }))
    return false;
  end(S, Sink::Untracked);
  assignHeld(S.with(Owner->Path + Route{{Selector::Deref, 0}} + Way).mixed(),
             *Owner->Holder, S.At);
  return true;
}

/// Whether \p N may be given what a library holds, as a function or as a place.
static bool mayReceive(const Node &N, QualType Value) {
  return !callTargets(N).empty() || hasTrait(N.type(), Trait::Callable) ||
         N.type()->isFunctionPointerType() ||
         (N.expr()->isLValue() && !N.type().isConstQualified() &&
          routeInto(N.type(), Value, 0));
}

bool Tracer::stepHolder(const State &S, const Call &C) {
  const bool IsObject = S.At == C.Object;
  const bool ThroughPointer = IsObject && S.At->type()->isPointerType();
  if (libraryOf(*C.Callee) != Library::Standard ||
      (isAlgorithm(C.Callee) && !IsObject) ||
      (ThroughPointer && (S.R.size() < 2 || !S.R.startsWith(Selector::Deref))))
    return false;
  const State Own = ThroughPointer ? S.with(S.R.rest()) : S;
  Content In = contentOf(Own, IsObject ? objectType(*S.At) : S.At->type());
  const bool IsInside = In.R.size() < Own.R.size();
  if (IsObject && !IsInside)
    return false;
  if (S.R.empty() && S.At->type()->isArrayType())
    In = {Index.context().getArrayDecayedType(S.At->type()),
          {{Selector::Deref}}};

  // It is given to a method, or to what makes a holder.
  const Node &Target = C.Object && !IsObject ? *C.Object : *C.At;
  const QualType Holder = C.Object ? objectType(Target) : Target.type();
  if (In.R.empty()) {
    const bool IsCopied =
        !slotsOf(Holder).empty() && !mayRefer(Holder) &&
        In.Type->isArithmeticType() &&
        (C.has(Trait::Emplaces) || C.has(Trait::TakesValue) ||
         C.At->is<CXXConstructExpr>() || C.isOperator(OO_Equal)) &&
        !elementConstructor(C);
    if (IsCopied)
      end(S, Sink::LibraryRead);
    return IsCopied;
  }
  if (!IsInside && (C.isOperator(OO_Subscript) ||
                    (C.Args.size() > 1 && (C.has(Trait::Emplaces) ||
                                           hasTrait(Holder, Trait::Tuple)))))
    In.Position = C.indexOf(*S.At);
  if (!IsObject) {
    const std::optional<Route> Way = routeInto(Holder, In.Type, In.Position);
    if ((!Way || Way->empty()) && !IsInside)
      return false;
    Result.Escapes = true;
    if (Way && C.Object) {
      if (cast<CXXMethodDecl>(C.Callee)->isConst() || C.has(Trait::Finds))
        end(S, Sink::Compared);
      else
        store(S.at(*C.At).with(*Way + In.R), Target);
      return true;
    }
    if (Way && !IsInside) {
      reach(S.at(*C.At).with(*Way + In.R));
      return true;
    }
  }
  if (llvm::any_of(C.Args, [&](const Node *Other) {
        return Other != S.At && !C.has(Trait::Emplaces) &&
               !C.has(Trait::TakesValue) && mayReceive(*Other, In.Type);
      }))
    end(S, Sink::Unknown);
  if (!C.At->isDiscarded() && !takeOut(Own, In, *C.At, positionGot(C)) &&
      !C.At->type()->isScalarType() && !C.At->type()->isVoidType() &&
      slotsOf(C.At->type()).empty() && !IsObject && !C.has(Trait::Views))
    end(S, Sink::Unknown);
  return true;
}

bool Tracer::stepPointerLike(const State &S, const Call &C) {
  const QualType Type = C.At->type();
  const bool IsOne = isPointerLike(S.At->type());
  if (libraryOf(*C.Callee) != Library::Standard || isAlgorithm(C.Callee) ||
      (C.Object && isAlgorithm(C.Object->core().variable())))
    return false;
  if (!IsOne) {
    // Only the first argument says where it points; a later one is its end.
    const bool Resets = C.Object && S.At == C.arg(0) &&
                        hasTrait(C.Object->type(), Trait::SmartPointer);
    const bool IsObject =
        S.R.empty() && (S.At->type()->isArrayType() ||
                        hasTrait(S.At->type(), Trait::FixedArray) ||
                        (C.Args.size() == 1 && !S.At->type()->isPointerType() &&
                         !hasTrait(Type, Trait::SmartPointer)));
    if (S.At == C.Object || C.has(Trait::Emplaces) ||
        !(Resets || (isPointerLike(Type) && !C.Object)) ||
        !(IsObject || (S.R.startsWith(Selector::Deref) &&
                       S.At->type()->getPointeeOrArrayElementType() !=
                           S.At->type().getTypePtr())))
      return false;
    Result.Escapes = true;
    const State Made =
        IsObject ? S.at(*C.At).behind({Selector::Deref}) : S.at(*C.At);
    // Its deleter, or the pointer's owner, has a use for it that is not seen.
    if (Resets || hasTrait(Type, Trait::SmartPointer))
      end(S, Sink::Untracked);
    if (Resets)
      store(Made, *C.Object);
    else if (S.At == C.arg(0))
      reach(Made);
    return true;
  }
  if (!S.R.startsWith(Selector::Deref))
    return false;
  const bool IsObject = S.At == C.Object;
  if (C.isOperator(OO_Equal)) {
    if (!IsObject)
      store(S.at(*C.At), *C.Object);
    return IsObject || isPointerLike(C.Object->type());
  }
  if (C.Object && !IsObject && !isPointerLike(C.Object->type()) &&
      !hasTrait(S.At->type(), Trait::Text))
    return false;
  const bool Selects = C.isOperator(OO_Star) || C.isOperator(OO_Subscript) ||
                       C.has(Trait::Selects);
  if ((isPointerLike(Type) && !Selects) ||
      (Type->isPointerType() && C.At->expr()->isPRValue()))
    reach(S.at(*C.At));
  else if (IsObject && C.At->expr()->isGLValue())
    stepElement(S, *C.At,
                C.isOperator(OO_Star) ? std::optional(0) : std::nullopt);
  else if (S.R.isPointer() && !C.has(Trait::Measures) &&
           (hasTrait(S.At->type(), Trait::Text) || C.isOperator(OO_Star) ||
            C.isOperator(OO_Subscript)))
    end(S, Sink::LibraryRead);
  else
    return IsObject || Type->isIntegerType();
  return true;
}

} // namespace cusym
