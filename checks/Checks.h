// The wording of each check, one file a check.
#ifndef CUSYM_CHECKS_CHECKS_H
#define CUSYM_CHECKS_CHECKS_H

#include "checks/SymbolCheck.h"

namespace cusym {

void describeHostRead(const Misuse &M, const Analysis &A, Report &R);
void describeHostWrite(const Misuse &M, const Analysis &A, Report &R);
void describeHostAddress(const Misuse &M, const Analysis &A, Report &R);
void describeHostConstRead(const Misuse &M, const Analysis &A, Report &R);
void describeInvalidArgument(const Misuse &M, const Analysis &A, Report &R);
void describeCopyOverflow(const Misuse &M, const Analysis &A, Report &R);
void describeSuspiciousCopy(const Misuse &M, const Analysis &A, Report &R);
void describeCopyDirection(const Misuse &M, const Analysis &A, Report &R);
void describeConstUpload(const Misuse &M, const Analysis &A, Report &R);
void describeDeviceAddressMisuse(const Misuse &M, const Analysis &A, Report &R);
void describeSeparateCopies(const Misuse &M, const Analysis &A, Report &R);

} // namespace cusym

#endif
