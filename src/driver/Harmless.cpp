#include "driver/Harmless.h"
#include "cusym/ast/Attributes.h"
#include "cusym/runtime/Libraries.h"
#include "cusym/runtime/RuntimeApi.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include <map>

using namespace clang;

namespace cusym {
namespace {

class Inventory : public RecursiveASTVisitor<Inventory> {
public:
  explicit Inventory(const SourceManager &SM) : SM(SM) {}

  // The visitor calls this in place of its own method of the same name.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool TraverseDecl(Decl *D) {
    if (!D)
      return true;
    if (const auto *Var = dyn_cast<VarDecl>(D); Var && isOnDevice(*Var)) {
      // What kernels do with a header's variable bears on the other files.
      const bool IsCopied = !SM.isInMainFile(Var->getLocation()) &&
                            Var->isThisDeclarationADefinition();
      Variables[Var->getIdentifier()] |= IsCopied;
    }
    if (isLibrary(*D) &&
        !isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(D))
      return true;
    Explained.insert(D->getLocation());
    for (const Attr *A : D->attrs())
      Explained.insert(A->getLocation());
    if (const auto *F = dyn_cast<FunctionDecl>(D);
        F && F->doesThisDeclarationHaveABody() && F->getBody() &&
        (F->hasAttr<CUDAGlobalAttr>() ||
         (hasWritten<CUDADeviceAttr>(*F) && !hasWritten<CUDAHostAttr>(*F)))) {
      const SourceRange Body =
          SM.getExpansionRange(F->getBody()->getSourceRange()).getAsRange();
      if (SM.isWrittenInSameFile(Body.getBegin(), Body.getEnd()) &&
          F->getBody()->getBeginLoc().isFileID()) {
        DeviceCode[Body.getEnd()] = Body.getBegin();
        return true;
      }
    }
    return RecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Ref) {
    if (const auto *Var = dyn_cast<VarDecl>(Ref->getDecl());
        !Var || !isOnDevice(*Var))
      Explained.insert(Ref->getLocation());
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) {
    Explained.insert(Member->getMemberLoc());
    return true;
  }

  bool isInDeviceCode(SourceLocation At) const {
    At = SM.getExpansionLoc(At);
    const auto Body = DeviceCode.lower_bound(At);
    return Body != DeviceCode.end() && Body->second <= At;
  }

  /// The names of device variables, and whether each file has its own copy.
  llvm::DenseMap<const IdentifierInfo *, bool> Variables;
  /// The words that declare something, or name what is no device variable.
  llvm::DenseSet<SourceLocation> Explained;

private:
  static bool isOnDevice(const VarDecl &Var) {
    return (hasWritten<CUDADeviceAttr>(Var) ||
            hasWritten<CUDAConstantAttr>(Var) ||
            hasWritten<CUDASharedAttr>(Var)) &&
           !isToolkitVariable(Var);
  }

  const SourceManager &SM;
  /// The start of each body, by its end.
  std::map<SourceLocation, SourceLocation> DeviceCode;
};

} // namespace

bool isHarmless(const ASTContext &Ctx, ArrayRef<Word> Words,
                ArrayRef<SourceLocation> Unknown) {
  const SourceManager &SM = Ctx.getSourceManager();
  Inventory Known(SM);
  for (Decl *D : Ctx.getTranslationUnitDecl()->noload_decls())
    Known.TraverseDecl(D);
  auto IsSuspect = [&](const Word &W) {
    if (SM.isInSystemHeader(W.At))
      return false;
    if (takesSymbol(W.Name->getName()))
      return true;
    if (Known.isInDeviceCode(W.At))
      return Known.Variables.lookup(W.Name);
    // An attribute that no declaration has is what is left of a lost one.
    const bool IsSpace = W.At.isMacroID() &&
                         (W.Name->isStr("device") || W.Name->isStr("constant"));
    return (IsSpace || Known.Variables.contains(W.Name)) &&
           !Known.Explained.contains(W.At);
  };
  return llvm::none_of(Words, IsSuspect) &&
         llvm::all_of(Unknown, [&](SourceLocation At) {
           return Known.isInDeviceCode(At);
         });
}

} // namespace cusym
