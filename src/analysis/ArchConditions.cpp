#include "analysis/ArchConditions.h"
#include "cusym/Spelling.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

ArchConditions::ArchConditions(Preprocessor &PP)
    : PP(PP), Names{"__CUDA_ARCH__", "NV_IF_TARGET", "NV_IF_ELSE_TARGET",
                    "NV_DISPATCH_TARGET"} {}

void ArchConditions::scan(FileID File) {
  const SourceManager &SM = PP.getSourceManager();
  const SourceLocation Start = SM.getLocForStartOfFile(File);
  if (!Scanned.insert(File).second || SM.isInSystemHeader(Start))
    return;
  std::vector<Directive> Open;
  std::vector<StringRef> Words;
  SourceLocation Hash;
  auto FinishDirective = [&] {
    if (Words.empty())
      return;
    const ArrayRef<StringRef> Operands = ArrayRef(Words).drop_front();
    if (Words[0].starts_with("if")) {
      Open.push_back({Hash, Operands.vec(), {}});
    } else if (Words[0].starts_with("elif") && !Open.empty()) {
      llvm::append_range(Open.back().Tests, Operands);
    } else if (Words[0] == "endif" && !Open.empty()) {
      Open.back().Range.setEnd(Hash);
      Undecided.push_back(std::move(Open.back()));
      Open.pop_back();
    } else if (Words[0] == "define" && !Operands.empty()) {
      Undecided.push_back({{}, Operands.drop_front().vec(), {Operands[0]}});
      for (Directive &Group : Open)
        Group.Defines.push_back(Operands[0]);
    }
    Words.clear();
  };
  bool InDirective = false, InAlias = false;
  StringRef Previous;
  lexFrom(PP, Start, [&](const Token &Tok) {
    if (Tok.isAtStartOfLine()) {
      FinishDirective();
      InDirective = Tok.is(tok::hash);
      Hash = Tok.getLocation();
    } else if (InDirective && Tok.is(tok::raw_identifier)) {
      Words.push_back(Tok.getRawIdentifier());
    }
    // Like a macro, an alias can stand for something else in each pass.
    const StringRef Word =
        Tok.is(tok::raw_identifier) ? Tok.getRawIdentifier() : "";
    if (InAlias && Tok.isOneOf(tok::equal, tok::semi))
      for (Directive &Group : Open)
        Group.Defines.push_back(Previous);
    InAlias = Word == "using" || Word == "namespace" ||
              (InAlias && !Tok.isOneOf(tok::equal, tok::semi, tok::l_brace));
    Previous = Word;
    return true;
  });
  FinishDirective();
}

void ArchConditions::propagate() {
  for (size_t Before = 0; Before != Undecided.size();) {
    Before = Undecided.size();
    llvm::erase_if(Undecided, [&](const Directive &D) {
      if (llvm::none_of(D.Tests, [&](StringRef N) { return Names.count(N); }))
        return false;
      for (const StringRef Name : D.Defines)
        Names.insert(Name);
      if (D.Range.isValid())
        Regions.push_back(D.Range);
      return true;
    });
  }
}

void ArchConditions::scanUserFiles() {
  if (!Scanned.empty())
    return;
  const SourceManager &SM = PP.getSourceManager();
  scan(SM.getMainFileID());
  for (unsigned I = 0; I < SM.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(I);
    if (Entry.isFile() && Entry.getFile().getContentCache().OrigEntry)
      scan(SM.getFileID(SourceLocation::getFromRawEncoding(Entry.getOffset())));
  }
  propagate();
}

bool ArchConditions::enclose(SourceLocation Loc) {
  if (Loc.isInvalid())
    return false;
  scanUserFiles();
  const SourceManager &SM = PP.getSourceManager();
  // Files of a preamble are not listed up front; they are met here.
  for (Loc = SM.getExpansionLoc(Loc); Loc.isValid();
       Loc = SM.getIncludeLoc(SM.getFileID(Loc))) {
    if (!Scanned.contains(SM.getFileID(Loc))) {
      scan(SM.getFileID(Loc));
      propagate();
    }
    if (llvm::any_of(Regions, [&](SourceRange Region) {
          return Region.getBegin() < Loc && Loc < Region.getEnd();
        }))
      return true;
  }
  return false;
}

bool ArchConditions::affect(SourceRange Range) {
  return enclose(Range.getBegin()) || mentions(PP, Range, [&](StringRef Name) {
           const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Name));
           return (Macro && enclose(Macro->getDefinitionLoc())) ||
                  Names.contains(Name);
         });
}

} // namespace cusym
