#include "cusym/RuntimeApi.h"
#include "cusym/AccessPath.h"

using namespace clang;

namespace cusym {

static constexpr RuntimeFunction Functions[] = {
    {"cudaMemcpyToSymbol", "YSNOK"},
    {"cudaMemcpyToSymbolAsync", "YSNOKQ"},
    {"cudaMemcpyFromSymbol", "DYNOK"},
    {"cudaMemcpyFromSymbolAsync", "DYNOKQ"},
    {"cudaGetSymbolAddress", "RY"},
    {"cudaGetSymbolSize", "RY"},
    {"cudaGraphAddMemcpyNodeToSymbol", "....YSNOK"},
    {"cudaGraphAddMemcpyNodeFromSymbol", "....DYNOK"},
    {"cudaGraphMemcpyNodeSetParamsToSymbol", ".YSNOK"},
    {"cudaGraphMemcpyNodeSetParamsFromSymbol", ".DYNOK"},
    {"cudaGraphExecMemcpyNodeSetParamsToSymbol", "..YSNOK"},
    {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", "..DYNOK"},

    {"cudaMemcpy", "DSNK"},
    {"cudaMemcpyAsync", "DSNKQ"},
    {"cudaMemcpy2D", "D.S...K"},
    {"cudaMemcpy2DAsync", "D.S...KQ"},
    {"cudaMemcpy2DToArray", "...S...K"},
    {"cudaMemcpy2DToArrayAsync", "...S...KQ"},
    {"cudaMemcpy2DFromArray", "D......K"},
    {"cudaMemcpy2DFromArrayAsync", "D......KQ"},
    {"cudaMemcpyToArray", "...SNK"},
    {"cudaMemcpyFromArray", "D...NK"},
    {"cudaGraphAddMemcpyNode1D", "....DSNK"},
    {"cudaGraphMemcpyNodeSetParams1D", ".DSNK"},
    {"cudaGraphExecMemcpyNodeSetParams1D", "..DSNK"},
    {"cudaMemcpyPeer", "M.M.N"},
    {"cudaMemcpyPeerAsync", "M.M.NQ"},
    {"cudaMemset", "M.N"},
    {"cudaMemsetAsync", "M.NQ"},
    {"cudaMemset2D", "M...."},
    {"cudaMemset2DAsync", "M....Q"},

    {"cudaMalloc", "R."},
    {"cudaMallocAsync", "R.."},
    {"cudaMallocManaged", "R.."},
    {"cudaMallocHost", "R.."},
    {"cudaMallocPitch", "RR.."},
    {"cudaHostAlloc", "R.."},
    {"cudaHostGetDevicePointer", "R.."},
    {"cudaFree", "F"},
    {"cudaFreeAsync", "FQ"},
    {"cudaFreeHost", "F"},

    {"cudaLaunchKernel", "...A.Q"},
    {"cudaLaunchCooperativeKernel", "...A.Q"},
    {"cudaLaunchHostFunc", "QC."},
    {"cudaStreamAddCallback", "QC.."},
};

StringRef nameOf(CopyKind Kind) {
  static constexpr llvm::StringLiteral Names[] = {
      "cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
      "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice",
      "cudaMemcpyDefault"};
  return Names[static_cast<int>(Kind)];
}

const RuntimeFunction *runtimeFunction(StringRef Name) {
  if (!Name.starts_with("cuda"))
    return nullptr;
  if (!Name.consume_back("_ptds"))
    Name.consume_back("_ptsz");
  const auto *It = llvm::find_if(
      Functions, [&](const RuntimeFunction &F) { return F.Name == Name; });
  return It == std::end(Functions) ? nullptr : It;
}

const RuntimeFunction *runtimeFunction(const FunctionDecl *Function) {
  if (!Function || !Function->getIdentifier())
    return nullptr;
  const RuntimeFunction *Entry = runtimeFunction(Function->getName());
  return Entry && isLibrary(*Function->getCanonicalDecl()) &&
                 Function->getDeclContext()
                     ->getRedeclContext()
                     ->isTranslationUnit()
             ? Entry
             : nullptr;
}

bool isAllocated(const VarDecl &Var, const CodeIndex &Index) {
  bool Allocated = false;
  for (const Node *Ref : Index.references(&Var)) {
    const Node *Use = Ref;
    while (Use->Parent && (Use->Parent->is<CastExpr, UnaryOperator>() ||
                           Use->Parent->isWrapper()))
      Use = Use->Parent;
    const std::optional<Call> C = Call::taking(*Use);
    if (C && C->name().starts_with("cudaMalloc") &&
        C->name() != "cudaMallocHost" && C->indexOf(*Use) == 0)
      Allocated = true;
    else if (const auto *Op = Use->parentAs<BinaryOperator>();
             Op && Op->isAssignmentOp() && Op->getLHS() == Use->S)
      return false;
  }
  return Allocated;
}

std::optional<CopyKind> copyKind(const Call &C, const RuntimeFunction &Function,
                                 const CodeIndex &Index) {
  const Node *Kind = C.arg(Function.position(Role::Kind));
  const std::optional<int64_t> Value =
      Kind ? constantValue(*Kind, Index) : std::nullopt;
  if (!Value || *Value < 0 || *Value > static_cast<int>(CopyKind::Default))
    return std::nullopt;
  return static_cast<CopyKind>(*Value);
}

} // namespace cusym
