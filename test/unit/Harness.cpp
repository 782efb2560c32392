#include "Harness.h"
#include "driver/Collect.h"
#include "engine/Configuration.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "toolchain/Toolkit.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Core/Replacement.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/FileUtilities.h"
#include "gtest/gtest.h"
#include <set>

using namespace clang;
using llvm::Error;
using llvm::MemoryBuffer;

/// LLVM's allocators are inline code that poisons memory under ASan. Clang's
/// libraries, built without it, share those allocators and do not unpoison what
/// they take from them, so correct accesses would be reported.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0";
}

namespace cusym::test {

// These exist only in memory.
constexpr llvm::StringLiteral Root = "/snippet/";
constexpr llvm::StringLiteral SystemFolder = "system/";
constexpr llvm::StringLiteral PreludePath = "/snippet/prelude.pch";

StringRef snippetFile(StringRef Path) {
  return Path.consume_front(Root) ? Path : "";
}

namespace {

using Command = std::vector<std::string>;

/// Hands over the AST if the code has no error.
class InspectAction : public ASTFrontendAction {
public:
  explicit InspectAction(Snippet::Inspector Inspect) : Inspect(Inspect) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    CompilerInstance &CI = getCompilerInstance();
    if (CI.getDiagnosticClient().getNumErrors() == 0)
      Inspect(CI.getASTContext(), CI.getPreprocessor());
  }

  Snippet::Inspector Inspect;
};

using Adjuster = llvm::function_ref<void(CompilerInvocation &)>;

/// Runs one action, with settings that clang's driver has no flag for.
class Factory : public tooling::FrontendActionFactory {
public:
  Factory(std::unique_ptr<FrontendAction> Action, Adjuster Adjust)
      : Action(std::move(Action)), Adjust(Adjust) {}

  std::unique_ptr<FrontendAction> create() override {
    return std::move(Action);
  }

  bool runInvocation(std::shared_ptr<CompilerInvocation> Invocation,
                     FileManager *Manager,
                     std::shared_ptr<PCHContainerOperations> Containers,
                     DiagnosticConsumer *Diags) override {
    // With carets on, clang prints a count of errors to stderr.
    Invocation->getDiagnosticOpts().ShowCarets = false;
    Adjust(*Invocation);
    return FrontendActionFactory::runInvocation(std::move(Invocation), Manager,
                                                std::move(Containers), Diags);
  }

private:
  std::unique_ptr<FrontendAction> Action;
  Adjuster Adjust;
};

class ErrorLog : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    DiagnosticConsumer::HandleDiagnostic(Level, Info);
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    if (Info.getLocation().isValid())
      Text += Info.getLocation().printToString(Info.getSourceManager()) + ": ";
    Text += (Message + "\n").str();
  }

  std::string Text;
};

} // namespace

static llvm::Expected<Command> commandFor(ArrayRef<std::string> NvccFlags,
                                          bool IsDevicePass) {
  Toolkit Cuda;
  if (Error E = Toolkit::find().moveInto(Cuda))
    return E;
  Flags Translated;
  if (Error E = translateFlags(NvccFlags, Spelling::Nvcc, Root,
                               *llvm::vfs::getRealFileSystem(), Translated))
    return E;
  if (!Translated.Unknown.empty())
    return failure("unknown flag " + Translated.Unknown.front());
  Command Words = clangCommand(Translated, Cuda, /*AsNvcc=*/true);
  if (IsDevicePass)
    Words.insert(Words.end(), {"--cuda-device-only", "--offload-arch=sm_75",
                               "--cuda-feature=+ptx80"});
  Words.insert(Words.end(),
               {"-fsyntax-only", "-w", "-resource-dir", resourceFolder(), "-I",
                Root.str(), "-isystem", (Root + SystemFolder).str()});
  return Words;
}

/// Runs \p Action on the file \p Name of \p Sources, which lie over the disk.
static Error run(Command Words, StringRef Name, const Files &Sources,
                 StringRef Prelude, Factory &Action) {
  const auto Memory =
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto &[File, Text] : Sources)
    Memory->addFile(Root + File, 0, MemoryBuffer::getMemBufferCopy(Text));
  Memory->addFile(PreludePath, 0, MemoryBuffer::getMemBuffer(Prelude));
  const auto Both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::getRealFileSystem());
  Both->pushOverlay(Memory);
  const auto Manager =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), Both);

  Words.push_back((Root + Name).str());
  tooling::ToolInvocation Invocation(
      std::move(Words), &Action, Manager.get(),
      std::make_shared<PCHContainerOperations>());
  ErrorLog Errors;
  Invocation.setDiagnosticConsumer(&Errors);
  if (!Invocation.run() || Errors.getNumErrors() > 0)
    return failure("the code does not parse:\n" + Errors.Text);
  return Error::success();
}

