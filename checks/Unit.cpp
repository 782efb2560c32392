#include "checks/Unit.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

static SmallVector<StringRef, 4> listed(StringRef Option) {
  SmallVector<StringRef, 4> Names;
  for (StringRef Name : llvm::split(Option, ';')) {
    Name = Name.trim();
    Name.consume_front("::");
    if (!Name.empty())
      Names.push_back(Name);
  }
  return Names;
}

Unit::Unit(tidy::ClangTidyContext &Context)
    : Options("cuda-symbol", Context.getOptions().CheckOptions, &Context),
      SymbolWrappers(Options.get("SymbolWrappers", "")),
      DevicePointerFunctions(Options.get("DevicePointerFunctions", "")),
      ErrorCheckMacro(Options.get("ErrorCheckMacro", "")),
      HeaderFilter(Context.getOptions().HeaderFilterRegex.value_or("")),
      ExcludeFilter(
          Context.getOptions().ExcludeHeaderFilterRegex.value_or("")) {
  for (const StringRef Entry : listed(SymbolWrappers)) {
    const auto [Name, Number] = Entry.split('=');
    unsigned Position = 1;
    if (Entry.contains('=') &&
        (Number.trim().getAsInteger(10, Position) || Position == 0))
      OptionErrors.push_back(
          ("invalid entry '" + Entry +
           "' in cuda-symbol.SymbolWrappers; expected NAME or NAME=POSITION, "
           "counting from 1")
              .str());
    else
      Project.SymbolWrappers[Name.trim()] = Position - 1;
  }
  for (const StringRef Name : listed(DevicePointerFunctions))
    Project.DevicePointerFunctions.insert(Name);
}

void Unit::storeOptions(tidy::ClangTidyOptions::OptionMap &Map) const {
  Options.store(Map, "SymbolWrappers", SymbolWrappers);
  Options.store(Map, "DevicePointerFunctions", DevicePointerFunctions);
  Options.store(Map, "ErrorCheckMacro", ErrorCheckMacro);
}

void Unit::enrol(ast_matchers::MatchFinder &Finder,
                 std::function<bool(Mistake)> Handles) {
  if (Enabled.empty())
    Collector.registerMatchers(Finder, Project);
  Enabled.push_back(std::move(Handles));
}

const Analysis *Unit::analysis(ASTContext &Ctx) {
  if (!Result && PP && !Collector.matches().empty())
    Result.emplace(Ctx, *PP, Collector.matches(), Project);
  return Result ? &*Result : nullptr;
}

bool Unit::passesFilters(SourceLocation Loc) const {
  const SourceManager &SM = PP->getSourceManager();
  const StringRef File = SM.getFilename(SM.getExpansionLoc(Loc));
  return SM.isInMainFile(Loc) ||
         (!SM.isInSystemHeader(Loc) && HeaderFilter.match(File) &&
          !ExcludeFilter.match(File));
}

/// Errs towards yes. clang-tidy decides only once a warning is emitted, which
/// is too late to keep a variable from being half converted.
bool Unit::mayBeSuppressed(SourceLocation Loc) const {
  const SourceManager &SM = PP->getSourceManager();
  for (;; Loc = SM.getImmediateMacroCallerLoc(Loc)) {
    for (const SourceLocation At :
         {SM.getSpellingLoc(Loc), SM.getExpansionLoc(Loc)}) {
      const auto [File, Offset] = SM.getDecomposedLoc(At);
      const StringRef Text = SM.getBufferData(File);
      const auto [Entry, IsNew] = Markers.try_emplace(File);
      for (size_t I = IsNew ? Text.find("NOLINT") : StringRef::npos;
           I != StringRef::npos; I = Text.find("NOLINT", I + 1))
        Entry->second.push_back(I);
      const unsigned Line = SM.getLineNumber(File, Offset);
      int OpenBlocks = 0;
      for (const size_t I : Entry->second) {
        const StringRef Rest = Text.substr(I + 6);
        const StringRef Kind = Rest.take_while(llvm::isUpper);
        const StringRef List = Rest.substr(Kind.size()).split(')').first;
        if (List.starts_with("(") && !List.contains("cuda") &&
            !List.contains('*'))
          continue;
        const unsigned Marked =
            SM.getLineNumber(File, I) + (Kind == "NEXTLINE");
        if (Kind == "BEGIN" || Kind == "END")
          OpenBlocks += I > Offset ? 0 : Kind == "BEGIN" ? 1 : -1;
        else if (Marked == Line)
          return true;
      }
      if (OpenBlocks > 0)
        return true;
    }
    if (Loc.isFileID())
      return false;
  }
}

const FixPlan &Unit::plan() {
  auto IsReported = [&](const Misuse &M) {
    return llvm::any_of(Enabled,
                        [&](auto &Handles) { return Handles(M.Is); }) &&
           passesFilters(M.Loc) && !mayBeSuppressed(M.Loc);
  };
  if (!Plan)
    Plan = Result
               ? planFixes(
                     *Result,
                     {ErrorCheckMacro,
                      HasErrors.value_or(
                          PP->getDiagnostics().hasUncompilableErrorOccurred()),
                      IsReported})
               : FixPlan();
  return *Plan;
}

std::shared_ptr<Unit> Units::of(tidy::ClangTidyContext &Context) {
  const std::scoped_lock Guard(Lock);
  for (auto It = Open.begin(); It != Open.end();)
    It = It->second.expired() ? Open.erase(It) : std::next(It);
  std::shared_ptr<Unit> Shared = Open[&Context].lock();
  if (!Shared)
    Open[&Context] = Shared = std::make_shared<Unit>(Context);
  return Shared;
}

} // namespace cusym
