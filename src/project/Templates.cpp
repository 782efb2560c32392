#include "project/Templates.h"
#include "project/CMakeSyntax.h"
#include "project/Doubts.h"
#include "support/Files.h"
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

ConfiguredHeader configure(StringRef Template, StringRef Output,
                           const StringMap<std::string> &Values) {
  const Regex Option(
      "^[ \t]*#[ \t]*(cmakedefine01|cmakedefine|mesondefine|undef)[ "
      "\t]+([A-Za-z0-9_]+)(.*)"),
      Place("@([A-Za-z0-9_]+)@|\\$\\{([A-Za-z0-9_]+)\\}"),
      Plain("^[A-Za-z0-9_. +-]+$");
  const Regex Definition("^[ \t]*#[ \t]*define[ \t]+([A-Za-z0-9_]+)");
  ConfiguredHeader Header{Template.str(), Output.str()};
  const std::string Content = textOf(Template);
  bool IsAssumed = false;
  auto ValueOf = [&](StringRef Name) {
    const std::string Value = Values.lookup(Name);
    IsAssumed |= !Values.contains(Name) || !isDecided(Value);
    SmallVector<StringRef> Words;
    SplitString(Value, Words);
    erase_if(Words, [](StringRef Word) { return Word.contains(Perhaps); });
    return unmarked(join(Words, " "));
  };
  for (const StringRef Line : split(Content, '\n')) {
    std::string Text = Line.str();
    SmallVector<StringRef, 4> Parts;
    IsAssumed = false;
    if (Option.match(Line, &Parts)) {
      const std::string Value = ValueOf(Parts[2]);
      const bool On = isDecided(Value) && isOn(Value);
      if (IsAssumed)
        Header.Undecided.insert(Parts[2].str());
      Text = Parts[1].ends_with("01")
                 ? ("#define " + Parts[2] + (On ? " 1" : " 0")).str()
             : On ? ("#define " + Parts[2] + Parts[3]).str()
                  : "";
    }
    if (Place.match(Text, &Parts) && Parts[0] == Line.trim())
      Text.clear();
    while (Place.match(Text, &Parts)) {
      const std::string Value = ValueOf(Parts[Parts[1].empty() ? 2 : 1]);
      Text = Place.sub(Plain.match(Value) ? Value : "__cusym_configured", Text);
    }
    if (IsAssumed && Definition.match(Text, &Parts))
      Header.Undecided.insert(Parts[1].str());
    Header.Text += Text + "\n";
  }
  return Header;
}

} // namespace cusym
