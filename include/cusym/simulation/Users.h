// Which code can read and set each device variable, wherever it is called from.
#ifndef CUSYM_SIMULATION_USERS_H
#define CUSYM_SIMULATION_USERS_H

#include "cusym/facts/Facts.h"

namespace cusym::simulation {
class UnparsedText;

struct VariableUsers {
  /// The bodies that name it in device code, and all that lead to them.
  BodySet Readers;
  /// The same for those that may write it there; that plainly store to it; and
  /// that may write it from either side.
  BodySet DeviceWriters, Storers, Writers;
  /// Whether it starts without a value, and nothing but Writers can give it
  /// one.
  bool StartsUnset = false;
  /// Whether another file defines it, and kernels would need a value in it.
  bool IsImported = false;
  /// Whether a writer may run with no call of it in sight.
  bool HasHiddenWriter = false;
  /// Whether unseen code can set it: by such a writer, by one that other files
  /// can call, by its name or through an address that has escaped.
  bool IsExposed = false;
};

/// For each __device__ and __constant__ variable that the code names.
using Users = llvm::MapVector<const clang::VarDecl *, VariableUsers>;
Users findUsers(const Facts &F, const UnparsedText &Unparsed);

enum class Setters {
  AllSeen,
  /// Other files of the project set the variable, or have this one set it.
  InOtherFiles,
  /// Code that is not here may: a library's user, or another configuration.
  Unknown,
};

/// What may set \p Var in a program that runs \p Entry.
Setters settersOf(const clang::VarDecl &Var, const VariableUsers &Own,
                  const Body &Entry, const Facts &F);

} // namespace cusym::simulation

#endif
