// The part of PreludeFit that concerns the preprocessor.
#include "driver/PreludeFit.h"

using namespace clang;

namespace cusym {

PreludeFit::PreludeFit(Preprocessor &PP, const Prelude &Used,
                       const Prelude *&Fitting)
    : IncludeWatcher(PP), Used(Used), Graph(Used.Graph), Fitting(Fitting),
      DueAt(Graph.Headers.size()) {
  for (const auto &[I, Header] : llvm::enumerate(Graph.Headers))
    ByPath.try_emplace(Header.Path, I);
  for (const LibraryInclude &I : Used.Includes)
    for (const MacroSetting &Macro : I.Macros)
      Options.insert(Macro.Name);
  IsOver = DueAt.empty();
}

/// Gives up the prelude that holds \p Header, and those above it.
void PreludeFit::reject(uint32_t Header) {
  IsOver = true;
  while (Graph.Headers[Header].Origin < Fitting->Includes.size())
    Fitting = Fitting->Below;
}

uint32_t PreludeFit::firstUndue() const {
  return llvm::find(DueAt, SourceLocation()) - DueAt.begin();
}

void PreludeFit::follow(const Token &Tok) {
  see(Tok);
  // The word may be a macro that a header has removed.
  if (!IsOver && !Tok.isAnnotation() && Tok.getIdentifierInfo())
    test(Tok);
  if (!IsOver && Tok.is(tok::eof))
    interrupt();
  if (Fitting != &Used)
    const_cast<Token &>(Tok).setKind(tok::eof);
}

/// A header that gives \p Macro its last meaning, unless one of those is due.
std::optional<uint32_t>
PreludeFit::undueChanger(const IdentifierInfo &Macro) const {
  const uint64_t Hash = llvm::xxh3_64bits(Macro.getName());
  std::optional<uint32_t> First;
  for (auto It = llvm::partition_point(
           Graph.Changes, [&](const auto &Each) { return Each.Name < Hash; });
       It != Graph.Changes.end() && It->Name == Hash; ++It) {
    if (DueAt[It->By].isValid())
      return std::nullopt;
    First = First.value_or(It->By);
  }
  return First;
}

void PreludeFit::set(const Token &Name, const MacroInfo *Old) {
  const std::optional<uint32_t> Changer =
      undueChanger(*Name.getIdentifierInfo());
  if (Changer && IsInLibrary)
    Preempted.try_emplace(Name.getIdentifierInfo(), *Changer, Old);
  else if (Changer)
    reject(*Changer);
  // As with NDEBUG and <cassert>, the order of headers matters if an option of
  // theirs changes between them.
  const StringRef Word = Name.getIdentifierInfo()->getName();
  if (!IsInLibrary && Options.contains(Word))
    for (uint32_t Header = firstUndue(); Header < DueAt.size(); ++Header)
      if (DueAt[Header].isValid() && Graph.Headers[Header].Words.contains(Word))
        return reject(Header);
}

void PreludeFit::test(const Token &Name) {
  if (IsOver || IsInLibrary)
    return;
  const IdentifierInfo &Word = *Name.getIdentifierInfo();
  if (const std::optional<uint32_t> Changer = undueChanger(Word);
      Changer && !Preempted.contains(&Word))
    reject(*Changer);
  else if (Word.isStr("__COUNTER__") && PP.getCounterValue() > 0)
    interrupt();
}

/// Checks that \p Headers were read with the user's macros as they are now, but
/// for those that they do not mention.
void PreludeFit::checkMacros(ArrayRef<uint32_t> Headers) {
  std::map<uint32_t, std::vector<StringRef>> Differences;
  for (const uint32_t Header : Headers) {
    const HeaderGraph::Header &Own = Graph.Headers[Header];
    const uint32_t Origin = Own.Origin;
    const auto [Entry, IsNew] = Differences.try_emplace(Origin);
    if (IsNew) {
      const Prelude *Holder = &Used;
      while (Origin < Holder->Below->Includes.size())
        Holder = Holder->Below;
      std::map<StringRef, StringRef> Given;
      for (const auto &[Name, Directive] : Used.Includes[Origin].Macros)
        Given.emplace(Name, Directive);
      for (const auto &[Name, Directive] : OwnMacros)
        if (const auto Then = Given.extract(Name);
            Then ? Then.mapped() != Directive : Holder->Words.contains(Name))
          Entry->second.push_back(Name);
      llvm::append_range(Entry->second, llvm::make_first_range(Given));
    }
    for (const StringRef Name : Entry->second)
      if (const MacroInfo *Now = PP.getMacroInfo(PP.getIdentifierInfo(Name));
          Own.Calls.contains(Name) ||
          (Own.Words.contains(Name) && !(Now && Now->isFunctionLike())))
        return reject(Header);
  }
}

void PreludeFit::makeDue(uint32_t Header, SourceLocation At) {
  std::vector<uint32_t> New{Header};
  DueAt[Header] = LastDue = At;
  for (size_t I = 0; I < New.size(); ++I)
    for (const uint32_t Next : Graph.Headers[New[I]].Includes)
      if (DueAt[Next].isInvalid()) {
        DueAt[Next] = At;
        New.push_back(Next);
      }
  DueCount += New.size();
  IsOver = DueCount == DueAt.size();
  checkMacros(New);
  for (const auto &[Name, Was] : Preempted)
    if (DueAt[Was.first] == At &&
        !areAlike(PP.getMacroInfo(Name), Was.second, PP))
      reject(Was.first);
  if (!isAtPlainPlace())
    reject(*llvm::min_element(New));
}

/// Whether the file has had just the headers that the prelude had at the end of
/// its include at \p Position.
bool PreludeFit::isInOrder(size_t Position) const {
  return !HasReadOthers &&
         llvm::all_of_zip(Graph.Headers, DueAt,
                          [&](const auto &Header, SourceLocation At) {
                            return At.isValid() == (Header.Origin <= Position);
                          });
}

bool PreludeFit::take(const Inclusion &I) {
  const auto Known = ByPath.find(I.Of.Path);
  const bool IsHeld = Known != ByPath.end();
  const bool IsEarly = IsHeld && DueAt[Known->second].isInvalid();
  if (!I.IsLibrary) {
    // The prelude has taken the user's header for a library's.
    if (IsEarly)
      reject(Known->second);
    return false;
  }
  const bool NeedsOrder = !I.IsFromLibrary && !I.Of.IsOrderFree;
  for (const auto &[Position, Root] : llvm::enumerate(Graph.Roots))
    if (!I.IsFromLibrary && DueAt[Root].isInvalid() &&
        Graph.Headers[Root].Path == I.Of.Path) {
      makeDue(Root, I.At);
      if (NeedsOrder && !isInOrder(Position))
        reject(Root);
      return true;
    }
  if (NeedsOrder && (IsEarly || !I.IsIdle))
    interrupt();
  else if (I.IsIdle && IsEarly)
    makeDue(Known->second, I.At);
  else if (!I.IsIdle && !IsHeld)
    HasReadOthers = true;
  return false;
}

} // namespace cusym
