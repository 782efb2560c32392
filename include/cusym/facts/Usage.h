// What each side does with a device variable, anywhere in the file.
#ifndef CUSYM_FACTS_USAGE_H
#define CUSYM_FACTS_USAGE_H

#include "cusym/facts/Facts.h"

namespace cusym {

struct Usage {
  Usage(const clang::VarDecl &Var, const Facts &F);

  /// What host code does with the shadow. An update counts as a read only if
  /// its result is used.
  bool HostWrites = false, HostUpdates = false, HostReads = false;
  /// Whether the runtime copies into the shadow, as it does with a default
  /// kind.
  bool HostCopiesIn = false;
  /// Whether code that both sides run writes the variable.
  bool BothWrite = false;
  /// These two hold as well if another file's kernels may do so.
  bool DeviceUses = false, DeviceWrites = false;
  bool IsUploaded = false, IsDownloaded = false;
  /// Whether the device may get the variable's address.
  bool HasAddress = false;

  /// Whether host code can read back what it put in the shadow.
  bool hasRoundTrip() const { return HostWrites && HostReads; }
  bool isHostOnly() const {
    return !DeviceUses && !HasAddress && !IsUploaded && !IsDownloaded;
  }
  /// Whether only the host can change the value on the device.
  bool isSetByHostAlone() const { return !DeviceWrites && !HasAddress; }
};

} // namespace cusym

#endif
