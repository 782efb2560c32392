// Runs tasks in child processes, so that a crash or a hang in clang costs only
// the file that caused it.
#ifndef CUSYM_DRIVER_WORKERS_H
#define CUSYM_DRIVER_WORKERS_H

#include "support/Archive.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <chrono>
#include <string>

namespace cusym {

struct WorkerLimits {
  unsigned Processes = 1;
  std::chrono::seconds Time{600};
};

/// Gives the next \p Bytes of this thread's heap huge pages. They speed up a
/// parse and, in the parent, the start of each child, which copies the table of
/// pages.
void prepareHeap(size_t Bytes);

/// Calls \p Task in a child for each number below \p Count, and \p Done in this
/// process with what it returned or why it did not. A task that \p IsReady
/// refuses waits for another one to be done.
void runInChildren(
    size_t Count, WorkerLimits Limits,
    llvm::function_ref<std::string(size_t)> Task,
    llvm::function_ref<void(size_t, llvm::Expected<std::string>)> Done,
    llvm::function_ref<bool(size_t)> IsReady = nullptr);

/// The value that a task has returned as an archive; nothing if it failed.
template <class T>
std::optional<T> unpacked(llvm::Expected<std::string> Bytes) {
  return unpack<T>(llvm::expectedToOptional(std::move(Bytes)).value_or(""));
}

} // namespace cusym

#endif
