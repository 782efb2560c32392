#include "cli/Program.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cusym {

FindingKey keyOf(const Finding &F) {
  return {F.At.File, F.At.Line, F.At.Column, F.Check, F.Variable};
}

void Program::dropFragments() {
  StringSet<> Read;
  for (const auto &[J, O] : zip(Jobs, Outcomes))
    if (const std::string Own = realPath(J->File); O.Is != Outcome::Failed)
      for (const SourceFile &S : O.Sources)
        if (S.Path != Own)
          Read.insert(S.Path);
  std::vector<const Job *> KeptJobs;
  std::vector<Outcome> KeptOutcomes;
  for (auto [J, O] : zip(Jobs, Outcomes))
    if (!J->IsFound || O.Is == Outcome::Analysed ||
        !Read.contains(realPath(J->File))) {
      KeptJobs.push_back(J);
      KeptOutcomes.push_back(std::move(O));
    }
  Jobs = std::move(KeptJobs);
  Outcomes = std::move(KeptOutcomes);
}

bool Program::counts(size_t I) const {
  return !Jobs[I]->IsCarrier ||
         any_of(Outcomes[I].Sources, [&](const SourceFile &S) {
           return is_contained(Headers, S.Path);
         });
}

std::vector<Finding> Program::findings() const {
  StringMap<std::vector<std::pair<size_t, const FileCopy *>>> Copies;
  for (const auto &[I, O] : enumerate(Outcomes))
    // A parse error may have dropped the very upload that makes a file right.
    if (O.Is == Outcome::Analysed)
      for (const FileCopy &Copy : O.Copies)
        Copies[Copy.Identity].emplace_back(I, &Copy);

  /// The file whose copy shows that \p F, from file \p Own, is a fault.
  auto Witness = [&](size_t Own, const UnitFinding &F) -> const Job * {
    const auto Mine = find_if(Outcomes[Own].Copies, [&](const FileCopy &C) {
      return C.Identity == F.Identity;
    });
    if (Mine == Outcomes[Own].Copies.end())
      return nullptr;
    for (const auto &[Other, Theirs] : Copies[F.Identity])
      if (Jobs[Other]->File != Jobs[Own]->File &&
          !(Outcomes[Own].DefinesMain && Outcomes[Other].DefinesMain) &&
          (F.Holds == Proviso::UploadIsMissed ? missesUpload(*Mine, *Theirs)
                                              : missesDownload(*Mine, *Theirs)))
        return Jobs[Other];
    return nullptr;
  };

  std::map<FindingKey, Finding> Unique;
  for (const auto &[I, O] : enumerate(Outcomes))
    for (const UnitFinding &F : O.Findings) {
      const Job *Other = F.Holds == Proviso::None ? nullptr : Witness(I, F);
      if ((F.Holds != Proviso::None && !Other) ||
          (Jobs[I]->IsCarrier && !is_contained(Headers, F.Shown.At.File)))
        continue;
      const auto [Entry, IsNew] = Unique.try_emplace(keyOf(F.Shown), F.Shown);
      if (IsNew && Other)
        Entry->second.Notes.push_back(
            {F.Shown.At,
             "those kernels are in " + shownPath(Other->File, Root) +
                 "; make the copy there, or share one variable with "
                 "'extern' and -rdc=true"});
    }
  std::vector<Finding> All;
  All.reserve(Unique.size());
  for (auto &[Key, F] : Unique)
    All.push_back(std::move(F));
  return All;
}

} // namespace cusym
