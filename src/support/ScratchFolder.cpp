#include "support/ScratchFolder.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace cusym {

ScratchFolder::ScratchFolder() {
  SmallString<256> Made;
  if (sys::fs::createUniqueDirectory("cusym", Made))
    return;
  Path = Made.str();
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return;
  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_adddup2(&Files, Ends[0], STDIN_FILENO);
  // In a process group of its own, it does not get the terminal's Ctrl-C.
  posix_spawnattr_t Apart;
  posix_spawnattr_init(&Apart);
  posix_spawnattr_setflags(&Apart, POSIX_SPAWN_SETPGROUP);
  const char *Words[] = {"sh", "-c", "read -r _; command -p rm -rf -- \"$0\"",
                         Path.c_str(), nullptr};
  if (posix_spawn(&Remover, "/bin/sh", &Files, &Apart,
                  const_cast<char **>(Words), nullptr) != 0)
    Remover = 0;
  posix_spawnattr_destroy(&Apart);
  posix_spawn_file_actions_destroy(&Files);
  close(Ends[0]);
  Pipe = Ends[1];
}

ScratchFolder::~ScratchFolder() {
  if (Pipe >= 0)
    close(Pipe);
  if (Remover)
    sys::RetryAfterSignal(-1, waitpid, Remover, nullptr, 0);
  else if (!Path.empty())
    std::ignore = sys::fs::remove_directories(Path);
}

} // namespace cusym
