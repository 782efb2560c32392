// Writes the copy, the download and the upload of a mirror.
#include "rewrite/Guard.h"
#include "rewrite/Mirror.h"
#include "rewrite/Place.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cusym {

/// What stands for the array \p Object when its copy \p Name is a vector.
static std::string throughVector(const Node &Object, const std::string &Name,
                                 Editor &E) {
  const Node &Use = Object.outer();
  const bool Decays = Use.Parent && Use.Parent->isCast(CK_ArrayToPointerDecay);
  const bool IsRange = Use.Initialises && Use.Initialises->isImplicit();
  if ((!Decays && !IsRange) || isMeasuredByMacro(Object, E.survey()))
    E.refuse("the array is too large for a copy on the stack; copy it to a "
             "buffer on the heap");
  return IsRange || (Decays && Use.Parent->parentAs<ArraySubscriptExpr>())
             ? Name
             : Name + ".data()";
}

/// A type for a vector's elements that has the layout of \p Row.
static std::string rowType(QualType Row, const std::string &Sample,
                           const std::string &Element, const ASTContext &Ctx) {
  if (!Row->isArrayType())
    return Element;
  return "std::array<" +
         rowType(Ctx.getAsArrayType(Row)->getElementType(), Sample + "[0]",
                 Element, Ctx) +
         ", sizeof(" + Sample + ") / sizeof(" + Sample + "[0])>";
}

void Mirror::substitute(Editor &E) {
  const Survey &S = E.survey();
  const Node &At = *Objects[0];
  Place P = placeOf(At, E);
  const std::string Name = E.fresh("h_" + P.Name, *First, Where);
  const ConstantArrayType *Array = S.Ctx.getAsConstantArrayType(P.Type);
  const bool OnHeap = Array && sizeOf(P.Type, S.Ctx) > StackLimit &&
                      (Rows || !Array->getElementType()->isArrayType()) &&
                      !Array->getElementType()->isBooleanType();
  const std::string Stride = "sizeof(" + Name + "[0])";
  std::string Host = OnHeap ? Name + ".data()" : Array ? Name : "&" + Name;
  std::string Bytes = "sizeof(" + (OnHeap ? P.Sample : Name) + ")";
  std::string Length = "sizeof(" + P.Sample + ") / sizeof(" + P.Sample + "[0])";
  std::string Condition;
  if (Rows) {
    const std::string From = E.operand(*Rows->From),
                      Bound = E.operand(*Rows->Below);
    const std::string Below = Rows->IsInclusive ? "(" + Bound + " + 1)" : Bound;
    const std::optional<int64_t> Low = S.Known.constant(*Rows->From);
    const std::optional<int64_t> High = S.Known.constant(*Rows->Below);
    Bytes = (From == "0" ? Below : "(" + Below + " - " + From + ")") + " * " +
            Stride;
    if (From != "0") {
      Host += " + " + From;
      P.Offset += (P.Offset.empty() ? "" : " + ") + From + " * " + Stride;
    }
    if (!Low || !High || *High <= *Low || At.In->isInstantiation())
      Condition = From + " < " + Below;
    Length = Condition.empty() ? Below : Condition + " ? " + Below + " : 0";
  }
  auto Transfer = [&](const std::string &CallText) -> Lines {
    const std::string Statement = E.checked(CallText, *First, Where);
    if (Condition.empty())
      return {Statement};
    return {"if (" + Condition + ") {",
            S.Src.indentStep(S.Src.expansion(First->S->getBeginLoc()).Begin) +
                Statement,
            "}"};
  };

  Before.clear();
  if (OnHeap) {
    E.include("<vector>", At);
    if (Array->getElementType()->isArrayType())
      E.include("<array>", At);
    Before.push_back("std::vector<" +
                     rowType(Array->getElementType(), P.Sample + "[0]",
                             hostType(P, At, E), S.Ctx) +
                     "> " + Name + "(" + Length + ");");
  } else {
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
      E.replace(*Object, OnHeap ? throughVector(*Object, Name, E) : Name);

  E.hostOnly(*First, *Last);
  if (movesExpression())
    return;
  E.putBefore(*Where.Anchor, Before);
  for (const Node *Return : Returns)
    E.putBefore(*Return, After);
  if (Uploads && !Last->is<ReturnStmt>())
    E.putAfter(*Last, After);
}

void Mirror::enclose(Editor &E) {
  if (!movesExpression())
    return;
  std::string Result = E.text(*First);
  if (First->type()->isVoidType() || (Where.IsWhole && First->isDiscarded()) ||
      (First->isDiscarded() && First->expr()->isGLValue())) {
    Before.push_back(Result + ";");
    Result.clear();
  } else if (Uploads) {
    const std::string Kept = E.fresh("result", *First, Where);
    Before.push_back("auto " + Kept + " = " + Result + ";");
    Result = Kept;
  }
  llvm::append_range(Before, After);
  E.deliver(*First, Where, Before, Result);
}

} // namespace cusym
