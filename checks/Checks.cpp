// The one list of checks.
#include "checks/Check.h"

namespace cusym {

using CheckFunction = void(const Facts &, Reporter &);
CheckFunction checkConstUpload, checkCopyDirection, checkCopyOverflow,
    checkDeviceAddressMisuse, checkHostAddress, checkHostConstRead,
    checkHostRead, checkHostWrite, checkInvalidArgument, checkSeparateCopies,
    checkSuspiciousCopy;

static constexpr Check Checks[] = {
    {"cuda-symbol-host-read", checkHostRead},
    {"cuda-symbol-host-write", checkHostWrite},
    {"cuda-symbol-host-address", checkHostAddress},
    {"cuda-symbol-host-const-read", checkHostConstRead},
    {"cuda-symbol-invalid-argument", checkInvalidArgument},
    {"cuda-symbol-copy-overflow", checkCopyOverflow},
    {"cuda-symbol-suspicious-copy", checkSuspiciousCopy},
    {"cuda-symbol-copy-direction", checkCopyDirection},
    {"cuda-symbol-const-upload", checkConstUpload},
    {"cuda-symbol-device-address-misuse", checkDeviceAddressMisuse},
    {"cuda-symbol-separate-copies", checkSeparateCopies},
};

llvm::ArrayRef<Check> allChecks() { return Checks; }

} // namespace cusym
