// cuda-symbol-invalid-argument: a symbol function is given something that is
// not a symbol.
#include "checks/Check.h"
#include "cusym/facts/HostBuffer.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// The one device variable that \p Name can mean, or null.
static const VarDecl *deviceVariableNamed(StringRef Name, const Facts &F) {
  llvm::SmallSetVector<const VarDecl *, 2> Found;
  auto Consider = [&](const VarDecl *Var) {
    if (Var && Var->getIdentifier() &&
        (Var->getName() == Name ||
         (Name.contains(':') && Var->getQualifiedNameAsString() == Name)) &&
        (hasShadow(F.spaceOf(*Var)) || F.spaceOf(*Var) == MemorySpace::Managed))
      Found.insert(Var->getCanonicalDecl());
  };
  const ASTContext &Ctx = F.context();
  for (const NamedDecl *D :
       Ctx.getTranslationUnitDecl()->lookup(&Ctx.Idents.get(Name)))
    Consider(dyn_cast<VarDecl>(D));
  if (Found.empty())
    llvm::for_each(F.index().globals(), Consider);
  return Found.size() == 1 ? Found.front() : nullptr;
}

static Proposal passAsKey(const SymbolCall &SC) {
  const Node &At = *SC.Symbol;
  if (!SC.Api || !At.inner().type()->isPointerType())
    return Proposal::refuse("pass the variable itself");
  return changeArgument(
      At, "pass the address as 'const void *'", [&](Editor &E) {
        E.replace(At, "static_cast<const void *>(" + E.text(At) + ")");
      });
}

static Proposal exchange(const SymbolCall &SC) {
  if (!SC.Api || !SC.ByReference || !SC.Symbol->type()->isArrayType() ||
      !SC.Buffer->core().variable())
    return Proposal::refuse("exchange the symbol and the host buffer");
  return assuming(
      "the function has the right direction",
      changeArgument(*SC.C.At, "exchange the two arguments", [&SC](Editor &E) {
        const std::string Symbol = E.text(*SC.Symbol);
        E.replace(*SC.Symbol, E.text(SC.Buffer->core()));
        E.replace(*SC.Buffer, Symbol);
      }));
}

static Proposal passByReference(const ParmVarDecl &Parameter, const Node &At,
                                const Survey &S) {
  const std::optional<Span> Name = S.Src.span(Parameter.getLocation());
  if (!Name || Parameter.getType()->isPointerType())
    return Proposal::refuse(
        "take the symbol by reference, or as 'const void *'");
  return assuming("every caller passes a device variable",
                  changeArgument(At, "take the symbol by reference",
                                 [Begin = Name->Begin](Editor &E) {
                                   E.edits().prepend(Begin, "&");
                                 }));
}

namespace {

class ArgumentCheck {
public:
  ArgumentCheck(const Facts &F, Reporter &R) : F(F), R(R) {
    for (const Use &U : F.uses())
      for (const Sink &End : U.Ends.Sinks)
        if (End.Kind == Sink::SymbolHolder)
          HoldsShadow[End.At] = U.Var;
        else if (End.Kind == Sink::Symbol)
          IsShadow.insert(End.At);
    for (const SymbolCall &SC : F.symbolCalls())
      for (const Sink &End : SC.Address.Sinks)
        if (!End.Doubtful &&
            (End.Kind == Sink::Symbol || End.Kind == Sink::SymbolHolder))
          HoldsAddress[End.At] = SC.Var;
  }

