// What the arguments of the CUDA runtime's functions are for.
#ifndef CUSYM_RUNTIMEAPI_H
#define CUSYM_RUNTIMEAPI_H

#include "cusym/CodeIndex.h"

namespace cusym {

/// Each role is the letter that stands for it in the table of functions.
enum class Role : char {
  Other = '.',
  Symbol = 'Y',
  Destination = 'D',
  Source = 'S',
  Count = 'N',
  Offset = 'O',
  Kind = 'K',
  Stream = 'Q',
  /// Where the function stores an address or a size.
  Result = 'R',
  /// Memory that must be on the device.
  DeviceMemory = 'M',
  Freed = 'F',
  /// An array of pointers to the arguments of a kernel.
  KernelArguments = 'A',
  /// A function that the runtime calls, and in which no CUDA call is allowed.
  Callback = 'C',
};

/// The values of cudaMemcpyKind.
enum class CopyKind {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  Default
};

llvm::StringRef nameOf(CopyKind Kind);

struct RuntimeFunction {
  llvm::StringLiteral Name;
  /// One Role for each parameter.
  llvm::StringLiteral Roles;

  Role role(int Index) const {
    return Index >= 0 && static_cast<size_t>(Index) < Roles.size()
               ? static_cast<Role>(Roles[Index])
               : Role::Other;
  }
  /// The parameter that has \p R, or -1.
  int position(Role R) const {
    const size_t At = Roles.find(static_cast<char>(R));
    return At == llvm::StringRef::npos ? -1 : static_cast<int>(At);
  }
  bool has(Role R) const { return position(R) >= 0; }
};

/// The entry for a function's name, with or without a per-thread suffix.
const RuntimeFunction *runtimeFunction(llvm::StringRef Name);
/// The entry for \p Function, if it is the runtime's and not a namesake.
const RuntimeFunction *runtimeFunction(const clang::FunctionDecl *Function);

/// Whether all that ever changes the pointer \p Var is an allocation of
/// device memory.
bool isAllocated(const clang::VarDecl &Var, const CodeIndex &Index);

/// The direction that the call \p C of \p Function is given, if constant.
std::optional<CopyKind> copyKind(const Call &C, const RuntimeFunction &Function,
                                 const CodeIndex &Index);

} // namespace cusym

#endif
