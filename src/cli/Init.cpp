// cusym init: sets a project up for cusym-clangd and clang-tidy.
#include "cli/Commands.h"
#include "project/ListedDatabase.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "support/Writing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace cusym {

constexpr StringLiteral OurChecks = "cuda-symbol-*";
// Later releases find their part of a user's .clangd by these lines.
constexpr StringLiteral BlockStart = "# cusym: begin (written by 'cusym init')";
constexpr StringLiteral BlockEnd = "# cusym: end";

/// A JSON string is also one in YAML and in Lua.
static std::string quote(StringRef Text) {
  return formatv("{0}", json::Value(asUtf8(Text)));
}

/// \p Lines after \p Text, with the line ends that \p Text has.
static std::string appended(StringRef Text, StringRef Lines) {
  const StringRef End = Text.contains("\r\n") ? "\r\n" : "\n";
  const bool EndsLine = withoutMark(Text).empty() || Text.ends_with("\n");
  return (Text + (EndsLine ? "" : End) + join(split(Lines, '\n'), End)).str();
}

static Error checkYaml(StringRef Text, StringRef Name) {
  SourceMgr Sources;
  std::string Complaint;
  Sources.setDiagHandler(
      [](const SMDiagnostic &D, void *Into) {
        *static_cast<std::string *>(Into) =
            (Twine(D.getLineNo()) + ": " + D.getMessage()).str();
      },
      &Complaint);
  if (yaml::Stream(Text, Sources).validate())
    return Error::success();
  return failure(Name + ":" + Complaint + "; nothing was changed");
}

/// clangd merges the documents of its file, so ours is one of its own.
static Expected<std::string> extendClangd(StringRef Old, StringRef Live,
                                          ArrayRef<std::string> Flags) {
  std::string Block =
      BlockStart.str() +
      "\n---\nCompileFlags:\n  CompilationDatabase: " + quote(Live) + "\n";
  if (!Flags.empty())
    Block += "  Add: [" + join(map_range(Flags, quote), ", ") + "]\n";
  Block += "Diagnostics:\n  ClangTidy:\n    FastCheckFilter: Loose\n" +
           BlockEnd.str();
  if (Error E = checkYaml(Old, ".clangd"))
    return E;
  const auto [Before, Rest] = Old.split(BlockStart);
  if (Before.size() == Old.size())
    return appended(Old, Block + "\n");
  if (!Rest.contains(BlockEnd))
    return failure(".clangd lacks the line '" + BlockEnd +
                   "'; nothing was changed");
  std::string Text = Before.str() + join(split(Block, '\n'),
                                         Old.contains("\r\n") ? "\r\n" : "\n");
  return Text + Rest.split(BlockEnd).second.str();
}

/// \p Old with \p Globs added to \p Value, the node of its Checks key.
static std::string addGlob(StringRef Old, yaml::Node &Key, yaml::Node &Value,
                           StringRef Globs) {
  auto Insert = [&](const char *At, const Twine &Text) {
    const size_t Offset = At - Old.begin();
    return (Old.take_front(Offset) + Text + Old.drop_front(Offset)).str();
  };
  const StringRef AfterKey =
      Old.substr(Key.getSourceRange().End.getPointer() - Old.begin());
  const StringRef Written = AfterKey.split(':').second.ltrim();
  if (auto *Scalar = dyn_cast<yaml::ScalarNode>(&Value)) {
    const StringRef Raw = Scalar->getRawValue().rtrim();
    const bool IsQuoted = Raw.starts_with("'") || Raw.starts_with("\"");
    return Insert(Raw.end() - IsQuoted,
                  (Raw.size() == 2 && IsQuoted ? "" : ",") + Globs);
  }
  if (auto *Block = dyn_cast<yaml::BlockScalarNode>(&Value)) {
    const StringRef Lines = Block->getValue().rtrim();
    const StringRef Line = Lines.substr(Lines.find_last_of(" \n") + 1);
    const StringRef Range(Written.begin(),
                          Block->getSourceRange().End.getPointer() -
                              Written.begin());
    const size_t At = Range.rfind(Line);
    return At == StringRef::npos
               ? Old.str()
               : Insert(Range.begin() + At + Line.size(), "," + Globs);
  }
  auto *List = dyn_cast<yaml::SequenceNode>(&Value);
  if (!List)
    return Insert(AfterKey.split(':').second.begin(), " " + Globs);
  StringRef Last;
  for (yaml::Node &Item : *List)
    if (auto *Scalar = dyn_cast<yaml::ScalarNode>(&Item))
      Last = Scalar->getRawValue().rtrim();
  if (Written.starts_with("["))
    return Last.empty() ? Insert(Written.begin() + 1, Globs)
                        : Insert(Last.end(), ", " + Globs);
  const StringRef Lead =
      Old.take_front(Last.begin() - Old.begin()).rsplit('\n').second;
  const size_t LineEnd =
      std::min(Old.find_first_of("\r\n", Last.end() - Old.begin()), Old.size());
  return Insert(Old.begin() + LineEnd,
                (Old.contains("\r\n") ? "\r\n" : "\n") + Lead + Globs);
}

