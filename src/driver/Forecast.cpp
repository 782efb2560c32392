#include "driver/Forecast.h"
#include "driver/Branches.h"
#include "driver/ClangRun.h"
#include "driver/IncludeWatcher.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cusym {
namespace {

class Forecaster : public IncludeWatcher {
public:
  Forecaster(Preprocessor &PP, std::vector<LibraryInclude> &Found)
      : IncludeWatcher(PP), Found(Found) {}

  void run() {
    PP.EnterMainSourceFile();
    Token Tok;
    for (PP.Lex(Tok); Tok.isNot(tok::eof) && !IsOver; PP.Lex(Tok))
      see(Tok);
  }

private:
  bool take(const Inclusion &I) override {
    // An unread header has not set its guard, and so never seems idle.
    if (!I.IsLibrary || I.IsIdle || !Seen.insert(I.Of.Path).second)
      return I.IsLibrary;
    if (!isAtPlainPlace()) {
      interrupt();
      return true;
    }
    LibraryInclude &New = Found.emplace_back(I.Of);
    for (const auto &[Name, Directive] : OwnMacros)
      New.Macros.push_back({Name.str(), Directive});
    return true;
  }

  std::vector<LibraryInclude> &Found;
  llvm::StringSet<> Seen;
};

/// Reads the directives of headers by lines, which is many times faster than
/// the preprocessor.
class Profiler {
public:
  explicit Profiler(Preprocessor &PP) : PP(PP) {}

  HeaderProfile profile(FileEntryRef Root) {
    HeaderProfile Result;
    llvm::DenseSet<StringRef> Options;
    llvm::SetVector<FileEntryRef> Reached;
    Reached.insert(Root);
    for (const bool IsCertain : {true, false})
      for (size_t I = 0; I < Reached.size(); ++I) {
        const FileEntryRef File = Reached[I];
        const Directives &Own = directivesOf(File);
        for (const auto &[Next, IsConditional] : Own.Includes)
          if (!IsCertain || !IsConditional)
            Reached.insert(Next);
        if (I < Result.Files.size())
          continue;
        Options.insert(Own.Tested.begin(), Own.Tested.end());
        Result.Files.push_back(
            {llvm::xxh3_64bits(PP.getFileManager().getCanonicalName(File)),
             static_cast<uint32_t>(File.getSize()), IsCertain});
      }
    llvm::sort(Result.Files, [](auto &A, auto &B) { return A.Path < B.Path; });
    Result.Options = NameSet(Options);
    return Result;
  }

private:
  struct Directives {
    std::unique_ptr<llvm::MemoryBuffer> Text;
    /// Each with whether it stands in an #if other than the guard.
    std::vector<std::pair<FileEntryRef, bool>> Includes;
    std::vector<StringRef> Tested;
  };

  /// The header that \p Text names in \p From, unless its guard is set.
  OptionalFileEntryRef resolve(StringRef Text, FileEntryRef From) {
    HeaderSearch &Search = PP.getHeaderSearchInfo();
    // The search takes for granted that the includer has an entry.
    Search.getFileInfo(From);
    const OptionalFileEntryRef File = Search.LookupFile(
        Text.substr(1, Text.find_first_of("\">", 1) - 1), {},
        Text.starts_with("<"), nullptr, nullptr, {{From, From.getDir()}},
        nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    return File && Search.isFileMultipleIncludeGuarded(*File) ? std::nullopt
                                                              : File;
  }

  const Directives &directivesOf(FileEntryRef File) {
    const auto [Entry, IsNew] = Known.try_emplace(File.getUID());
    Directives &Own = Entry->second;
    if (!IsNew)
      return Own;
    auto Buffer = PP.getFileManager().getBufferForFile(File);
    if (!Buffer)
      return Own;
    Own.Text = std::move(*Buffer);
    std::optional<int> Depth;
    for (const StringRef Whole : llvm::split(Own.Text->getBuffer(), '\n')) {
      StringRef Line = Whole.ltrim(" \t");
      if (!Line.consume_front("#"))
        continue;
      Line = Line.ltrim(" \t");
      if (!Depth)
        Depth = Line.starts_with("ifndef") ? -1 : 0;
      *Depth += Line.starts_with("if") - Line.starts_with("endif");
      if (Line.consume_front("include")) {
        if (const OptionalFileEntryRef Next = resolve(Line.ltrim(" \t"), File))
          Own.Includes.emplace_back(*Next, *Depth > 0);
      } else if (Line.starts_with("if") || Line.starts_with("elif")) {
        auto IsLetter = [](char C) { return isAsciiIdentifierContinue(C); };
        while (!(Line = Line.drop_while(IsLetter).drop_until(IsLetter)).empty())
          Own.Tested.push_back(Line.take_while(IsLetter));
      }
    }
    return Own;
  }

  Preprocessor &PP;
  std::map<unsigned, Directives> Known;
};

} // namespace

static void preprocess(const Job &J, const Prelude &First, FileSystemPtr Disk,
                       llvm::function_ref<void(Preprocessor &)> Work) {
  ErrorLog Ignored;
  ClangRun::of(J, std::move(Disk), &First)
      .run(std::make_unique<PreprocessAction>([&](CompilerInstance &CI) {
             CI.getDiagnostics().setFatalsAsError(true);
             keepPreludeMacros(CI);
             pinMacros(CI.getPreprocessor(), J.Pins);
             Work(CI.getPreprocessor());
           }),
           Ignored);
}

std::vector<LibraryInclude> forecastIncludes(const Job &J, const Prelude &First,
                                             const Overlay &Changed) {
  std::vector<LibraryInclude> Found;
  preprocess(
      J, First,
      llvm::makeIntrusiveRefCnt<RecordingFileSystem>(J.Directory, Changed),
      [&](Preprocessor &PP) { watch<Forecaster>(PP, Found).run(); });
  return Found;
}

const HeaderProfile::File *HeaderProfile::find(uint64_t Path) const {
  const auto It = llvm::partition_point(
      Files, [&](const File &Each) { return Each.Path < Path; });
  return It != Files.end() && It->Path == Path ? &*It : nullptr;
}

std::vector<HeaderProfile> profileHeaders(ArrayRef<std::string> Paths,
                                          const Job &J, const Prelude &First) {
  std::vector<HeaderProfile> Profiles(Paths.size());
  preprocess(J, First, llvm::vfs::getRealFileSystem(), [&](Preprocessor &PP) {
    Profiler Reader(PP);
    for (auto [Path, Profile] : llvm::zip(Paths, Profiles))
      if (const auto File = PP.getFileManager().getOptionalFileRef(Path))
        Profile = Reader.profile(*File);
  });
  return Profiles;
}

} // namespace cusym
