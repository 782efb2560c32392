#include "summary/Correspondent.h"
#include "summary/Names.h"

using namespace clang;

namespace cusym {

const Answer *Correspondent::ask(Question Q, const NamedDecl &D) {
  const std::string Key = Q.key();
  if (!Asked.count(Key))
    Asked[Key] = {std::move(Q), standingOf(D)};
  const auto It =
      llvm::find_if(Given.Known, [&](const Answer &A) { return A.To == Key; });
  return It == Given.Known.end() ? nullptr : &*It;
}

const FarFlow *Correspondent::follow(const Crossing &Way) {
  std::optional<std::vector<StoredStep>> Path = stored(Way.Path);
  if (!Path)
    return nullptr;
  Question Q =
      questionAbout(*Way.Through, static_cast<Question::Kind>(Way.Kind));
  Q.Position = Way.Position;
  Q.Path = std::move(*Path);
  Q.Given = Way.Given;
  Q.IsDispatched = Way.IsDispatched;
  const Answer *Known = ask(std::move(Q), *Way.Through);
  if (!Known)
    return nullptr;
  const auto [Entry, IsNew] = Flows.try_emplace(
      Known, FarFlow{Known->Ends, {}, Known->Kept, Known->Wraps});
  for (const StoredResult &Back :
       IsNew ? ArrayRef(Known->Results) : ArrayRef<StoredResult>())
    if (const std::optional<Route> Own =
            restored(Back.Path, *Way.Through, Back.Position))
      Entry->second.Results.push_back(
          {Crossing::Result, Way.Through, Back.Position, *Own, Back.Mixed});
    else
      Entry->second.Ends.emplace_back();
  return &Entry->second;
}

const FarUses *Correspondent::usesOf(const NamedDecl &D,
                                     FarUses::Interest About) {
  const Answer *Known =
      ask(questionAbout(D, static_cast<Question::Kind>(
                               Question::Mentions + static_cast<int>(About))),
          D);
  return Known ? &Known->Uses : nullptr;
}

std::vector<OpenQuestion> Correspondent::questions() const {
  const auto All = llvm::make_second_range(Asked);
  return {All.begin(), All.end()};
}

} // namespace cusym
