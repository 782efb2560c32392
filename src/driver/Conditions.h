// Works out which macros would turn the condition of an #if.
#ifndef CUSYM_DRIVER_CONDITIONS_H
#define CUSYM_DRIVER_CONDITIONS_H

#include "clang/Basic/SourceLocation.h"
#include <map>
#include <optional>
#include <string>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// The value that each macro must have; none for one that must be undefined.
using Pins = std::map<std::string, std::optional<std::string>>;

/// Pins under which the condition of the directive at \p Hash is \p Wanted.
/// For `#if defined(A) && B > 2` to hold, they are A=1 and B=3. Nothing if no
/// build of the project here could have that, as for `#if 0` or `#ifdef
/// _WIN32`. A part that is too intricate adds no pin.
std::optional<Pins> pinsToMake(clang::Preprocessor &PP,
                               clang::SourceLocation Hash, bool Wanted);

} // namespace cusym

#endif