  void check(const SymbolCall &SC) {
    if (const auto *Text = definingValue(*SC.Symbol, F).as<StringLiteral>()) {
      const VarDecl *Var = deviceVariableNamed(Text->getBytes(), F);
      given(SC, Var,
            Var ? "a string that names " + described(*Var, F) : "a string")
          .fix([&SC, Var](const Survey &) { return nameVariable(SC, Var); });
    } else if (const VarDecl *Var = HoldsAddress.lookup(SC.Symbol)) {
      given(SC, Var, "the device address of " + quoted(*Var))
          .fix([&SC, Var](auto &S) { return copyToAddress(SC, Var, S); });
    } else if (SC.Key) {
      checkVariable(SC, *SC.Key);
    } else if (SC.ByReference && SC.Symbol->inner().expr()->isGLValue()) {
      checkMember(SC);
    } else {
      checkValue(SC);
    }
  }

private:
  Report &given(const SymbolCall &SC, const VarDecl *Var,
                const std::string &What) {
    return R.report(*SC.Symbol, Var,
                    calleeOf(SC.C) + " is given " + What +
                        " as its symbol; the call fails with "
                        "cudaErrorInvalidSymbol");
  }

  bool reportHolder(const SymbolCall &SC) {
    const VarDecl *Var = HoldsShadow.lookup(SC.Symbol);
    if (Var)
      given(SC, Var, "a host pointer that holds the address of " + quoted(*Var))
          .fix([&SC](const Survey &) { return passAsKey(SC); });
    return Var;
  }

  bool reportAllocation(const SymbolCall &SC, const VarDecl &Pointer) {
    if (!Pointer.getType()->isPointerType() || !isAllocated(Pointer, F))
      return false;
    given(SC, nullptr, "device pointer " + quoted(Pointer))
        .fix([&SC](const Survey &S) { return copyToAddress(SC, nullptr, S); });
    return true;
  }

  void checkVariable(const SymbolCall &SC, const AccessPath &Key) {
    const VarDecl &Var = *Key.Var;
    const MemorySpace Space = F.spaceOf(Var);
    if (Var.getType()->isReferenceType() || Space == MemorySpace::Unknown)
      return;
    if (Space == MemorySpace::Host)
      return checkHostVariable(SC, Var);
    if (Space == MemorySpace::Shared)
      given(SC, &Var, described(Var, F))
          .noFix("upload to a __constant__ or __device__ variable, and fill "
                 "shared memory in the kernel");
    else if (Key.offset() ? Key.offset() != 0
                          : sizeOf(Var.getType(), F.context()) !=
                                sizeOf(Key.type(), F.context()))
      given(SC, &Var, "a later part of " + described(Var, F))
          .fix([&](const Survey &S) { return splitOffset(SC, Var, S); })
          .Text += Key.offset() ? "" : " unless the index is 0";
  }

  void checkHostVariable(const SymbolCall &SC, const VarDecl &Var) {
    if (const std::optional<AccessPath> Buffer =
            SC.Buffer ? pointeePath(*SC.Buffer, F, Aliases::Stop)
                      : std::nullopt;
        Buffer && hasShadow(F.spaceOf(*Buffer->Var))) {
      given(SC, Buffer->Var,
            "the host buffer, and not " + described(*Buffer->Var, F) + ",")
          .fix([&SC](const Survey &) { return exchange(SC); })
          .Explains = {Buffer->Root};
      return;
    }
    if (reportHolder(SC))
      return;
    if (const VarDecl *Hidden = Var.isLocalVarDecl() && Var.getIdentifier()
                                    ? deviceVariableNamed(Var.getName(), F)
                                    : nullptr) {
      given(SC, Hidden, "a local that hides " + described(*Hidden, F))
          .fix([&SC, Hidden](auto &) {
            return assuming("the device variable is meant, and not the local",
                            nameVariable(SC, Hidden));
          });
      return;
    }
    if (reportAllocation(SC, Var))
      return;
    const auto *Parameter = dyn_cast<ParmVarDecl>(&Var);
    Report &Made = given(
        SC, &Var,
        (Parameter ? "by-value parameter " : "host variable ") + quoted(Var));
    if (!F.context().getLangOpts().CUDA && Var.hasGlobalStorage())
      Made.note(Var.getLocation(), "this file is plain C++, where __device__ "
                                   "and __constant__ have no effect");
    if (!Parameter)
      return;
    Made.fix([&SC, Parameter](const Survey &S) {
      return passByReference(*Parameter, *SC.Symbol, S);
    });
    // Copying a variable into this parameter is part of the same mistake.
    if (F.index().references(Parameter).size() == 1)
      for (const Call &C : SC.Symbol->In->callers())
        if (const Node *Argument =
                C.arg(static_cast<int>(Parameter->getFunctionScopeIndex())))
          Made.Explains.push_back(Argument);
  }

