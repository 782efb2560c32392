// One file to parse, and how.
#ifndef CUSYM_PROJECT_JOB_H
#define CUSYM_PROJECT_JOB_H

#include "project/Includes.h"

namespace cusym {

struct Job {
  std::string File, Directory;
  /// A clang command without the file.
  std::vector<std::string> Command;
  /// Why there is no command, if there is none.
  std::string Error;
  Closure Reads;
  /// The folders that another copy of the project has elsewhere: the checkout,
  /// and the build if it is apart from that.
  std::vector<std::string> Anchors;
  /// What no database or user said, for --verbose.
  std::vector<std::string> Assumptions;
  /// Macros that keep a value whatever the code says: "NAME=VALUE", or "NAME"
  /// for one that stays undefined.
  std::vector<std::string> Pins;
  /// Whether it is parsed even if it can hold no finding of its own.
  bool NeedsSummary = false;
  /// Whether it is plain C++ or C, and not CUDA.
  bool IsHost = false;
  /// Whether nothing says which program it is part of.
  bool IsLinkUnknown = false;
  /// Whether the user named this very file.
  bool IsNamed = false;
  /// Whether it was only found in a folder, and so may be a piece of another.
  bool IsFound = false;
  /// Whether it is parsed only for what it says of the files that are wanted.
  bool IsAuxiliary = false;
  /// For an auxiliary file: whether its findings which rest on other files are
  /// wanted, as they are if a change may get to it through those.
  bool WantsLinkedFindings = false;
};

} // namespace cusym

#endif
