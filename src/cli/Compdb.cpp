// cusym compdb: writes the database as clang's own tools can use it.
#include "cli/Commands.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "support/Writing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

static json::Object jsonOf(const Entry &E) {
  json::Array Words;
  for (const std::string &Word : E.Words)
    Words.push_back(asUtf8(Word));
  return json::Object{{"directory", asUtf8(E.Directory)},
                      {"file", asUtf8(E.File)},
                      {"arguments", std::move(Words)}};
}

Expected<ExitStatus> compdb(const Options &O) {
  Expected<Project> Sources = Project::openAround(O.Project, O.Paths);
  if (Sources && Sources->isAbove() && O.Paths.empty())
    return failure(
        "the project's root is above this folder; run 'cusym compdb' there");
  Expected<std::vector<Job>> Jobs =
      Sources ? jobsOf(*Sources, O) : Sources.takeError();
  if (!Jobs)
    return Jobs.takeError();
  json::Array Entries;
  for (const Job &J : *Jobs) {
    if (!J.Error.empty())
      return failure(J.File + ": " + J.Error);
    if (J.IsHost && !J.IsFound)
      continue;
    Entries.push_back(jsonOf(entryOf(J)));
  }
  for (const Entry &E : Sources->hostCommands())
    Entries.push_back(jsonOf(E));

  const std::string &Source = Sources->database();
  const std::string Folder =
      !O.Output.empty() ? O.Output
      : Source.empty()
          ? "build/cusym"
          : sys::path::parent_path(realPath(Source)).str() + "/cusym";
  const std::string Path = Folder + "/compile_commands.json";
  if (!Source.empty() && realPath(Path) == realPath(Source))
    return failure(
        "that would overwrite the project's own database; choose another "
        "folder with -o");
  if (const std::error_code EC = sys::fs::create_directories(Folder))
    return failure("cannot create " + Folder + ": " + EC.message());
  if (Error E = writeFile(
          Path, formatv("{0:2}\n", json::Value(std::move(Entries))).str()))
    return E;
  tell("", "wrote " + shownPath(realPath(Path), realPath(".")));
  return Clean;
}

} // namespace cusym
