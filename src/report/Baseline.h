// A stored list of accepted findings, so that only new ones fail a build.
#ifndef CUSYM_REPORT_BASELINE_H
#define CUSYM_REPORT_BASELINE_H

#include "report/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cusym {

class Baseline {
public:
  struct Entry {
    /// The file is relative to the baseline's folder.
    std::string Check, File, Variable, Fingerprint;
  };

  static llvm::Expected<Baseline> read(llvm::StringRef Path);
  /// Stores \p Findings, and the entries \p Kept of an earlier run.
  static llvm::Error write(llvm::StringRef Path,
                           llvm::ArrayRef<Finding> Findings,
                           std::vector<Entry> Kept);

  /// For each of \p Findings, which are in order, whether it is accepted.
  std::vector<bool> accepts(llvm::ArrayRef<Finding> Findings) const;
  /// The entries that match none of \p Findings.
  std::vector<Entry> unmatched(llvm::ArrayRef<Finding> Findings) const;
  const std::string &folder() const { return Folder; }

private:
  std::string Folder;
  std::vector<Entry> Entries;
};

} // namespace cusym

#endif
