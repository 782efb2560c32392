// cuda-symbol-device-address-misuse: the result of cudaGetSymbolAddress is
// taken for host or allocated memory.
#include "checks/Checks.h"

namespace cusym {

void describeDeviceAddressMisuse(const Misuse &M, const Analysis &A,
                                 Report &R) {
  const std::string Address = "device address of " + described(*M.Var, A);
  if (M.Is == Mistake::DeviceAddressAccessed)
    R.Text = Address + " is dereferenced on the host; the program crashes";
  else if (M.Is == Mistake::DeviceAddressFreed)
    R.Text = Address + " is freed; it was never allocated, so the call fails";
  else
    R.Text = Address +
             " is used as the host side of a copy; the copy fails, or "
             "goes the wrong way";
  R.Notes.push_back(
      {M.In->C.At->S->getBeginLoc(), "the address is looked up here"});
}

} // namespace cusym
