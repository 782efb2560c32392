// Text that many values hold, such as a source line with a thousand findings.
// Its copies share their bytes, in an archive too.
#ifndef CUSYM_SUPPORT_SHAREDTEXT_H
#define CUSYM_SUPPORT_SHAREDTEXT_H

#include "llvm/ADT/StringRef.h"
#include <memory>
#include <string>

namespace cusym {

class SharedText {
public:
  SharedText() = default;
  explicit SharedText(llvm::StringRef Text)
      : Bytes(std::make_shared<const std::string>(Text)) {}

  llvm::StringRef get() const { return Bytes ? llvm::StringRef(*Bytes) : ""; }

private:
  std::shared_ptr<const std::string> Bytes;
};

} // namespace cusym

#endif
