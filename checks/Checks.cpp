// The one list of checks.
#include "checks/Checks.h"
#include "clang-tidy/ClangTidyModule.h"

using namespace clang;

namespace cusym {

static constexpr CheckInfo Checks[] = {
    {"cuda-symbol-host-read", Mistake::HostRead, Mistake::HostRead,
     describeHostRead},
    {"cuda-symbol-host-write", Mistake::HostWrite, Mistake::HostWrite,
     describeHostWrite},
    {"cuda-symbol-host-address", Mistake::HostAddress, Mistake::HostAddress,
     describeHostAddress},
    {"cuda-symbol-host-const-read", Mistake::HostConstRead,
     Mistake::HostConstRead, describeHostConstRead},
    {"cuda-symbol-invalid-argument", Mistake::SymbolIsString,
     Mistake::SymbolIsHostObject, describeInvalidArgument},
    {"cuda-symbol-copy-overflow", Mistake::SymbolOverflow,
     Mistake::BufferOverflow, describeCopyOverflow},
    {"cuda-symbol-suspicious-copy", Mistake::PointerSizedAsBuffer,
     Mistake::TypeMismatch, describeSuspiciousCopy},
    {"cuda-symbol-copy-direction", Mistake::ImpossibleKind,
     Mistake::KindAsOffset, describeCopyDirection},
    {"cuda-symbol-const-upload", Mistake::ConstUpload, Mistake::ConstUpload,
     describeConstUpload},
    {"cuda-symbol-device-address-misuse", Mistake::DeviceAddressAccessed,
     Mistake::DeviceAddressAsHost, describeDeviceAddressMisuse},
    {"cuda-symbol-separate-copies", Mistake::ExternWithoutLinking,
     Mistake::HeaderDownload, describeSeparateCopies},
};

ArrayRef<CheckInfo> allChecks() { return Checks; }

void registerChecks(tidy::ClangTidyCheckFactories &Factories,
                    const std::shared_ptr<Units> &Shared) {
  for (const CheckInfo &Info : Checks)
    Factories.registerCheckFactory(
        Info.Name, [&Info, Shared](StringRef, tidy::ClangTidyContext *Context) {
          return std::make_unique<SymbolCheck>(Info, Context,
                                               Shared->of(*Context));
        });
}

} // namespace cusym
