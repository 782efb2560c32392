// The forms in which results are printed.
#ifndef CUSYM_REPORT_FORMATS_H
#define CUSYM_REPORT_FORMATS_H

#include "report/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace cusym {

void printText(const Results &R, llvm::raw_ostream &OS);
void printJson(const Results &R, llvm::raw_ostream &OS);
void printSarif(const Results &R, llvm::raw_ostream &OS);
void printGitHub(const Results &R, llvm::raw_ostream &OS);
void printGitLab(const Results &R, llvm::raw_ostream &OS);
void printMarkdown(const Results &R, llvm::raw_ostream &OS);
void printHtml(const Results &R, llvm::raw_ostream &OS);

/// A code host knows no cells. This gives each place in one as a line of its
/// notebook's JSON, and drops the edits there.
Results forCodeHost(Results R);

/// "1 file", "2 files".
std::string counted(size_t Count, llvm::StringRef Noun);

/// "--fix will ...", for a finding that has a fix.
std::string promiseOf(const Finding &F);

/// The manual page of each check, in the order of their names.
std::vector<CheckPage> checkPages();

/// \p File relative to \p Root if it lies there, else as it is.
std::string shownPath(llvm::StringRef File, llvm::StringRef Root);

/// \p At with no more of its line than a reader can use, and with columns that
/// count from the start of that.
Position excerptOf(Position At);

/// \p Path with the escapes that a URI needs.
std::string uriOf(llvm::StringRef Path);

/// \p Bytes as UTF-8; text that is not valid UTF-8 is taken for Latin-1.
std::string asUtf8(llvm::StringRef Bytes);

/// \p Text with nothing left that a terminal or a log would act on.
std::string printable(llvm::StringRef Text);

/// For each finding, a key that survives moved lines and changed indentation.
/// Equal lines in one file are told apart by their order.
std::vector<std::string> fingerprints(llvm::ArrayRef<Finding> Findings,
                                      llvm::StringRef Root);

} // namespace cusym

#endif
