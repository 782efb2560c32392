#include "driver/Workers.h"
#include "support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/thread.h"
#include <csignal>
#include <cstring>
#include <list>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace cusym {
namespace {

struct Child {
  size_t Number;
  pid_t Process;
  int Pipe;
  Clock::time_point Deadline;
  std::string Output;
};

} // namespace

void prepareHeap(size_t Bytes) {
#ifdef __GLIBC__
  // Left alone, a heap grows by a page and a system call at a time.
  mallopt(M_TOP_PAD, 64 * Mebibyte);
  mallopt(M_TRIM_THRESHOLD, 1024 * Mebibyte);
  mallopt(M_MMAP_THRESHOLD, 32 * Mebibyte);
#endif
  // These blocks mark the part of the heap that is used next.
  constexpr size_t Size = 30 * Mebibyte;
  SmallVector<void *, 16> Blocks(Bytes / Size);
  for (void *&Block : Blocks)
    Block = aligned_alloc(4096, Size);
  for (void *Block : Blocks) {
    madvise(Block, Size, MADV_HUGEPAGE);
    free(Block);
  }
}

[[noreturn]] static void work(int Pipe, function_ref<std::string()> Task) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Clang recurses as deeply as the code nests. Untouched stack costs nothing.
  const std::optional<unsigned> StackSize = 256 * Mebibyte;
  thread(StackSize, [&] {
    // A new thread gets a heap of its own, and so does not fill the gaps in the
    // parent's, each of which costs the copy of a page.
    prepareHeap(120 * Mebibyte);
    raw_fd_ostream Out(Pipe, /*shouldClose=*/true);
    Out << Task();
  }).join();
  _exit(0);
}

static Expected<Child> start(size_t Number, std::chrono::seconds Limit,
                             function_ref<std::string(size_t)> Task) {
  int Ends[2];
  if (pipe(Ends) != 0)
    return failure("cannot start a process: " + sys::StrError());
  const pid_t Process = fork();
  if (Process == 0) {
    close(Ends[0]);
    work(Ends[1], [&] { return Task(Number); });
  }
  const std::string Why = sys::StrError();
  close(Ends[1]);
  if (Process > 0)
    return Child{Number, Process, Ends[0], Clock::now() + Limit, ""};
  close(Ends[0]);
  return failure("cannot start a process: " + Why);
}

static Expected<std::string> finish(Child &C, bool TimedOut,
                                    std::chrono::seconds Limit) {
  if (TimedOut)
    kill(C.Process, SIGKILL);
  close(C.Pipe);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, C.Process, &Status, 0);
  if (TimedOut)
    return failure("timed out after " + Twine(Limit.count()) + " s");
  if (WIFSIGNALED(Status))
    return failure("the parser crashed (" + Twine(strsignal(WTERMSIG(Status))) +
                   ")");
  if (WEXITSTATUS(Status) != 0)
    return failure("the parser stopped with status " +
                   Twine(WEXITSTATUS(Status)));
  return std::move(C.Output);
}

void runInChildren(size_t Count, WorkerLimits Limits,
                   function_ref<std::string(size_t)> Task,
                   function_ref<void(size_t, Expected<std::string>)> Done,
                   function_ref<bool(size_t)> IsReady) {
  std::list<Child> Running;
  std::list<size_t> Waiting(seq(Count).begin(), seq(Count).end());
  while (!Waiting.empty() || !Running.empty()) {
    for (auto It = Waiting.begin();
         It != Waiting.end() && Running.size() < Limits.Processes;) {
      const size_t Next = *It++;
      if (IsReady && !IsReady(Next))
        continue;
      Waiting.erase(std::prev(It));
      if (Expected<Child> C = start(Next, Limits.Time, Task))
        Running.push_back(std::move(*C));
      else
        Done(Next, C.takeError());
    }
    std::vector<pollfd> Pipes;
    for (const Child &C : Running)
      Pipes.push_back({C.Pipe, POLLIN, 0});
    poll(Pipes.data(), Pipes.size(), Pipes.empty() ? 0 : 200);
    auto It = Running.begin();
    for (const pollfd &Pipe : Pipes) {
      char Buffer[1 << 16];
      const ssize_t Size =
          Pipe.revents ? read(Pipe.fd, Buffer, sizeof Buffer) : -1;
      if (Size > 0)
        It->Output.append(Buffer, Size);
      const bool TimedOut = !Pipe.revents && Clock::now() > It->Deadline;
      if (Size != 0 && !TimedOut) {
        ++It;
        continue;
      }
      Done(It->Number, finish(*It, TimedOut, Limits.Time));
      It = Running.erase(It);
    }
  }
}

} // namespace cusym
