// The part of BuildFiles that tells which source a module is compiled from.
#include "project/BuildFiles.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <set>

using namespace llvm;

namespace cusym {

std::string BuildFiles::sourceOfModule(StringRef Module, StringRef User) const {
  if (sys::path::is_absolute(Module) && !isInside(Module, Files.top()))
    return "";
  const std::string Name = sys::path::filename(withSlashes(Module)).str();
  const Regex MakesModule("ptx|cubin|fatbin", Regex::IgnoreCase);
  // The nearest build file that makes any module decides.
  for (StringRef Folder = sys::path::parent_path(User);
       !Folder.empty() && isInside(Folder, Files.top());
       Folder = sys::path::parent_path(Folder))
    for (const StringRef BuildFile : ByFolder.lookup(Folder)) {
      const std::string Text = textOf(BuildFile);
      if (!MakesModule.match(Text))
        continue;
      if (StringRef(Text).contains("-dlink") ||
          StringRef(Text).contains("--device-link"))
        return "";
      // A line with the module and one source pairs them. Else their stems do.
      std::set<std::string> Stems;
      for (const StringRef Line : split(Text, '\n')) {
        SmallVector<StringRef> Words;
        SplitString(Line.split('#').first, Words, " \t\r:\"'()/\\");
        for (const StringRef Word : Words)
          if (isCudaSource(Word) && is_contained(Words, Name))
            Stems.insert(sys::path::stem(Word).str());
      }
      if (Stems.empty())
        Stems.insert(sys::path::stem(Name).str());
      std::vector<StringRef> Sources;
      copy_if(Files.files(), std::back_inserter(Sources), [&](StringRef File) {
        return isCudaSource(File) && isInside(File, Folder) &&
               Stems.count(sys::path::stem(File).str());
      });
      return Stems.size() == 1 && Sources.size() == 1 ? Sources[0].str() : "";
    }
  return "";
}

} // namespace cusym
