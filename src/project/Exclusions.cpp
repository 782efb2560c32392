#include "project/Exclusions.h"
#include "support/Files.h"
#include "support/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

constexpr StringLiteral Excluded = "excluded", IgnoredByGit = "ignored by git";

bool isEnvironment(StringRef Folder) {
  return sys::fs::exists(Folder + "/pyvenv.cfg") ||
         sys::fs::exists(Folder + "/conda-meta");
}

/// The places where CMake, Meson and package managers put downloads.
static bool isFetched(StringRef Folder) {
  const StringRef Name = sys::path::filename(Folder),
                  Parent = sys::path::parent_path(Folder);
  const StringRef Stem = Name.rsplit('-').first;
  if (Parent.ends_with("/_deps"))
    return Name.ends_with("-src") || Name.ends_with("-build");
  if (Parent.ends_with("/subprojects"))
    return sys::fs::exists(Folder + ".wrap") ||
           sys::fs::exists(Parent + "/" + Stem + ".wrap");
  if (Name == "_deps")
    return sys::fs::exists(Parent + "/CMakeCache.txt");
  if (Name.ends_with("-prefix"))
    return sys::fs::exists(Folder + "/src/" + Stem);
  return is_contained({"vcpkg_installed", "node_modules", "site-packages",
                       ".conan", ".conan2", ".cpm", ".pixi"},
                      Name);
}

/// Whether \p Folder is a checkout in one of \p Trees that is no submodule.
static bool isForeignCheckout(StringRef Folder, const StringSet<> &Trees) {
  if (!sys::fs::exists(Folder + "/.git"))
    return false;
  const std::optional<std::string> Outer =
      workTreeOf(sys::path::parent_path(Folder));
  return Outer && Trees.contains(*Outer) &&
         !StringRef(textOf(*Outer + "/.gitmodules"))
              .contains(relativePath(Folder, *Outer));
}

void Exclusions::followBuild(StringRef Folder, bool KeepsGenerated) {
  Build = KeepsGenerated ? Folder : "";
  const std::string Cache = textOf(Folder.str() + "/CMakeCache.txt");
  for (const StringRef Line : split(Cache, '\n'))
    if (const auto [Key, Value] = Line.rtrim().split('=');
        (Key.starts_with("FETCHCONTENT_BASE_DIR:") ||
         Key.starts_with("CPM_SOURCE_CACHE:")) &&
        sys::path::is_absolute(Value))
      Downloads.insert(realPath(Value));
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
  else if (Rest.starts_with("/") && Rest.count('/') > 1 &&
           sys::fs::exists(Rest.take_front(Rest.find('/', 1))) &&
           !sys::fs::exists(Folder + Rest.take_front(Rest.find('/', 1))))
    R.Folder = "/";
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
  Known.clear();
  return Error::success();
}

Error Exclusions::followGit(StringRef Top) {
  if (!Trees.insert(Top).second)
    return Error::success();
  Expected<std::vector<std::string>> Paths = ignoredPaths(Top);
  if (!Paths)
    return Paths.takeError();
  for (const std::string &Path : *Paths) {
    Ignored.insert(Path);
    if (sys::fs::is_symlink_file(Path) && !isInside(realPath(Path), Top))
      Ignored.insert(realPath(Path));
  }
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
    return Entry->second = Excluded;
  if (isFetched(Path) || Downloads.contains(Path))
    return Entry->second = "fetched by the build";
  if (isForeignCheckout(Path, Trees))
    return Entry->second = "part of another repository";
  if (isEnvironment(Path))
    return Entry->second = "in a virtual environment";
  if (Ignored.contains(Path) &&
      (Build.empty() || !(isInside(Path, Build) || isInside(Build, Path))))
    return Entry->second = IgnoredByGit;
  return "";
}

bool Exclusions::isOutside(StringRef Path) const {
  auto Holds = [&](StringRef Folder) { return isInside(Path, Folder); };
  return none_of(Trees.keys(), Holds) && none_of(Named, Holds);
}

bool Exclusions::mayBeGenerated(StringRef Path) const {
  bool IsUntracked = !Build.empty() && isInside(Path, Build);
  for (StringRef Each = Path; !Each.empty();
       Each = sys::path::parent_path(Each)) {
    if (!is_contained<StringRef>({"", Excluded, IgnoredByGit}, ownReason(Each)))
      return false;
    IsUntracked |= Ignored.contains(Each);
  }
  return IsUntracked;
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

StringRef Exclusions::reasonFor(StringRef Real, StringRef Spelt) const {
  if (const StringRef Why = reasonFor(Real); !Why.empty() || Real == Spelt)
    return Why;
  // The project's own file stays its own behind a link in a build folder.
  const StringRef Why = reasonFor(Spelt);
  return Why == Excluded || isOutside(Real) ? Why : "";
}

} // namespace cusym