static Expected<std::string> extendClangTidy(StringRef Old) {
  if (Error E = checkYaml(Old, ".clang-tidy"))
    return E;
  auto Parse = [](StringRef Text) {
    return clang::tidy::parseConfigurationWithDiags(
        {Text, ".clang-tidy"}, [](const SMDiagnostic &) {});
  };
  const auto Before = Parse(Old);
  if (!Before)
    return failure(
        ".clang-tidy is not a valid configuration; nothing was changed");
  // A project that has chosen among our checks keeps its choice.
  const std::string Chosen = Before->Checks.value_or("");
  SmallVector<StringRef, 8> Written;
  SplitString(Chosen, Written, ", \t\r\n");
  std::string Globs = OurChecks.str();
  for (const StringRef Glob : Written) {
    if (Glob.starts_with("cuda-") && !Glob.starts_with("cuda-memory"))
      return Old.str();
    if (Glob.starts_with("-cuda-"))
      Globs += ("," + Glob).str();
  }
  // A file that was not there must not hide one in a folder above.
  if (Old.empty())
    return ("InheritParentConfig: true\nChecks: " + OurChecks + "\n").str();
  const size_t DocumentEnd = std::min(Old.find("\n..."), Old.size() - 1) + 1;
  std::string New = appended(Old.take_front(DocumentEnd),
                             ("Checks: " + OurChecks + "\n").str()) +
                    Old.drop_front(DocumentEnd).str();
  SourceMgr Sources;
  yaml::Stream Stream(Old, Sources);
  if (auto *Top =
          dyn_cast_or_null<yaml::MappingNode>(Stream.begin()->getRoot()))
    for (yaml::KeyValueNode &Pair : *Top)
      if (auto *Key = dyn_cast<yaml::ScalarNode>(Pair.getKey());
          Key && Key->getRawValue().trim("\"' ") == "Checks") {
        New = addGlob(Old, *Key, *Pair.getValue(), Globs);
        break;
      }
  const auto After = Parse(New);
  if (!After || !StringRef(After->Checks.value_or("")).contains(OurChecks))
    return failure("cannot extend .clang-tidy; add " + OurChecks +
                   " to its Checks and run this again");
  return New;
}

static Expected<std::string> readIfThere(StringRef Path) {
  return sys::fs::exists(Path) ? readText(Path, Mebibyte) : std::string();
}

static void printNextSteps() {
  const std::string Server = quote(installationPrefix() + "/bin/cusym-clangd");
  outs()
      << "\nVS Code, with the extension llvm-vs-code-extensions.vscode-clangd,"
         " in settings.json:\n  \"clangd.path\": "
      << Server
      << "\nNeovim 0.11 or later, in init.lua:\n"
         "  vim.lsp.config(\"clangd\", { cmd = { "
      << Server
      << " },\n    filetypes = { \"c\", \"cpp\", \"cuda\" }, root_markers = "
         "{ \".clangd\", \".git\" } })\n  vim.lsp.enable(\"clangd\")\n"
         "\nTo check ordinary pointers too, add cuda-memory-* to Checks in "
         ".clang-tidy.\n"
         "\nStock clang-tidy passes over the checks that it does not know, "
         "but its --verify-config\nrejects them. Use this in its place:\n"
         "  cusym-clang-tidy --verify-config\n";
}

Expected<ExitStatus> init(const Options &O) {
  if (!O.Paths.empty())
    return failure("'cusym init' takes no path; run it in the project's root");
  Expected<Project> Sources = Project::openAround(O.Project, {});
  if (!Sources)
    return Sources.takeError();
  if (Sources->isAbove())
    return failure(
        "the project's root is above this folder; run 'cusym init' there");
  const std::string Root = realPath(".");
  std::string Build = sys::path::parent_path(Sources->database()).str();
  if (Build.empty() && Sources->hasCudaEntries())
    Build = Sources->buildFolder();
  if (!Sources->hasCudaEntries())
    tell("note", "no CUDA commands found; the editor will work out each file's "
                 "flags as 'cusym' does");
  if (Error E = Sources->hasCudaEntries() || !O.Project.CudaPath.empty()
                    ? Error::success()
                    : Toolkit::find().takeError())
    tell("note", toString(std::move(E)));
  Flags Extra;
  if (Error E = translateFlags(
          O.Project.ExtraFlags.value_or(std::vector<std::string>()),
          Spelling::Nvcc, Root, *vfs::getRealFileSystem(), Extra))
    return E;
  const std::string Live =
      shownPath((Build.empty() ? Root : Build) + "/" + LiveFolder.str(), Root);

  // Both files are worked out before either is written.
  std::vector<std::pair<StringRef, std::string>> Changed;
  for (const StringRef Name : {".clangd", ".clang-tidy"}) {
    Expected<std::string> Old = readIfThere(Name);
    Expected<std::string> New = !Old ? Old.takeError()
                                : Name == ".clangd"
                                    ? extendClangd(*Old, Live, Extra.Args)
                                    : extendClangTidy(*Old);
    if (!New)
      return New.takeError();
    if (*New != *Old && sys::fs::exists(Name) && isReadOnly(Name))
      return failure(Name + " is read-only; nothing was changed");
    if (*New != *Old)
      Changed.emplace_back(Name, std::move(*New));
  }
  for (const auto &[Name, Text] : Changed) {
    if (Error E = writeFile(Name, Text))
      return E;
    outs() << "Wrote " << Name << ".\n";
  }
  outs() << (Changed.empty() ? "The project is already set up.\n" : "");
  printNextSteps();
  return Clean;
}

} // namespace cusym
