// Library headers in precompiled form. A file's first prelude holds CUDA's own
// headers. Each further one builds on the last, and holds the next few of the
// file's leading includes.
#ifndef CUSYM_DRIVER_PRELUDE_H
#define CUSYM_DRIVER_PRELUDE_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"
#include <string>
#include <vector>

namespace cusym {

/// An #include by which the user's code brings in a library's header.
struct LibraryInclude {
  std::string Spelling, Path;

  template <class Archive> void visit(Archive &A) { A(Spelling, Path); }
};

/// A set of names that is quick to store and to load.
class NameSet {
public:
  NameSet() = default;
  template <class Range> explicit NameSet(const Range &Names) {
    for (const llvm::StringRef Name : Names)
      Hashes.push_back(llvm::xxh3_64bits(Name));
    llvm::sort(Hashes);
  }

  bool contains(llvm::StringRef Name) const {
    return llvm::binary_search(Hashes, llvm::xxh3_64bits(Name));
  }

  template <class Archive> void visit(Archive &A) { A(Hashes); }

private:
  std::vector<uint64_t> Hashes;
};

struct Prelude {
  /// The precompiled header's path, and the cache entry with its inputs.
  std::string File, Inputs;
  /// All leading includes up to its own last one, and for each, the macros that
  /// it defines or removes.
  std::vector<LibraryInclude> Includes;
  std::vector<NameSet> Changes;
  /// Every identifier in its own headers.
  NameSet Words;
  const Prelude *Below = nullptr;

  template <class Archive> void visit(Archive &A) {
    A(File, Inputs, Includes, Changes, Words);
  }
};

/// Whether a header of \p Top, or of a prelude below it, has \p Name.
inline bool mentions(const Prelude *Top, llvm::StringRef Name) {
  return Top && (Top->Words.contains(Name) || mentions(Top->Below, Name));
}

} // namespace cusym

#endif
