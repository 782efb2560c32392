// A call that takes a symbol, with its arguments worked out.
#ifndef CUSYM_FACTS_SYMBOLCALL_H
#define CUSYM_FACTS_SYMBOLCALL_H

#include "cusym/facts/AccessPath.h"
#include "cusym/facts/Flow.h"
#include "cusym/facts/Formula.h"
#include <deque>

namespace cusym {
struct Matches;

/// A call to one of the twelve symbol functions, or to a wrapper: a function
/// that always hands one of its parameters on as a symbol.
struct SymbolCall {
  Call C;
  /// Null for a wrapper.
  const RuntimeFunction *Api = nullptr;
  /// Of a wrapper that only the project's options name, nothing is known.
  Operation Does = Operation::Query;
  const Node *Symbol = nullptr;
  /// Whether the runtime gets the argument's address rather than its value.
  bool ByReference = false;
  /// The source of an upload or the destination of a download.
  const Node *Buffer = nullptr;
  const Node *Count = nullptr;
  /// How much is copied and from where on, if those are constants; and as they
  /// depend on the caller or on a loop.
  std::optional<int64_t> Bytes, Offset;
  std::optional<Formula> Size, Start;
  /// Whether this is a wrapper whose result is the device address.
  bool ReturnsAddress = false;
  /// The variable, or part of one, whose address the runtime gets.
  std::optional<AccessPath> Key;
  /// The variable of Key, if it is on the device or managed.
  const clang::VarDecl *Var = nullptr;
  /// For a look-up, where the device address goes.
  Flow Address;

  bool isCopy() const {
    return (Does == Operation::Upload || Does == Operation::Download) &&
           !C.At->expr()->containsErrors();
  }
  bool isUpload() const { return isCopy() && Does == Operation::Upload; }
  /// The kind of this copy if its buffer is on the host.
  CopyKind usualKind() const {
    return isUpload() ? CopyKind::HostToDevice : CopyKind::DeviceToHost;
  }
};

std::deque<SymbolCall> findSymbolCalls(const Matches &Found, const Facts &F);

/// The ways in which \p Run hands a parameter on as a symbol.
std::vector<Wrapper> wrappersOf(const Invocation &Run, const Facts &F);

/// Whether the status of the call \p N is compared with one particular error.
bool isMeantToFail(const Node &N, const Facts &F);

/// The direction that the runtime's call \p C is given, if it is a constant.
std::optional<CopyKind> copyKind(const Call &C, const Facts &F);

/// The buffer of the copy that \p End is the other side of, or null.
const Node *otherSide(const Sink &End);

} // namespace cusym

#endif