/// The directives to precompile for \p Sources. Most code gets none, so that a
/// fix that uses std::vector and forgets its header fails to parse.
static std::string includesFor(const Files &Sources) {
  std::string Includes;
  bool IsNeeded = false;
  for (const StringRef Name :
       {"algorithm", "array", "functional", "iostream", "iterator", "map",
        "memory", "numeric", "sstream", "string", "tuple", "vector"}) {
    const std::string Directive = ("#include <" + Name + ">").str();
    Includes += Directive + "\n";
    for (const auto &[File, Text] : Sources)
      IsNeeded |= StringRef(Text).contains(Directive);
  }
  return IsNeeded ? Includes : "";
}

/// The bytes of a precompiled header with CUDA's prelude and \p Includes.
static llvm::Expected<StringRef> prelude(const Command &Words,
                                         const std::string &Includes) {
  static std::map<std::pair<Command, std::string>, std::string> Built;
  std::string &Bytes = Built[{Words, Includes}];
  if (!Bytes.empty())
    return Bytes;

  SmallString<128> Path;
  if (const std::error_code EC =
          llvm::sys::fs::createTemporaryFile("cusym-prelude", "pch", Path))
    return llvm::errorCodeToError(EC);
  const llvm::FileRemover Remover(Path);
  auto Adjust = [&](CompilerInvocation &Invocation) {
    Invocation.getFrontendOpts().OutputFile = Path.str().str();
    Invocation.getLangOpts().PCHInstantiateTemplates = true;
  };
  Factory Build(std::make_unique<GeneratePCHAction>(), Adjust);
  if (Error E = run(Words, "prelude.cu", {{"prelude.cu", Includes}}, "", Build))
    return E;
  const auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return llvm::errorCodeToError(Buffer.getError());
  Bytes = (*Buffer)->getBuffer().str();
  return Bytes;
}

static Error parseWithPrelude(ArrayRef<std::string> NvccFlags,
                              bool IsDevicePass, Files Sources,
                              Snippet::Inspector Inspect) {
  Command Words;
  if (Error E = commandFor(NvccFlags, IsDevicePass).moveInto(Words))
    return E;
  const std::string Includes = includesFor(Sources);
  StringRef Prelude;
  if (Error E = prelude(Words, Includes).moveInto(Prelude))
    return E;
  // Clang reads a precompiled header's source to tell where its decls are from.
  Sources["prelude.cu"] = Includes;
  auto Adjust = [](CompilerInvocation &Invocation) {
    PreprocessorOptions &PP = Invocation.getPreprocessorOpts();
    PP.ImplicitPCHInclude = PreludePath.str();
    PP.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  };
  Factory Parse(std::make_unique<InspectAction>(Inspect), Adjust);
  return run(std::move(Words), MainFile, Sources, Prelude, Parse);
}

static std::string describe(StringRef File, size_t Line, size_t Column,
                            StringRef Check) {
  if (!Check.consume_front("cuda-symbol-"))
    Check.consume_front("cuda-");
  const std::string Name = llvm::join(llvm::split(Check, '-'), "_");
  return (File + ":" + Twine(Line) + ":" + Twine(Column) + " " + Name).str();
}

Snippet::Snippet(StringRef Code, const char *TestFile, int TestLine)
    : TestFile(TestFile), TestLine(TestLine) {
  add(MainFile, Code);
}

void Snippet::add(const std::string &Name, StringRef Code) {
  const llvm::Regex Mark(R"(\$([a-z_]+)\^)");
  std::string &Text = Texts[Name];
  for (SmallVector<StringRef, 2> Match; Mark.match(Code, &Match);) {
    Text.append(Code.begin(), Match[0].begin());
    Code = Code.drop_front(Match[0].end() - Code.begin());
    const size_t LineStart = Text.rfind('\n') + 1;
    Marks.push_back(describe(Name, llvm::count(Text, '\n') + 1,
                             Text.size() - LineStart + 1, Match[1]));
  }
  Text += Code;
}

Snippet &Snippet::checks(StringRef Globs) {
  Checks = Globs.str();
  return *this;
}

Snippet &Snippet::option(StringRef Name, StringRef Value) {
  Options[Name.str()] = Value.str();
  return *this;
}

Snippet &Snippet::flags(ArrayRef<std::string> Words) {
  llvm::append_range(NvccFlags, Words);
  return *this;
}

Snippet &Snippet::devicePass() {
  IsDevicePass = true;
  return *this;
}

Snippet &Snippet::header(StringRef Name, StringRef Code) {
  add(Name.str(), Code);
  return *this;
}

Snippet &Snippet::systemHeader(StringRef Name, StringRef Code) {
  add((SystemFolder + Name).str(), Code);
  return *this;
}

void Snippet::fail(const Twine &Message) const {
  ADD_FAILURE_AT(TestFile, TestLine) << Message.str();
}

bool Snippet::parse(const Files &Sources, Inspector Inspect) const {
  Error E = parseWithPrelude(NvccFlags, IsDevicePass, Sources, Inspect);
  if (!E)
    return true;
  fail(toString(std::move(E)) +
       (Sources == Texts ? "" : "after its fixes:\n" + Sources.at(MainFile)));
  return false;
}

void Snippet::inspect(Inspector Inspect) const { parse(Texts, Inspect); }

