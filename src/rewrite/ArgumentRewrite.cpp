// Wrong symbols, sizes and directions in calls to the symbol functions.
#include "rewrite/Guard.h"
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cusym {

static Proposal change(const Node &At, StringRef What,
                       std::function<void(Editor &)> Apply) {
  return {{{Rewrite::Argument, &At, std::move(Apply), 0, false}}, What.str()};
}

static Proposal guess(Proposal P) {
  P.IsGuess = true;
  return P;
}

static bool isWritten(const Node *Argument) {
  return Argument && !Argument->is<CXXDefaultArgExpr>();
}

static StringRef properKind(const SymbolCall &SC) {
  return nameOf(SC.Goes == SymbolCall::Upload ? CopyKind::HostToDevice
                                              : CopyKind::DeviceToHost);
}

/// The symbol argument that stands for the variable called \p Name.
static std::string asSymbol(const SymbolCall &SC, const VarDecl &Var,
                            const std::string &Name) {
  const bool IsKeyType = Var.getType()->isVoidPointerType() &&
                         Var.getType()->getPointeeType().isConstQualified();
  if (SC.Api ? IsKeyType : !SC.ByReference)
    return "static_cast<const void *>(&" + Name + ")";
  return Name;
}

static Proposal nameVariable(const Misuse &M) {
  if (!M.Var)
    return Proposal::refuse("no one variable of that name is declared here; "
                            "pass the variable itself");
  return change(*M.At, "pass the variable itself", [&M](Editor &E) {
    const std::optional<std::string> Name =
        E.names().variableName(*M.Var, *M.At);
    if (!Name)
      E.refuse(
          "the variable cannot be named here; declare it before this call");
    E.replace(*M.At, asSymbol(*M.In, *M.Var, Name.value_or("")));
  });
}

/// "&x", "array + 2" and "s.member" become the variable and an offset.
static Proposal splitOffset(const Misuse &M, const Survey &S) {
  const SymbolCall &SC = *M.In;
  const std::optional<AccessPath> Path =
      M.At->inner().expr()->isGLValue()
          ? objectPath(*M.At, S.Index, Aliases::Stop)
          : pointeePath(M.At->inner(), S.Index, Aliases::Stop);
  const Node *Offset = SC.arg(Role::Offset);
  if (!Path || Path->Var != M.Var)
    return Proposal::refuse("the symbol comes through a reference or pointer; "
                            "pass the variable and a byte offset");
  if (Path->offset() != 0 &&
      (!Offset || Offset->core().type()->isEnumeralType()))
    return Proposal::refuse(
        "pass the whole variable, and add the offset of the "
        "part where the result is used");
  Proposal P = change(
      *SC.C.At, "pass the whole variable, with a byte offset for a part",
      [&M, &SC, Offset, Path = *Path](Editor &E) {
        AccessPath Whole = Path;
        if (Path.offset() == 0)
          Whole.Steps.clear();
        const Place Part = placeOf(Whole, E);
        E.replace(*M.At, asSymbol(SC, *M.Var, E.text(*Path.Root)));
        if (Part.Offset.empty())
          return;
        if (!isWritten(Offset))
          return E.insertAfter(*SC.Count, ", " + Part.Offset);
        const std::string Old = E.operand(*Offset);
        E.replace(*Offset, Part.Offset + (Old == "0" ? "" : " + " + Old));
      });
  // A portability macro that adds the '&' may need it for another platform.
  const SourceManager &SM = S.Src.manager();
  const SourceLocation First = M.At->core().S->getBeginLoc();
  P.IsGuess = SM.getFileLoc(First) != SM.getSpellingLoc(First);
  return P;
}

/// Whether anything in the file gives the pointer symbol a value.
static bool isEverSet(const Misuse &M, const Survey &S) {
  const Expr *Init = M.Var->getAnyInitializer();
  if (Init &&
      !Init->isNullPointerConstant(S.Ctx, Expr::NPC_ValueDependentIsNull))
    return true;
  return llvm::any_of(
             S.A.symbolCalls(),
             [&](const SymbolCall &SC) {
               return SC.Goes == SymbolCall::Upload && SC.Key &&
                      SC.Key->Var == M.Var && SC.Buffer &&
                      SC.Buffer->core().is<UnaryOperator>() &&
                      SC.Buffer->core().Children[0]->type()->isPointerType();
             }) ||
         llvm::any_of(S.Index.references(M.Var), [](const Node *Ref) {
           const auto *Op = Ref->parentAs<BinaryOperator>();
           return Op && Op->getOpcode() == BO_Assign && Ref->In->OnDevice;
         });
}

/// Replaces the symbol copy \p SC, whose offset is 0, with cudaMemcpy.
static void usePlainCopy(const SymbolCall &SC, Editor &E) {
  const Node *Kind = SC.arg(Role::Kind), *Stream = SC.arg(Role::Stream);
  E.replace(*SC.C.At,
            (Stream ? "cudaMemcpyAsync(" : "cudaMemcpy(") +
                E.text(*SC.C.Args[0]) + ", " + E.text(*SC.C.Args[1]) + ", " +
                E.text(*SC.Count) + ", " +
                (isWritten(Kind) ? E.text(*Kind) : properKind(SC).str()) +
                (isWritten(Stream) ? ", " + E.text(*Stream) : "") + ")");
}

/// The copy is redirected to the buffer that the symbol points to.
static Proposal copyPointee(const Misuse &M, const Survey &S) {
  const SymbolCall &SC = *M.In;
  const Node &Site = *SC.C.At;
  const StringRef Name = SC.Api ? StringRef(SC.Api->Name) : "";
  const std::optional<AccessPath> Path =
      objectPath(*SC.Symbol, S.Index, Aliases::Stop);
  if (!Name.starts_with("cudaMemcpy") || Name.ends_with("Async") ||
      SC.Offset != 0 || !Path || Path->Var != M.Var ||
      (SC.Goes == SymbolCall::Upload &&
       M.Var->getType()->getPointeeType().isConstQualified()))
    return Proposal::refuse("get the pointer with cudaMemcpyFromSymbol, then "
                            "copy the buffer with cudaMemcpy");
  Effects Read;
  Read.Reads.insert(M.Var->getCanonicalDecl());
  const Placement Where = S.place(*SC.Symbol, Read);
  Proposal P = change(
      Site, "fetch the pointer, and copy the buffer that it points to",
      [&SC, &Site, Where, Path = *Path](Editor &E) {
        const Place Symbol = placeOf(Path, E);
        const std::string Copy = E.fresh("d_" + Symbol.Name, Site, Where);
        E.deliver(
            *SC.Symbol, Where,
            {declareCopy(Symbol, Copy, Site, E),
             E.checked(Symbol.download("&" + Copy, "sizeof(" + Copy + ")"),
                       Site, Where)},
            Copy);
        usePlainCopy(SC, E);
      });
  P.Rewrites[0].AddsCalls = true;
  P.IsGuess = !isEverSet(M, S);
  return P;
}

/// A symbol copy that is given a device address becomes a plain copy.
static Proposal copyToAddress(const Misuse &M, const Survey &S) {
  const SymbolCall &SC = *M.In;
  const StringRef Name = SC.Api ? StringRef(SC.Api->Name) : "";
  const QualType Target = M.At->type()->getPointeeType();
  if (!Name.starts_with("cudaMemcpy") || SC.Offset != 0 || Target.isNull() ||
      (SC.Goes == SymbolCall::Upload && Target.isConstQualified()) ||
      Target.isVolatileQualified() || !S.Src.span(*SC.C.At))
    return Proposal::refuse("use cudaMemcpy for a device address");
  Proposal P = change(*SC.C.At, "use a plain copy for the device address",
                      [&SC](Editor &E) { usePlainCopy(SC, E); });
  // Data of another type suggests that the pointer was meant to be a symbol.
  const QualType Data(SC.Buffer->core().type()->getPointeeOrArrayElementType(),
                      0);
  const QualType Held = M.Var ? M.Var->getType() : Target;
  P.IsGuess = !S.Ctx.hasSameUnqualifiedType(S.Ctx.getBaseElementType(Data),
                                            S.Ctx.getBaseElementType(Held));
  return P;
}

static Proposal dropAmpersand(const Misuse &M, const Survey &S) {
  const Node &Address = M.At->core();
  Proposal P = change(*M.At, "pass the pointer itself", [&Address](Editor &E) {
    E.replace(Address, E.text(*Address.Children[0]));
  });
  // A count that measures a pointer agrees with the '&'.
  const auto *SizeOf =
      definingValue(*M.In->Count, S.Index).as<UnaryExprOrTypeTraitExpr>();
  P.IsGuess = SizeOf && SizeOf->getTypeOfArgument()->isPointerType();
  return P;
}

static Proposal measureSymbol(const Misuse &M, const Survey &S) {
  const SymbolCall &SC = *M.In;
  if (!SC.Count || !SC.ByReference || SC.Offset != 0 || !SC.Key ||
      !SC.Key->Steps.empty() || SC.Symbol->expr()->HasSideEffects(S.Ctx))
    return Proposal::refuse("make offset and count fit the variable");
  return change(*SC.Count, "copy the size of the variable", [&SC](Editor &E) {
    E.replace(*SC.Count, "sizeof(" + E.text(*SC.Symbol) + ")");
  });
}

static Proposal passByReference(const Misuse &M, const Survey &S) {
  const std::optional<Span> Name = S.Src.span(M.Var->getLocation());
  if (!Name || M.Var->getType()->isPointerType())
    return Proposal::refuse(
        "take the symbol by reference, or as 'const void *'");
  return guess(
      change(*M.At, "take the symbol by reference", [Name = *Name](Editor &E) {
        E.edits().prepend(Name.Begin, "&");
      }));
}

Proposal rewriteArgument(const Misuse &M, const Survey &S) {
  const SymbolCall &SC = *M.In;
  const Node &At = *M.At;
  switch (M.Is) {
  case Mistake::SymbolIsString:
  case Mistake::SymbolIsValue:
    return nameVariable(M);
  case Mistake::SymbolIsHidden:
    return guess(nameVariable(M));
  case Mistake::SymbolIsAddress:
  case Mistake::SymbolIsPart:
    return splitOffset(M, S);
  case Mistake::SymbolIsParameter:
    return passByReference(M, S);
  case Mistake::SymbolIsHolder:
    if (!SC.Api || !At.inner().type()->isPointerType())
      return Proposal::refuse("pass the variable itself");
    return change(At, "pass the address as 'const void *'", [&At](Editor &E) {
      E.replace(At, "static_cast<const void *>(" + E.text(At) + ")");
    });
  case Mistake::SymbolIsSwapped:
    if (!SC.Api || !SC.ByReference || !At.type()->isArrayType() ||
        !SC.Buffer->core().variable())
      return Proposal::refuse("exchange the symbol and the host buffer");
    return guess(
        change(*SC.C.At, "exchange the two arguments", [&SC](Editor &E) {
          const std::string Symbol = E.text(*SC.Symbol);
          E.replace(*SC.Symbol, E.text(SC.Buffer->core()));
          E.replace(*SC.Buffer, Symbol);
        }));
  case Mistake::SymbolIsDeviceAddress:
    return copyToAddress(M, S);
  case Mistake::SymbolIsShared:
    return Proposal::refuse("upload to a __constant__ or __device__ variable, "
                            "and fill shared memory in the kernel");

  case Mistake::SymbolOverflow:
  case Mistake::WrongSizeOf:
    return guess(measureSymbol(M, S));
  case Mistake::PointerSizedAsBuffer:
    return measureSymbol(M, S);
  case Mistake::PointerTakenForBuffer:
    return copyPointee(M, S);
  case Mistake::PointerAddressAsBuffer:
    return Proposal::refuse(
        "get the pointer's value with cudaMemcpyFromSymbol");
  case Mistake::MissingResultAmpersand:
    // With no cast, the pointer's type says that it was to point to the result.
    if (At.core().type()->getPointeeType()->isPointerType())
      return Proposal::refuse("pass the address of a pointer variable");
    [[fallthrough]];
  case Mistake::MissingAmpersand:
    if (!At.core().expr()->isGLValue())
      return Proposal::refuse(
          "put the pointer in a variable and pass its address");
    return change(At, "pass the address of the pointer", [&At](Editor &E) {
      E.replace(At.core(), "&" + E.text(At.core()));
    });
  case Mistake::ExtraAmpersand:
    return dropAmpersand(M, S);
  case Mistake::CountNotBytes:
    if (!SC.ByReference || !SC.Key || !SC.Key->Steps.empty() ||
        !SC.Symbol->core().variable())
      return Proposal::refuse("multiply the count by the size of an element");
    return change(At, "multiply by the size of an element",
                  [&, &Ctx = S.Ctx](Editor &E) {
                    std::string Element = E.text(*SC.Symbol);
                    for (QualType T = SC.Symbol->type(); T->isArrayType();
                         T = Ctx.getAsArrayType(T)->getElementType())
                      Element += "[0]";
                    E.replace(At, E.operand(At) + " * sizeof(" + Element + ")");
                  });
  case Mistake::TypeMismatch:
    return Proposal::refuse("copy through a host variable of the symbol's own "
                            "type, and convert that");

  case Mistake::ImpossibleKind:
  case Mistake::HostBufferAsDevice:
    if (!At.core().is<DeclRefExpr>() || At.core().variable())
      return Proposal::refuse("give the variable that holds the kind the right "
                              "direction");
    return change(At, "use the direction of the function",
                  [&](Editor &E) { E.replace(At, properKind(SC)); });
  case Mistake::KindAsOffset:
    if (isWritten(SC.arg(Role::Kind)))
      return Proposal::refuse(
          "the offset comes before the kind; exchange them");
    return change(At, "pass an offset of 0 before the kind", [&](Editor &E) {
      const bool IsHostCopy =
          SC.Offset == static_cast<int>(CopyKind::HostToDevice) ||
          SC.Offset == static_cast<int>(CopyKind::DeviceToHost);
      E.replace(At, "0, " + (IsHostCopy ? properKind(SC).str() : E.text(At)));
    });
  default:
    return {};
  }
}

} // namespace cusym
