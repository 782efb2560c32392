// A temporary folder that is removed however the program ends.
#ifndef CUSYM_SUPPORT_SCRATCHFOLDER_H
#define CUSYM_SUPPORT_SCRATCHFOLDER_H

#include <string>
#include <sys/types.h>

namespace cusym {

class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  /// Empty if no folder could be made.
  const std::string &path() const { return Path; }

private:
  std::string Path;
  /// A process that removes the folder once this pipe is closed, which even
  /// SIGKILL brings about.
  pid_t Remover = 0;
  int Pipe = -1;
};

} // namespace cusym

#endif
