#include "project/Templates.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cusym {

StringRef productOf(StringRef Path) {
  for (const StringRef Suffix : TemplateSuffixes)
    if (Path.consume_back(Suffix))
      return Path;
  return "";
}

std::string instantiate(StringRef Template) {
  const Regex Number("^([ \t]*#[ \t]*)cmakedefine01[ \t]+([A-Za-z0-9_]+).*"),
      Option("^[ \t]*(#[ \t]*(cmake|meson)define.*|@[A-Za-z0-9_]+@[ \t\r]*)$"),
      Value("@[A-Za-z0-9_]+@|\\$\\{[A-Za-z0-9_]+\\}");
  std::string Header;
  for (const StringRef Line : split(Template, '\n')) {
    std::string Text = Option.sub("", Number.sub("\\1define \\2 0", Line));
    while (Value.match(Text))
      Text = Value.sub("__cusym_configured", Text);
    Header += Text + "\n";
  }
  return Header;
}

} // namespace cusym
