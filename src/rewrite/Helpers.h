// The small functions that a fix adds once to the user's file, for accesses
// that cannot leave their place:
//
//   } while (readSymbol(residual) > 1);
#ifndef CUSYM_REWRITE_HELPERS_H
#define CUSYM_REWRITE_HELPERS_H

#include "rewrite/Source.h"
#include <map>
#include <set>

namespace cusym {
class Editor;

struct Helper {
  enum Verb { Read, Write, LookUp };
  /// What it is given: a variable; that and a part of it; or an object behind a
  /// device pointer.
  enum Form { Whole, Part, Remote };

  Verb Does;
  Form Takes = Whole;

  bool operator<(const Helper &H) const {
    return std::tie(Does, Takes) < std::tie(H.Does, H.Takes);
  }
};

class Helpers {
public:
  /// Helpers are named after \p Stem, if it is not empty, so that they differ
  /// from those of other fixes.
  Helpers(Editor &E, llvm::StringRef Stem) : E(E), Stem(Stem) {}

  /// The name by which to call \p H on \p Object, or nothing if the file has no
  /// place for it.
  std::optional<std::string> call(Helper H, const Node &Object);
  /// Adds the definitions of those that were asked for.
  void define();
  bool empty() const { return Homes.empty(); }

private:
  struct Home {
    /// Where the definitions go, and where the conditional code around them
    /// ends.
    clang::SourceLocation Loc, End;
    const Node *FirstUse = nullptr;
    unsigned Owner = 0;
    std::string Stem;
    std::set<Helper> Wanted;
    bool TakesVolatile = false;
  };

  Home findHome(const Node &At, clang::SourceLocation Loc) const;
  std::string signature(Helper H, const Home &In) const;
  std::vector<std::string> body(Helper H, const Home &In) const;

  Editor &E;
  std::string Stem;
  std::map<clang::FileID, Home> Homes;
};

} // namespace cusym

#endif
