// Tells from the preprocessed tokens alone that a file can hold no finding.
#ifndef CUSYM_DRIVER_SCAN_H
#define CUSYM_DRIVER_SCAN_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// Preprocesses the main file until the user's code shows what may be a device
/// variable or a symbol call, or an error that shows without parsing. False if
/// it never does.
bool mayHoldFinding(clang::Preprocessor &PP);

} // namespace cusym

#endif
