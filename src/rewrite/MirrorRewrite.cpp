// Writes the copy, the download and the upload of a mirror.
#include "rewrite/Guard.h"
#include "rewrite/Mirror.h"
#include "rewrite/Place.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/CharInfo.h"

using namespace clang;

namespace cusym {

static bool isRange(const Node &Object) {
  return Object.outer().Initialises && Object.outer().Initialises->isImplicit();
}

/// Whether a vector can stand for the array \p Object.
static bool suitsVector(const Node &Object, const Survey &S) {
  const Node *User = Object.outer().Parent;
  return (isRange(Object) || (User && User->isCast(CK_ArrayToPointerDecay))) &&
         !isMeasuredByMacro(Object, S);
}

/// What stands for the array \p Object when its copy \p Name is a vector.
static std::string throughVector(const Node &Object, const std::string &Name) {
  return isRange(Object) ||
                 Object.outer().Parent->parentAs<ArraySubscriptExpr>()
             ? Name
             : Name + ".data()";
}

/// How many elements each dimension of the array \p P has.
static Lines lengthsOf(const Place &P, const Node &At, Editor &E) {
  Lines Lengths = boundsOf(P, At, E).value_or(Lines());
  std::string Sample = P.Sample;
  if (!Lengths.empty())
    return Lengths;
  for (QualType T = P.Type; T->isArrayType();
       T = E.survey().Ctx.getAsArrayType(T)->getElementType(), Sample += "[0]")
    Lengths.push_back("sizeof(" + Sample + ") / sizeof(" + Sample + "[0])");
  return Lengths;
}

/// A call that only reads an object can be given a temporary, where it is.
void Mirror::readByHelper(const Place &P, Editor &E) {
  const Node &Object = *Objects[0];
  const std::optional<AccessPath> Path =
      objectPath(Object, E.survey().Known, Aliases::Stop);
  if (Uploads || Objects.size() != 1 || !Path || P.Type->isArrayType() ||
      !isPlainData(P.Type, E.survey().Ctx) ||
      !Object.outer().type().isConstQualified() ||
      !Call::taking(Object.outer()) || isTooLarge(P, Object))
    return E.refuse(NoRoom);
  const bool IsWhole = Path->Steps.empty();
  const std::optional<std::string> Name = E.helpers().call(
      {Helper::Read, IsWhole ? Helper::Whole : Helper::Part}, Object);
  if (!Name)
    return E.refuse(NoRoom);
  E.replace(Object, *Name + "(" + (IsWhole ? "" : E.text(*Path->Root) + ", ") +
                        E.text(Object) + ")");
  E.hostOnly(Object, Object);
}

void Mirror::substitute(Editor &E) {
  const Survey &S = E.survey();
  const Node &At = *Objects[0];
  Place P = placeOf(At, E);
  if (Where.inPlace())
    return readByHelper(P, E);
  const ConstantArrayType *Array = S.Ctx.getAsConstantArrayType(P.Type);
  const bool OnHeap =
      Array && sizeOf(P.Type, S.Ctx) > StackLimit &&
      (OnlySubscripts || !Array->getElementType()->isArrayType()) &&
      !Array->getElementType()->isBooleanType() &&
      llvm::all_of(Objects, [&](const Node *N) { return suitsVector(*N, S); });
  // An earlier copy of the same thing serves again, once its statements are
  // over.
  Editor::Local Unshared;
  Editor::Local &Copy = OnHeap ? Unshared : E.local(P.Sample, *Where.Anchor);
  const bool IsNew = Copy.Name.empty();
  if (IsNew)
    Copy = {E.fresh("h_" + P.Name, *First, Where), E.scopeOf(*First, Where)};
  const Node &Final = Reader ? *Reader : IsExpression ? *Where.Anchor : *Last;
  Copy.Scope.Begin = S.Src.expansion(Final.S->getEndLoc()).End;
  const std::string Name = Copy.Name;
  const std::string Stride = "sizeof(" + Name + "[0])";
  std::string Host = OnHeap ? Name + ".data()" : Array ? Name : "&" + Name;
  std::string Bytes = "sizeof(" + (OnHeap ? P.Sample : Name) + ")";
  const Lines Lengths = OnHeap ? lengthsOf(P, At, E) : Lines{""};
  std::string Length = Lengths[0];
  std::string Condition;
  if (Rows) {
    const std::string From = E.operand(*Rows->From),
                      Bound = E.operand(*Rows->Below);
    const std::string Below = Rows->IsInclusive ? Bound + " + 1" : Bound;
    const std::optional<int64_t> Low = S.Known.constant(*Rows->From);
    const std::optional<int64_t> High = S.Known.constant(*Rows->Below);
    const std::string Count = From == "0" ? Below : Below + " - " + From;
    Bytes = (Count == Bound ? Count : "(" + Count + ")") + " * " + Stride;
    if (From != "0") {
      Host += " + " + From;
      P.Offset += (P.Offset.empty() ? "" : " + ") + From + " * " + Stride;
    }
    if (!Low || !High || *High <= *Low || At.In->isInstantiation())
      Condition = From + (Rows->IsInclusive ? " <= " : " < ") + Bound;
    Length = Condition.empty() ? Below : Condition + " ? " + Below + " : 0";
  }
  auto Transfer = [&](const std::string &CallText) -> Lines {
    const std::string Statement = E.checked(CallText, *Where.Anchor);
    if (Condition.empty())
      return {Statement};
    return {"if (" + Condition + ") {",
            S.Src.indentStep(S.Src.expansion(First->S->getBeginLoc()).Begin) +
                Statement,
            "}"};
  };

  Lines Before;
  if (OnHeap) {
    E.include("<vector>", At);
    if (Array->getElementType()->isArrayType())
      E.include("<array>", At);
    std::string Row = hostType(P, At, E);
    for (const std::string &Each : llvm::reverse(llvm::drop_begin(Lengths)))
      Row = ("std::array<" + Twine(Row) + ", " + Each + ">").str();
    Before.push_back("std::vector<" + Row + "> " + Name + "(" + Length + ");");
  } else if (IsNew) {
    Before.push_back(declareCopy(P, Name, At, E));
  }
  if (Downloads)
    llvm::append_range(Before, Transfer(P.download(Host, Bytes)));
  After = Uploads ? Transfer(P.upload(Host, Bytes)) : Lines();
  llvm::DenseSet<SourceLocation> Done;
  for (const Node *Object : Objects)
    // A macro may expand one argument several times.
    if (Done.insert(S.Src.manager().getFileLoc(Object->S->getBeginLoc()))
            .second)
      E.replace(*Object, OnHeap ? throughVector(*Object, Name) : Name);

  E.hostOnly(*First, Final);
  // Copies of several variables may be made for one call.
  E.putBefore(*Where.Anchor, Before);
  if (movesExpression())
    return;
  for (const Node *Return : Returns)
    E.putBefore(*Return, After);
  if (Uploads && !Last->is<ReturnStmt>())
    E.putAfter(*Last, After);
}

void Mirror::enclose(Editor &E) {
  if (!movesExpression() || Where.inPlace())
    return;
  Lines Before;
  std::string Result = E.text(*First);
  if (First->type()->isVoidType() || (Where.IsWhole && First->isDiscarded()) ||
      (First->isDiscarded() && First->expr()->isGLValue())) {
    Before.push_back(Result + ";");
    Result.clear();
  } else if (!llvm::all_of(
                 Result, [](char C) { return isAsciiIdentifierContinue(C); })) {
    const std::string Kept =
        E.fresh(isStatus(First->type()) ? "status" : "result", *First, Where);
    Before.push_back("auto " + Kept + " = " + Result + ";");
    Result = Kept;
  }
  llvm::append_range(Before, After);
  E.deliver(*First, Where, Before, Result);
}

} // namespace cusym
