// Library headers in precompiled form. A file's first prelude holds CUDA's own
// headers. Each further one builds on the last, and holds a few more of the
// library headers that the file includes.
#ifndef CUSYM_DRIVER_PRELUDE_H
#define CUSYM_DRIVER_PRELUDE_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"
#include <string>
#include <vector>

namespace cusym {

/// What a #define or an #undef in the user's code has made of a macro.
struct MacroSetting {
  std::string Name, Directive;

  template <class Archive> void visit(Archive &A) { A(Name, Directive); }
};

/// An #include by which the user's code brings in a library's header.
struct LibraryInclude {
  std::string Spelling, Path;
  /// Whether the header may be read before or after others of its kind.
  bool IsOrderFree = false;
  /// The user's macros that the header is read with.
  std::vector<MacroSetting> Macros = {};

  template <class Archive> void visit(Archive &A) {
    A(Spelling, Path, IsOrderFree, Macros);
  }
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

/// The headers that a chain of preludes has read after CUDA's, numbered in the
/// order of reading. One that was read twice has two numbers.
struct HeaderGraph {
  struct Header {
    std::string Path;
    /// The position in Prelude::Includes of the line that led to it.
    uint32_t Origin = 0;
    /// The headers that it includes, also where their guards kept them out.
    std::vector<uint32_t> Includes = {};
    /// The words that the preprocessor has met in it, also those that macros
    /// put there; and those of them that may be called, or that a directive
    /// names.
    NameSet Words = {}, Calls = {};

    template <class Archive> void visit(Archive &A) {
      A(Path, Origin, Includes, Words, Calls);
    }
  };
  struct MacroChange {
    /// The hash of the macro's name, and a header that gives it its last
    /// meaning.
    uint64_t Name = 0;
    uint32_t By = 0;

    template <class Archive> void visit(Archive &A) { A(Name, By); }
  };

  std::vector<Header> Headers;
  /// The header that each of Prelude::Includes names.
  std::vector<uint32_t> Roots;
  /// Sorted by name.
  std::vector<MacroChange> Changes;

  template <class Archive> void visit(Archive &A) {
    A(Headers, Roots, Changes);
  }
};

struct Prelude {
  /// The precompiled header's path, and the cache entry with its inputs.
  std::string File, Inputs;
  /// These two cover the preludes below it as well.
  std::vector<LibraryInclude> Includes;
  HeaderGraph Graph;
  /// Every identifier in its own headers, and those of them that the headers
  /// declare or look for in the global namespace.
  NameSet Words, Globals;
  const Prelude *Below = nullptr;

  template <class Archive> void visit(Archive &A) {
    A(File, Inputs, Includes, Graph, Words, Globals);
  }
};

/// Whether a header of \p Top, or of a prelude below it, has \p Name.
inline bool mentions(const Prelude *Top, llvm::StringRef Name) {
  return Top && (Top->Words.contains(Name) || mentions(Top->Below, Name));
}

} // namespace cusym

#endif
