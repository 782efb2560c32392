// Classifies every use of a device variable in a translation unit, once.
#ifndef CUSYM_ANALYSIS_H
#define CUSYM_ANALYSIS_H

#include "cusym/AccessPath.h"
#include "cusym/DeviceVariable.h"
#include "cusym/FileCopies.h"
#include "cusym/Flow.h"
#include "cusym/RuntimeApi.h"
#include "llvm/ADT/SetVector.h"
#include <map>
#include <memory>

namespace cusym {

/// What the AST matchers found; see Matchers.h.
struct Matches {
  llvm::SetVector<const clang::VarDecl *> Variables;
  llvm::SetVector<const clang::CallExpr *> SymbolCalls;

  bool empty() const { return Variables.empty() && SymbolCalls.empty(); }
};

/// A place where host code names a variable that has a shadow.
struct Use {
  const Node *Ref;
  const clang::VarDecl *Var;
  Flow Ends;
};

/// A call to one of the twelve symbol functions, or to a wrapper of one.
struct SymbolCall {
  enum Direction { Upload, Download, Query };

  Call C;
  /// Null for a wrapper.
  const RuntimeFunction *Api = nullptr;
  Direction Goes = Query;
  const Node *Symbol = nullptr;
  /// Whether the runtime gets the argument's address rather than its value.
  bool ByReference = false;
  /// The source of an upload or the destination of a download.
  const Node *Buffer = nullptr;
  const Node *Count = nullptr;
  std::optional<int64_t> Bytes, Offset;
  /// Whether this is a wrapper whose result is the device address.
  bool ReturnsAddress = false;
  /// The variable, or part of one, whose address the runtime gets.
  std::optional<AccessPath> Key;

  const Node *arg(Role R) const {
    return Api ? C.arg(Api->position(R)) : nullptr;
  }
};

enum class Mistake {
  HostRead,
  HostWrite,
  HostAddress,
  HostConstRead,

  SymbolIsString,
  SymbolIsAddress,
  SymbolIsPart,
  SymbolIsValue,
  SymbolIsShared,
  SymbolIsHidden,
  SymbolIsSwapped,
  SymbolIsParameter,
  SymbolIsHolder,
  SymbolIsDeviceAddress,
  SymbolIsHostObject,

  SymbolOverflow,
  AddressOverflow,
  BufferOverflow,

  PointerSizedAsBuffer,
  PointerTakenForBuffer,
  PointerAddressAsBuffer,
  MissingAmpersand,
  MissingResultAmpersand,
  ExtraAmpersand,
  CountNotBytes,
  WrongSizeOf,
  TypeMismatch,

  ImpossibleKind,
  HostBufferAsDevice,
  KindAsOffset,

  ConstUpload,

  DeviceAddressAccessed,
  DeviceAddressFreed,
  DeviceAddressAsHost,

  ExternWithoutLinking,
  /// These two are faults only if another file's FileCopy says so.
  HeaderUpload,
  HeaderDownload,
};

struct Misuse {
  Mistake Is;
  clang::SourceLocation Loc;
  const Node *At = nullptr;
  /// The variable that the report is about, if there is one.
  const clang::VarDecl *Var = nullptr;
  const Use *Of = nullptr;
  const SymbolCall *In = nullptr;
  /// The end of the flow that makes this a fault.
  std::optional<Fate> Cause;
  /// For an overflow, the bytes that there is room for.
  int64_t Room = 0;
  /// The same text in other instantiations or macro expansions.
  std::vector<Misuse> Twins;
};

class Analysis {
public:
  Analysis(clang::ASTContext &Ctx, clang::Preprocessor &PP,
           const Matches &Found, const ProjectFunctions &Project);
  ~Analysis();

  /// One for each place in the text.
  const std::deque<Misuse> &misuses() const { return Misuses; }
  /// The device variables that the code names.
  llvm::ArrayRef<const clang::VarDecl *> variables() const { return Variables; }
  llvm::ArrayRef<const Use *> usesOf(const clang::VarDecl &Var) const;
  const std::deque<SymbolCall> &symbolCalls() const { return SymbolCalls; }
  const std::vector<FileCopy> &fileCopies() const { return Copies; }

  MemorySpace spaceOf(const clang::VarDecl &Var) const {
    return Spaces.of(Var);
  }
  /// Whether the program itself copies between \p Var and its shadow.
  bool isStaged(const clang::VarDecl &Var) const {
    return Staged.contains(Var.getCanonicalDecl());
  }
  Flow follow(const Node &From, Start How) const {
    return cusym::follow(From, How, Index, Project);
  }
  const CodeIndex &index() const { return Index; }
  clang::ASTContext &context() const { return Index.context(); }
  clang::Preprocessor &preprocessor() const { return PP; }

private:
  void add(Misuse M);
  void add(Mistake Is, const SymbolCall &In, const Node &At,
           const clang::VarDecl *Var, int64_t Room = 0);

  // SymbolCalls.cpp
  void findSymbolCalls(const Matches &Found);
  void addWrapperCalls(const SymbolCall &Inner);
  void judgeSymbol(const SymbolCall &SC);
  void judgeHostSymbol(const SymbolCall &SC, const clang::VarDecl &Var);
  const clang::VarDecl *deviceVariableNamed(llvm::StringRef Name) const;
  // SymbolCopies.cpp
  void judgeCopy(const SymbolCall &SC);
  bool judgeKind(const SymbolCall &SC, const clang::VarDecl *Var);
  void judgeCounts(const SymbolCall &SC, const clang::VarDecl *Var);
  // HostUses.cpp
  void judgeUse(const Use &U);
  // DeviceAddresses.cpp
  void judgeDeviceAddress(const SymbolCall &SC);
  void judgeAddressCount(const SymbolCall &SC, const Fate &F);
  // FileCopies.cpp
  void judgeLinkage(const clang::VarDecl &Var);

  clang::Preprocessor &PP;
  const ProjectFunctions &Project;
  std::unique_ptr<ArchConditions> Arch;
  mutable MemorySpaces Spaces;
  CodeIndex Index;
  std::vector<const clang::VarDecl *> Variables;
  std::deque<Use> Uses;
  llvm::DenseMap<const clang::VarDecl *, std::vector<const Use *>> UsesOf;
  std::deque<SymbolCall> SymbolCalls;
  llvm::DenseMap<const clang::VarDecl *, std::vector<const SymbolCall *>>
      CallsOf;
  llvm::DenseSet<const Node *> SymbolArguments;
  llvm::DenseSet<const clang::VarDecl *> Staged;
  /// Symbol arguments that a flow reaches, and the variable it came from.
  llvm::DenseMap<const Node *, const clang::VarDecl *> HoldsShadow,
      HoldsAddress;
  llvm::DenseSet<const Node *> IsShadow;
  /// The look-ups whose address is copied to, and those it is copied from.
  llvm::DenseSet<const SymbolCall *> CopiedTo, CopiedFrom;
  /// References whose fault is reported as part of another mistake.
  llvm::DenseSet<const Node *> Explained;
  std::deque<Misuse> Misuses;
  std::map<std::tuple<clang::SourceLocation, int, clang::SourceLocation>,
           Misuse *>
      ByPlace;
  std::vector<FileCopy> Copies;
};

} // namespace cusym

#endif
