// A project's own names for the runtime, as in
//
//   #define gpuMemcpyToSymbol cudaMemcpyToSymbol
//
// by which it builds for HIP as well.
#ifndef CUSYM_REWRITE_VOCABULARY_H
#define CUSYM_REWRITE_VOCABULARY_H

#include "cusym/facts/Facts.h"
#include "rewrite/Source.h"
#include "llvm/ADT/StringMap.h"

namespace cusym {

constexpr llvm::StringLiteral HipSymbol = "HIP_SYMBOL";

class Vocabulary {
public:
  Vocabulary(const Facts &Known, const Source &Src);

  /// What code at \p Loc calls the runtime's function or constant that is \p
  /// Word in CUDA. Empty if that code uses names of its own, and has none for
  /// this.
  std::string nameFor(llvm::StringRef Word, clang::SourceLocation Loc) const;

  /// Whether the project has made \p Name itself a macro at \p Loc.
  bool isRedefined(llvm::StringRef Name, clang::SourceLocation Loc) const;

  /// The directive that opens code for the device pass alone.
  std::string ifDevicePass() const {
    return "#ifdef " + (IsHip ? inHip("__CUDA_ARCH__") : "__CUDA_ARCH__");
  }

  /// The macro that a symbol is wrapped in: HIP_SYMBOL, which alone is right
  /// for AMD and for NVIDIA, or the project's name for that. Empty if there is
  /// none.
  const std::string &symbolMacro() const { return SymbolMacro; }

  bool isHip() const { return IsHip; }
  /// Whether the file is built for CUDA and for HIP.
  bool isForBoth() const { return IsForBoth; }

  /// Whether one of these names is called at \p Loc.
  bool isAlias(clang::SourceLocation Loc) const {
    return Renamed.contains(Loc);
  }

private:
  using AliasMap = llvm::StringMap<std::vector<const clang::IdentifierInfo *>>;

  const AliasMap &aliases() const;

  const Source &Src;
  Conditionals &Ifs;
  bool IsHip, IsForBoth = false;
  std::string SymbolMacro;
  /// For each of the runtime's names, the macros that stand for it.
  mutable std::optional<AliasMap> Aliases;
  /// For each file, the runtime's names that it spells itself in every build.
  llvm::DenseMap<clang::FileID, llvm::StringSet<>> Direct;
  llvm::DenseSet<clang::SourceLocation> Renamed;
};

} // namespace cusym

#endif
