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

bool isOn(StringRef Value) {
  return is_contained({"on", "true", "yes", "1"}, Value.lower());
}

std::string instantiate(StringRef Template,
                        const StringMap<std::string> &Values) {
  const Regex Option(
      "^[ \t]*#[ \t]*(cmakedefine01|cmakedefine|mesondefine|undef)[ "
      "\t]+([A-Za-z0-9_]+)(.*)"),
      Place("@([A-Za-z0-9_]+)@|\\$\\{([A-Za-z0-9_]+)\\}"),
      Plain("^[A-Za-z0-9_. +-]+$");
  std::string Header;
  for (const StringRef Line : split(Template, '\n')) {
    std::string Text = Line.str();
    SmallVector<StringRef, 4> Parts;
    if (Option.match(Line, &Parts)) {
      const bool On = isOn(Values.lookup(Parts[2]));
      Text = Parts[1].ends_with("01")
                 ? ("#define " + Parts[2] + (On ? " 1" : " 0")).str()
             : On ? ("#define " + Parts[2] + Parts[3]).str()
                  : "";
    }
    if (Place.match(Text, &Parts) && Parts[0] == Line.trim())
      Text.clear();
    while (Place.match(Text, &Parts)) {
      const std::string Value = Values.lookup(Parts[Parts[1].empty() ? 2 : 1]);
      Text = Place.sub(Plain.match(Value) ? Value : "__cusym_configured", Text);
    }
    Header += Text + "\n";
  }
  return Header;
}

} // namespace cusym
