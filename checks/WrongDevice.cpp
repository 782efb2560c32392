// cuda-symbol-wrong-device: a value or an address is for one device, and a
// kernel runs on another, or after a reset.
#include "checks/Paths.h"

namespace cusym {

void checkWrongDevice(const Simulation &S, Reporter &R) {
  for (const Incident &What : S.incidents()) {
    if (What.Kind < Incident::OtherDevice ||
        What.Kind > Incident::ForeignAddress)
      continue;
    const std::string Name = described(*What.Var, S.facts());
    std::string Text;
    if (What.Kind == Incident::AfterReset)
      Text = "upload to " + Name +
             " is undone by a reset of the device before " + nameOf(What.Now) +
             " reads it";
    else if (What.Kind == Incident::OtherDevice)
      Text = "upload to " + Name + " is for " + deviceName(What.First) +
             ", but " + nameOf(What.Now) + " reads it on " +
             deviceName(What.Second) + ", where it is not set";
    else
      Text = "address of " + Name + " is looked up for " +
             deviceName(What.First) + ", but " + nameOf(What.Now) +
             " uses it on " + deviceName(What.Second) +
             ", which has a variable of its own";
    Report &Made =
        noteCalls(reportAt(*What.Before.At, What, Text, R), What.Before);
    if (What.Cause)
      Made.note(*What.Cause, What.Kind == Incident::AfterReset
                                 ? "the device is reset here"
                                 : "the other device is chosen here");
    noteStep(Made, What.Now,
             What.Now.Inside ? "the kernel is launched here"
                             : "the address is used here");
    if (What.Now.Inside)
      Made.note(*What.Now.Inside, "it uses the variable here");
  }
}

} // namespace cusym
