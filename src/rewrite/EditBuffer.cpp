#include "rewrite/EditBuffer.h"
#include "clang/Basic/CharInfo.h"

using namespace clang;

namespace cusym {

std::vector<Span> EditBuffer::changedLines() const {
  std::vector<Span> Runs;
  for (const auto &[Begin, E] : Edits) {
    if (Runs.empty() || Runs.back().End < Begin)
      Runs.push_back({Src.lineStart(Begin), {}});
    if (Runs.back().End < E.Where.End)
      Runs.back().End = E.Where.End.getLocWithOffset(static_cast<int>(
          Src.after(E.Where.End)
              .take_until([](char C) { return C == '\n' || C == '\r'; })
              .size()));
  }
  return Runs;
}

std::string EditBuffer::text(Span S) {
  for (auto It = Edits.lower_bound(S.Begin);
       It != Edits.end() && S.contains(It->second.Where); ++It)
    join(It->second.Owner);
  return preview(S);
}

unsigned EditBuffer::ownerIn(Span S) const {
  return Edits.lower_bound(S.Begin)->second.Owner;
}

std::string EditBuffer::preview(Span S) const {
  std::string Text;
  SourceLocation From = S.Begin;
  for (auto It = Edits.lower_bound(S.Begin);
       It != Edits.end() && S.contains(It->second.Where); ++It) {
    Text += Src.text({From, It->first});
    Text += It->second.Text;
    From = It->second.Where.End;
  }
  return Text + Src.text({From, S.End}).str();
}

bool EditBuffer::replace(Span S, std::string Text) {
  auto It = Edits.lower_bound(S.Begin);
  if (It != Edits.begin() && S.Begin < std::prev(It)->second.Where.End)
    return false;
  for (; It != Edits.end() && It->first < S.End; It = Edits.erase(It)) {
    if (!S.contains(It->second.Where))
      return false;
    join(It->second.Owner);
  }
  Edits.emplace(S.Begin, Edit{S, std::move(Text), Current});
  return true;
}

Edit &EditBuffer::covering(SourceLocation Char) {
  const auto Next = Edits.upper_bound(Char);
  if (Next != Edits.begin() && Char < std::prev(Next)->second.Where.End) {
    join(std::prev(Next)->second.Owner);
    return std::prev(Next)->second;
  }
  const Span One{Char, Char.getLocWithOffset(1)};
  return Edits.emplace(Char, Edit{One, Src.text(One).str(), Current})
      .first->second;
}

void EditBuffer::prepend(SourceLocation Loc, StringRef Text) {
  covering(Loc).Text.insert(0, Text.str());
}

void EditBuffer::append(SourceLocation Loc, StringRef Text) {
  covering(Loc.getLocWithOffset(-1)).Text += Text;
}

/// Drops the character that prepend() and append() take over.
static void trim(Edit &E, StringRef Old) {
  if (Old.size() != 1)
    return;
  const StringRef New = E.Text;
  if (New.size() > 1 && New.ends_with(Old) &&
      isWhitespace(New[New.size() - 2])) {
    E.Where.End = E.Where.Begin;
    E.Text.pop_back();
  } else if (New.starts_with(Old)) {
    E.Where.Begin = E.Where.End;
    E.Text.erase(0, 1);
  }
}

std::vector<Edit> EditBuffer::finish() {
  std::vector<Edit> Result;
  for (auto &[Begin, E] : Edits) {
    if (Result.empty() || Result.back().Where.End != Begin) {
      Result.push_back(std::move(E));
      continue;
    }
    Units.join(Result.back().Owner, E.Owner);
    Result.back().Where.End = E.Where.End;
    Result.back().Text += E.Text;
  }
  Edits.clear();
  for (Edit &E : Result)
    trim(E, Src.text(E.Where));
  return Result;
}

} // namespace cusym
