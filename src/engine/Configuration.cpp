#include "engine/Configuration.h"
#include "checks/Check.h"
#include "clang-tidy/GlobList.h"
#include "engine/TidyFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace cusym {

namespace {

/// The stock reader goes on without a file that it cannot open.
class StrictFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  explicit StrictFileSystem(std::string &Failure)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), Failure(Failure) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine &Path) override {
    auto Status = ProxyFileSystem::status(Path);
    if (!Status || !Status->isRegularFile())
      return Status;
    const std::error_code EC = openFileForRead(Path).getError();
    if (!EC)
      return Status;
    Failure = ("cannot read " + Path + ": " + EC.message()).str();
    return EC;
  }

private:
  std::string &Failure;
};

} // namespace

class Configuration::Provider : public tidy::FileOptionsProvider {
public:
  explicit Provider(std::string &Failure)
      : FileOptionsProvider(
            {}, {}, {}, llvm::makeIntrusiveRefCnt<StrictFileSystem>(Failure)) {
    // The stock reader prints a complaint and goes on without the file.
    ConfigHandlers = {{".clang-tidy",
                       [&Failure](llvm::MemoryBufferRef Text)
                           -> llvm::ErrorOr<tidy::ClangTidyOptions> {
                         auto Options = readTidyFile(Text);
                         if (Options)
                           return std::move(*Options);
                         Failure = llvm::toString(Options.takeError());
                         return tidy::ClangTidyOptions();
                       }}};
  }
};

Configuration::Configuration(StringRef Checks)
    : Checks(Checks), Files(std::make_unique<Provider>(Failure)) {}

Configuration::~Configuration() = default;

/// What a glob must start with to turn on a check that runs on request.
constexpr llvm::StringLiteral OnRequest = "cuda-memory";

static SmallVector<StringRef, 8> globsOf(StringRef List) {
  SmallVector<StringRef, 8> All;
  llvm::SplitString(List, All, ", \t\r\n");
  return All;
}

/// Whether \p Glob was written to turn on some of cusym's checks.
static bool asksForChecks(StringRef Glob) {
  return Glob.starts_with("cuda-") && !enabledChecks(Glob).empty();
}

/// \p Globs without what was written for other tools. A "-*" counts only where
/// it clears the way for a choice among the symbol checks.
static std::string ownGlobs(ArrayRef<StringRef> Globs) {
  const ArrayRef<StringRef> Choice =
      Globs.drop_back(llvm::find_if(llvm::reverse(Globs),
                                    [](StringRef Glob) {
                                      return asksForChecks(Glob) &&
                                             !Glob.starts_with(OnRequest);
                                    }) -
                      Globs.rbegin());
  std::string Result =
      Choice.empty() ? "cuda-symbol-*" : llvm::join(Choice, ",");
  for (const StringRef Glob : Globs.drop_front(Choice.size()))
    if (Glob.starts_with("-cuda-") || Glob.starts_with(OnRequest) ||
        (!Choice.empty() && Glob != "-*"))
      Result += ("," + Glob).str();
  return Result;
}

llvm::Expected<tidy::ClangTidyOptions> Configuration::forFile(StringRef Path) {
  const tidy::ClangTidyOptions Found = Files->getOptions(Path);
  if (!Failure.empty())
    return llvm::createStringError(Failure);
  const std::string Listed = Found.Checks.value_or("");
  const SmallVector<StringRef, 8> Globs = globsOf(Listed);
  tidy::ClangTidyOptions Options;
  std::string &Names = Enabled[Listed];
  if (Names.empty())
    Names =
        "-*," + llvm::join(enabledChecks(ownGlobs(Globs) + "," + Checks), ",");
  Options.Checks = Names;
  Options.WarningsAsErrors = Found.WarningsAsErrors.value_or("");
  const bool IsForCusym = llvm::any_of(Globs, asksForChecks);
  const std::string Filter =
      IsForCusym ? Found.HeaderFilterRegex.value_or("") : "";
  Options.HeaderFilterRegex = Filter.empty() ? ".*" : Filter;
  if (IsForCusym)
    Options.ExcludeHeaderFilterRegex = Found.ExcludeHeaderFilterRegex;
  if (std::string Why; !Filter.empty() && !llvm::Regex(Filter).isValid(Why))
    return llvm::createStringError("HeaderFilterRegex in .clang-tidy: " + Why);
  for (const auto &Option : Found.CheckOptions) {
    if (!Option.getKey().starts_with("cuda-symbol"))
      continue;
    Options.CheckOptions[Option.getKey()] = Option.getValue();
  }
  return Options;
}

bool checksOrdinaryMemory(const tidy::ClangTidyOptions &Options) {
  const std::string Globs = Options.Checks.value_or("");
  // An editor asks at every keystroke, and compiling globs is slow.
  return StringRef(Globs).contains(OnRequest) &&
         llvm::any_of(enabledChecks(Globs), [](StringRef Name) {
           return Name.starts_with(OnRequest);
         });
}

std::string didYouMean(StringRef Given, ArrayRef<StringRef> Names,
                       StringRef Prefix) {
  Given.consume_front(Prefix);
  auto Distance = [&](StringRef Name) {
    Name.consume_front(Prefix);
    return size_t{Given.edit_distance(Name)};
  };
  const StringRef Best =
      *llvm::min_element(Names, [&](StringRef A, StringRef B) {
        return Distance(A) < Distance(B);
      });
  return 3 * Distance(Best) <= Given.size()
             ? ("; did you mean " + Best + "?").str()
             : "";
}

std::string didYouMeanCheck(StringRef Given) {
  return didYouMean(Given, enabledChecks("*," + OnRequest.str() + "*"),
                    Given.contains("memory-") ? "cuda-" : "cuda-symbol-");
}

llvm::Error checkGlobs(StringRef Globs) {
  for (const StringRef Glob : globsOf(Globs))
    if (const StringRef Name = Glob.ltrim('-'); enabledChecks(Name).empty())
      return llvm::createStringError("'" + Name +
                                     "' matches no check in --list-checks" +
                                     didYouMeanCheck(Name));
  return llvm::Error::success();
}

std::vector<StringRef> enabledChecks(StringRef Globs) {
  const tidy::GlobList Enabled(Globs);
  const bool IsRequested = llvm::any_of(
      globsOf(Globs), [](StringRef G) { return G.starts_with(OnRequest); });
  std::vector<StringRef> Names;
  for (const Check &C : allChecks())
    if (Enabled.contains(C.Name) && (!C.isOnRequest() || IsRequested))
      Names.push_back(C.Name);
  return Names;
}

} // namespace cusym
