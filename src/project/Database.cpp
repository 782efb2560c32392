#include "project/Database.h"
#include "support/Files.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

std::vector<std::string> findBuilds(StringRef Root) {
  std::vector<std::string> Folders{Root.str(), (Root + "/build").str()};
  for (const std::string &Folder : subfolders(Root)) {
    const std::string Name = sys::path::filename(Folder).lower();
    if (StringRef(Name).contains("build") || Name == "out")
      Folders.push_back(Folder);
  }
  // Presets and IDEs use folders such as build/release and out/build/debug.
  for (size_t I = 1, Shallow = Folders.size(); I < Shallow; ++I)
    for (const std::string &Folder : subfolders(Folders[I])) {
      const StringRef Name = sys::path::filename(Folder);
      if (Name == "build")
        append_range(Folders, subfolders(Folder));
      else if (Name != "cusym")
        Folders.push_back(Folder);
    }
  StringSet<> Seen;
  erase_if(Folders, [&](const std::string &Folder) {
    const std::string Database = Folder + "/compile_commands.json";
    return sys::fs::exists(Database)
               ? !Seen.insert(realPath(Database)).second
               : !sys::fs::exists(Folder + "/CMakeCache.txt") ||
                     !Seen.insert(Folder).second;
  });
  return Folders;
}

Expected<std::vector<Entry>> readDatabase(StringRef Path) {
  Expected<json::Value> Root = readJson(Path, 1024 * Mebibyte);
  if (!Root)
    return Root.takeError();
  const json::Array *List = Root->getAsArray();
  if (!List)
    return failure(Path +
                   " is not a compilation database: it must hold an array");
  std::vector<Entry> Entries;
  for (const auto &[Index, Value] : enumerate(*List)) {
    json::Path::Root Where;
    const std::string Number = utostr(Index + 1);
    json::ObjectMapper Fields(Value, Where);
    Entry E;
    std::string Command;
    if (!Fields || !Fields.map("directory", E.Directory) ||
        !Fields.map("file", E.File) ||
        !Fields.mapOptional("arguments", E.Words) ||
        !Fields.mapOptional("command", Command) ||
        !(Value.getAsObject()->get("command") ||
          Value.getAsObject()->get("arguments")))
      return failure(Path + ": entry " + Number +
                     " needs a \"directory\", a \"file\", and a \"command\" or "
                     "\"arguments\", all of them strings");
    if (E.Words.empty())
      E.Words = splitCommand(Command);
    // Ninja lists its phony targets with no command.
    if (compilerPosition(E.Words) == E.Words.size())
      continue;
    E.Directory = absolutePath(E.Directory, sys::path::parent_path(Path));
    E.File = absolutePath(E.File, E.Directory);
    Entries.push_back(std::move(E));
  }
  return Entries;
}

/// The list that `set(NAME ...)` gives \p Name in \p Script.
static std::vector<std::string> cmakeList(StringRef Script, StringRef Name) {
  StringRef Value =
      Script.split(("\nset(" + Name + " ").str()).second.split('\n').first;
  Value = Value.split(") #").first.rtrim();
  Value.consume_back(")");
  std::vector<std::string> Words{
      Value.split("[==[").second.split("]==]").first.str()};
  if (!Value.contains("[==["))
    Words = splitCommand(Value);
  std::vector<std::string> Items;
  for (const std::string &Word : Words)
    for (const StringRef Item : split(Word, ';'))
      if (!Item.empty())
        Items.push_back(Item.str());
  return Items;
}

static std::optional<Entry> readFindCudaScript(StringRef Path) {
  const auto Buffer = MemoryBuffer::getFile(Path);
  const StringRef Script = Buffer ? (*Buffer)->getBuffer() : "";
  const std::vector<std::string> Source = cmakeList(Script, "source_file");
  // CMake leaves the script of a file that was renamed.
  if (Source.size() != 1 || !sys::fs::exists(Source[0]))
    return std::nullopt;
  Entry E{Path.split("/CMakeFiles/").first.str(), Source[0],
          cmakeList(Script, "CUDA_NVCC_EXECUTABLE")};
  // A script for one configuration is called NAME.cu.o.Release.cmake.
  const std::string Configuration =
      sys::path::extension(sys::path::stem(Path)).drop_front().upper();
  for (const std::string &Name :
       {std::string("nvcc_flags"), std::string("format_flag"),
        std::string("CUDA_NVCC_FLAGS"), "CUDA_NVCC_FLAGS_" + Configuration})
    append_range(E.Words, cmakeList(Script, Name));
  for (const std::string &Name :
       {std::string("CMAKE_HOST_FLAGS"), "CMAKE_HOST_FLAGS_" + Configuration})
    for (const std::string &Flag : cmakeList(Script, Name))
      E.Words.insert(E.Words.end(), {"-Xcompiler", Flag});
  for (const std::string &Folder : cmakeList(Script, "CUDA_NVCC_INCLUDE_DIRS"))
    E.Words.push_back("-I" + Folder);
  for (const std::string &Macro :
       cmakeList(Script, "CUDA_NVCC_COMPILE_DEFINITIONS"))
    E.Words.push_back("-D" + Macro);
  E.Words.insert(E.Words.end(), {"-DNVCC", "-x", "cu", E.File});
  return E;
}

std::vector<Entry> readFindCudaScripts(StringRef BuildDirectory) {
  std::vector<Entry> Entries;
  walk(
      BuildDirectory,
      [](StringRef Path) {
        return !sys::path::filename(Path).starts_with(".");
      },
      [&](const sys::fs::directory_entry &File) {
        const StringRef Path = File.path();
        if (Path.ends_with(".cmake") &&
            sys::path::filename(Path).contains("_generated_"))
          if (std::optional<Entry> E = readFindCudaScript(Path))
            Entries.push_back(std::move(*E));
      });
  return Entries;
}

} // namespace cusym
