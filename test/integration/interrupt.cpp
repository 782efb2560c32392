// Preloaded into a program, this sends it a signal at an exact step of its
// work on the files under a folder. The environment says when:
//
//   INTERRUPT_FOLDER  the folder, as a real path
//   INTERRUPT_CALL    "write" or "rename"
//   INTERRUPT_COUNT   after which of those calls in one process, from 1
//   INTERRUPT_SIGNAL  the signal's number
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

/// This keeps its value in the workers that the program forks.
static const pid_t Program = getpid();

static const char *setting(const char *Name) {
  const char *Value = getenv(Name);
  return Value ? Value : "";
}

static long number(const char *Name) {
  return strtol(setting(Name), nullptr, 10);
}

static void count(const char *Call, const char *Path) {
  static long Seen = 0;
  char Real[PATH_MAX];
  const char *Folder = setting("INTERRUPT_FOLDER");
  if (strcmp(Call, setting("INTERRUPT_CALL")) != 0 || !realpath(Path, Real) ||
      strncmp(Real, Folder, strlen(Folder)) != 0 ||
      ++Seen != number("INTERRUPT_COUNT"))
    return;
  const int Signal = static_cast<int>(number("INTERRUPT_SIGNAL"));
  // As from a terminal, the signal reaches a worker and its parent alike.
  if (getppid() == Program)
    kill(Program, Signal);
  kill(getpid(), Signal);
}

extern "C" ssize_t write(int File, const void *Bytes, size_t Size) {
  const auto Next =
      reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"));
  const ssize_t Result = Next(File, Bytes, Size);
  char Link[32];
  snprintf(Link, sizeof Link, "/proc/self/fd/%d", File);
  if (Result > 0)
    count("write", Link);
  return Result;
}

extern "C" int rename(const char *From, const char *To) noexcept {
  const auto Next =
      reinterpret_cast<decltype(&rename)>(dlsym(RTLD_NEXT, "rename"));
  const int Result = Next(From, To);
  if (Result == 0)
    count("rename", To);
  return Result;
}