/// The options that the command would use where there is no .clang-tidy.
static llvm::Expected<tidy::ClangTidyOptions> optionsFor(StringRef Checks) {
  if (llvm::errorToBool(checkGlobs(Checks)))
    return failure("a glob of '" + Checks + "' matches no check");
  auto Options = Configuration(Checks).forFile(std::string("/") + MainFile);
  if (Options && enabledChecks(Options->Checks.value_or("")).empty())
    return failure("no check is enabled");
  return Options;
}

bool Snippet::check(const Files &Sources, std::vector<Finding> &Found) const {
  tidy::ClangTidyOptions Tidy;
  if (Error E = optionsFor(Checks).moveInto(Tidy)) {
    fail(toString(std::move(E)));
    return false;
  }
  for (const auto &[Name, Value] : Options)
    Tidy.CheckOptions[Name] = tidy::ClangTidyOptions::ClangTidyValue(Value);
  Outcome Result;
  if (!parse(Sources, [&](ASTContext &Ctx, Preprocessor &PP) {
        collectFindings(Ctx, PP, Tidy, {}, {}, {}, Result);
      }))
    return false;
  if (!Result.Error.empty()) {
    fail(Result.Error);
    return false;
  }
  for (UnitFinding &F : Result.Findings)
    if (F.Holds == Proviso::None)
      Found.push_back(std::move(F.Shown));
  std::sort(Found.begin(), Found.end(), [](const Finding &A, const Finding &B) {
    return std::tie(A.At.File, A.At.Line, A.At.Column, A.Check, A.Message) <
           std::tie(B.At.File, B.At.Line, B.At.Column, B.Check, B.Message);
  });
  return true;
}

std::vector<Finding> Snippet::findings() const {
  std::vector<Finding> Found;
  check(Texts, Found);
  return Found;
}

std::map<std::string, std::string> Snippet::unfollowed() const {
  tidy::ClangTidyOptions Tidy = cantFail(optionsFor(Checks));
  Outcome Result;
  parse(Texts, [&](ASTContext &Ctx, Preprocessor &PP) {
    collectFindings(Ctx, PP, Tidy, {}, {}, {}, Result);
  });
  std::map<std::string, std::string> Reasons;
  for (const UnfollowedFunction &F : Result.Unfollowed)
    Reasons[F.Function] = F.Reason;
  return Reasons;
}

void Snippet::expectReports() const {
  std::vector<Finding> Found;
  if (!check(Texts, Found))
    return;
  std::vector<std::string> Missing = Marks;
  std::string Differences;
  for (const Finding &F : Found) {
    const std::string Report =
        describe(snippetFile(F.At.File), F.At.Line, F.At.Column, F.Check);
    if (const auto Mark = llvm::find(Missing, Report); Mark != Missing.end())
      Missing.erase(Mark);
    else
      Differences += "unexpected " + Report + ": " + F.Message + "\n" +
                     F.At.Text.get().str() + "\n";
  }
  for (const std::string &Mark : Missing)
    Differences += "missing " + Mark + "\n";
  if (!Differences.empty())
    fail(Differences);
}

/// Applies the certain fixes of \p Found, and tells whether there were any.
static llvm::Expected<bool> applyFixes(ArrayRef<Finding> Found,
                                       Files &Sources) {
  // Findings may bring the same edit, and it is made once.
  std::set<tooling::Replacement> Edits;
  for (const Finding &F : Found)
    if (F.Fix == FixKind::Certain)
      for (const TextEdit &E : F.Edits)
        Edits.emplace(E.File, E.Offset, E.Length, E.Text);
  std::map<std::string, tooling::Replacements> ByFile;
  for (const tooling::Replacement &Edit : Edits) {
    const std::string Name = snippetFile(Edit.getFilePath()).str();
    if (!Sources.count(Name))
      return failure("a fix changes " + Edit.getFilePath());
    if (Error E = ByFile[Name].add(Edit))
      return E;
  }
  for (const auto &[Name, List] : ByFile)
    if (Error E =
            applyAllReplacements(Sources[Name], List).moveInto(Sources[Name]))
      return E;
  return !Edits.empty();
}

Files Snippet::fixedFiles(bool WithGuesses) const {
  constexpr int MostRounds = 8;
  Files Sources = Texts;
  for (int Round = 0; Round <= MostRounds; ++Round) {
    std::vector<Finding> Found;
    bool Changed = false;
    if (!check(Sources, Found))
      return Sources;
    // A guess may overlap a certain fix, and so waits for a round of its own.
    auto IsOf = [](FixKind Kind) {
      return [Kind](const Finding &F) { return F.Fix == Kind; };
    };
    if (const auto Guess = llvm::find_if(Found, IsOf(FixKind::Guess));
        WithGuesses && Guess != Found.end() &&
        llvm::none_of(Found, IsOf(FixKind::Certain)))
      Guess->Fix = FixKind::Certain;
    if (Error E = applyFixes(Found, Sources).moveInto(Changed))
      fail(toString(std::move(E)));
    if (!Changed)
      return Sources;
  }
  fail("the fixes do not settle:\n" + Sources.at(MainFile));
  return Sources;
}

} // namespace cusym::test