  /// Whether the method that holds \p This runs on some host object.
  bool runsOnHostObject(const Node &This) const {
    const Body &Method = This.In->outermost();
    return isa<CXXConstructorDecl>(Method.Owner) ||
           !This.type()->getPointeeType().isTriviallyCopyableType(
               F.context()) ||
           llvm::any_of(Method.callers(), [&](const Call &C) {
             const std::optional<HostBuffer> Block =
                 C.Object ? bufferAt(*C.Object, F) : std::nullopt;
             const VarDecl *Var = Block      ? Block->Var
                                  : C.Object ? C.Object->core().variable()
                                             : nullptr;
             return Var && (Block || Var->getType()->isRecordType()) &&
                    F.spaceOf(*Var) == MemorySpace::Host;
           });
  }

  void checkMember(const SymbolCall &SC) {
    // A member or an element that holds an address is no better than a local.
    if (reportHolder(SC))
      return;
    const Node &Value = SC.Symbol->inner();
    const auto *Member = Value.as<MemberExpr>();
    const auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    // The first member of a device variable has that variable's address.
    if (Field && !Field->getType()->isReferenceType() &&
        Value.Children[0]->core().is<CXXThisExpr>() &&
        !IsShadow.contains(SC.Symbol) &&
        (Field->getFieldIndex() != 0 ||
         runsOnHostObject(Value.Children[0]->core())))
      given(SC, nullptr, "host member " + quoted(*Field));
  }

  void checkValue(const SymbolCall &SC) {
    const VarDecl *Named = SC.Symbol->core().variable();
    if (Named && Named->getType()->isPointerType() &&
        hasShadow(F.spaceOf(*Named))) {
      given(SC, Named, "the value of pointer " + quoted(*Named))
          .fix([&SC, Named](const Survey &) {
            return assuming("the pointer is meant, and not its buffer",
                            nameVariable(SC, Named));
          })
          .Explains = {SC.Symbol};
      return;
    }
    if ((Named && reportAllocation(SC, *Named)) || !SC.ByReference)
      return;
    // The template takes the address of the temporary that it is given.
    const std::optional<AccessPath> Pointee =
        pointeePath(SC.Symbol->inner(), F, Aliases::Follow);
    const VarDecl *Var = Pointee ? Pointee->Var : nullptr;
    if (Var && (F.spaceOf(*Var) != MemorySpace::Host ||
                Var->getType()->isReferenceType()))
      given(SC, Var, "a temporary pointer to " + quoted(*Var))
          .fix(
              [&SC, Var](const Survey &S) { return splitOffset(SC, *Var, S); });
    else if (!reportHolder(SC))
      given(SC, Var,
            Var ? "host variable " + quoted(*Var) : "a temporary host value");
  }

  const Facts &F;
  Reporter &R;
  /// Symbol arguments that a flow reaches, and the variable that it came from.
  llvm::DenseMap<const Node *, const VarDecl *> HoldsShadow, HoldsAddress;
  llvm::DenseSet<const Node *> IsShadow;
};

} // namespace

void checkInvalidArgument(const Facts &F, Reporter &R) {
  ArgumentCheck Arguments(F, R);
  for (const SymbolCall &SC : F.symbolCalls())
    if (!SC.Symbol->expr()->containsErrors())
      Arguments.check(SC);
}

} // namespace cusym
