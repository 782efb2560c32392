// What the checks that read a Simulation have in common.
#ifndef CUSYM_CHECKS_PATHS_H
#define CUSYM_CHECKS_PATHS_H

#include "checks/Check.h"

namespace cusym {

/// "'cudaMemcpy'" or "kernel 'scale'", for the call that \p Did is.
std::string nameOf(const Step &Did);
/// "pinned memory", "memory from malloc".
llvm::StringRef nameOf(Region Where);
/// "device 1".
std::string deviceName(int64_t Number);

/// A report on \p At that any other on that call supersedes.
Report &reportAt(const Node &At, const Incident &What, std::string Text,
                 Reporter &R);
/// Shows the calls that lead to \p Did.
Report &noteCalls(Report &Made, const Step &Did);
/// Shows \p Did with the words \p Text, and then what leads there.
Report &noteStep(Report &Made, const Step &Did, std::string Text);
/// Shows where the memory of \p What comes from.
Report &noteOrigin(Report &Made, const Incident &What);

/// Has the host wait for the first step of \p What before it takes the second.
Proposal waitBetween(const Incident &What, const Survey &S);

constexpr llvm::StringLiteral UnlessShared =
    "; that is an illegal address, unless the system has HMM or ATS";

} // namespace cusym

#endif
