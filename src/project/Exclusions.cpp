#include "project/Exclusions.h"
#include "support/Files.h"
#include "support/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

bool isEnvironment(StringRef Folder) {
  return sys::fs::exists(Folder + "/pyvenv.cfg") ||
         sys::fs::exists(Folder + "/conda-meta");
}

/// The places where FetchContent, ExternalProject and vcpkg put downloads.
static bool isFetched(StringRef Folder) {
  const StringRef Name = sys::path::filename(Folder);
  return Name == "_deps" || Name == "vcpkg_installed" ||
         (Name.ends_with("-prefix") &&
          sys::fs::exists(Folder + "/src/" + Name.rsplit('-').first +
                          "-stamp"));
}

Error Exclusions::exclude(StringRef Glob, StringRef Folder) {
  StringRef Rest = StringRef(Globs.emplace_back(Glob)).rtrim('/');
  if (Rest.starts_with("!"))
    return failure("cannot exclude '" + Glob +
                   "': '!' is not supported; name the path to check it");
  Rule R{Folder.str(), {}};
  if (!Rest.contains('/'))
    R.Parts.emplace_back();
  if (isInside(Rest, Folder))
    Rest.consume_front(Folder);
  for (; Rest.consume_front("../");)
    R.Folder = sys::path::parent_path(R.Folder).str();
  for (const StringRef Part : split(Rest, '/')) {
    if (Part.empty() || Part == ".")
      continue;
    Expected<GlobPattern> Pattern = GlobPattern::create(Part, 1024);
    if (!Pattern)
      return failure("cannot exclude '" + Glob +
                     "': " + toString(Pattern.takeError()));
    R.Parts.push_back(Part == "**" ? std::nullopt : std::optional(*Pattern));
  }
  if (!Rest.empty())
    Rules.push_back(std::move(R));
  return Error::success();
}

Error Exclusions::followGit(StringRef Top) {
  if (!Trees.insert(Top).second)
    return Error::success();
  Expected<std::vector<std::string>> Paths = ignoredPaths(Top);
  if (!Paths)
    return Paths.takeError();
  Ignored.insert(Paths->begin(), Paths->end());
  Known.clear();
  return Error::success();
}

void Exclusions::name(StringRef Path) { Named.push_back(Path.str()); }

static bool matches(ArrayRef<std::optional<GlobPattern>> Parts,
                    StringRef Path) {
  if (Parts.empty())
    return Path.empty();
  const auto [First, Rest] = Path.split('/');
  if (const std::optional<GlobPattern> &Part = Parts[0])
    return !Path.empty() && Part->match(First) &&
           matches(Parts.drop_front(), Rest);
  return matches(Parts.drop_front(), Path) ||
         (!Path.empty() && matches(Parts, Rest));
}

/// Why \p Path is left out, regardless of the folders above it.
StringRef Exclusions::ownReason(StringRef Path) const {
  const auto [Entry, IsNew] = Known.try_emplace(Path);
  if (!IsNew)
    return Entry->second;
  if (any_of(Rules, [&](const Rule &R) {
        return Path != R.Folder && isInside(Path, R.Folder) &&
               matches(R.Parts, relativePath(Path, R.Folder));
      }))
    return Entry->second = "excluded";
  if (isFetched(Path))
    return Entry->second = "fetched by the build";
  if (isEnvironment(Path))
    return Entry->second = "in a virtual environment";
  if (Ignored.contains(Path) &&
      (Build.empty() || !(isInside(Path, Build) || isInside(Build, Path))))
    return Entry->second = "ignored by git";
  return "";
}

StringRef Exclusions::reasonFor(StringRef Path) const {
  for (StringRef Each = Path; !Each.empty();
       Each = sys::path::parent_path(Each)) {
    const StringRef Why = ownReason(Each);
    // "lib/**" matches all that is in a named "lib" as well.
    auto Lifts = [&](StringRef Given) {
      return isInside(Path, Given) &&
             (isInside(Given, Each) || ownReason(Given) == Why);
    };
    if (!Why.empty() && none_of(Named, Lifts))
      return Why;
  }
  return "";
}

} // namespace cusym
