#include "driver/Program.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cusym {

FindingKey keyOf(const Finding &F) {
  return {F.At.File, F.At.Line, F.At.Column, F.Check, F.Variable};
}

void Program::dropFragments() {
  StringMap<std::vector<size_t>> Includers;
  for (const auto &[I, J, O] : enumerate(Jobs, Outcomes))
    for (const SourceFile &S : drop_begin(O.Sources, !O.Sources.empty()))
      Includers[S.Path].push_back(I);
  std::vector<bool> IsFragment(Jobs.size());
  // Of two files that include each other, the first stays.
  for (size_t I = Jobs.size(); I-- > 0;) {
    const std::string File = realPath(Jobs[I]->File);
    const bool IsHeader = is_contained(Headers, File);
    IsFragment[I] =
        (Jobs[I]->IsFound || IsHeader) &&
        any_of(Includers.lookup(File), [&](size_t By) {
          return By != I && !IsFragment[By] &&
                 (IsHeader || Jobs[I]->IsAuxiliary || !Jobs[By]->IsAuxiliary);
        });
  }
  std::vector<const Job *> KeptJobs;
  std::vector<Outcome> KeptOutcomes;
  for (auto [I, J, O] : enumerate(Jobs, Outcomes))
    if (!IsFragment[I]) {
      KeptJobs.push_back(J);
      KeptOutcomes.push_back(std::move(O));
    }
  Jobs = std::move(KeptJobs);
  Outcomes = std::move(KeptOutcomes);
}

bool Program::counts(size_t I) const {
  return !Jobs[I]->IsAuxiliary ||
         any_of(Outcomes[I].Sources, [&](const SourceFile &S) {
           return is_contained(Headers, S.Path);
         });
}

bool mayBeLinked(const Outcome &A, const Outcome &B) {
  return none_of(A.Defines, [&](uint64_t Function) {
    return binary_search(B.Defines, Function);
  });
}

/// Whether the files \p A and \p B may be linked together. If that \p
/// NeedsProof, one must declare a function that only the other defines.
bool Program::areOneProgram(size_t A, size_t B, bool NeedsProof) const {
  auto Needs = [&](size_t User, size_t Definer) {
    return any_of(Outcomes[User].Declares, [&](const std::string &Function) {
      const StringRef Name = StringRef(Function).split(' ').first;
      return binary_search(Outcomes[Definer].Defines, xxh3_64bits(Function)) &&
             Sources->countDefinitions(Name.substr(Name.rfind(':') + 1),
                                       Jobs[Definer]->File) <= 1;
    });
  };
  return mayBeLinked(Outcomes[A], Outcomes[B]) &&
         (!NeedsProof || Needs(A, B) || Needs(B, A));
}

/// Whether one of \p Outcomes has read the template \p F and made a body of it.
static bool isInstantiated(const UnfollowedFunction &F,
                           ArrayRef<Outcome> Outcomes) {
  return any_of(Outcomes, [&](const Outcome &O) {
    return O.Is == Outcome::Analysed && O.hasRead(F.File) &&
           none_of(O.Unfollowed, [&](const UnfollowedFunction &Other) {
             return Other.IsTemplate && Other.Line == F.Line &&
                    Other.File == F.File;
           });
  });
}

/// A question that the linked program has settled needs no simulation.
static bool hidesAnything(const UnfollowedFunction &F, const Outcome &In) {
  return !F.HidesOnlyValues ||
         any_of(F.Variables, [&](const std::string &Name) {
           return is_contained(In.OpenVariables, Name) &&
                  none_of(In.Findings, [&](const UnitFinding &Each) {
                    return Each.Shown.Variable == Name &&
                           Each.Holds == Proviso::None;
                  });
         });
}

std::vector<UnfollowedFunction> Program::unfollowed() const {
  std::map<std::tuple<StringRef, uint32_t, StringRef, bool>,
           const UnfollowedFunction *>
      Unique;
  for (const auto &[J, O] : zip(Jobs, Outcomes))
    for (const UnfollowedFunction &F : O.Unfollowed)
      if ((!J->IsAuxiliary || is_contained(Headers, F.File)) &&
          !isLeftOut(F.File) && hidesAnything(F, O))
        // The instances of a template differ only in their classes' arguments.
        Unique.try_emplace(
            {F.File, F.FirstLine,
             StringRef(F.Function).substr(F.Function.rfind(':') + 1),
             F.IsTemplate},
            &F);
  std::vector<UnfollowedFunction> All;
  All.reserve(Unique.size());
  for (const UnfollowedFunction *F : make_second_range(Unique))
    if (!F->IsTemplate || !isInstantiated(*F, Outcomes))
      All.push_back(*F);
  return All;
}

std::vector<Finding>
Program::findings(std::vector<UnitFinding> Outcome::*List) const {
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
    // A copy that no kernel of its own file uses is in vain in any program.
    const bool NeedsProof =
        Jobs[Own]->IsLinkUnknown ? Mine->KernelsUse : Mine->IsLinked;
    for (const auto &[Other, Theirs] : Copies[F.Identity])
      if (Jobs[Other]->File != Jobs[Own]->File &&
          Mine->DeclaredIn == Theirs->DeclaredIn &&
          (F.Holds == Proviso::UploadIsMerged ? sharesUpload(*Mine, *Theirs)
           : F.Holds == Proviso::UploadIsMissed
               ? missesUpload(*Mine, *Theirs)
               : missesDownload(*Mine, *Theirs)) &&
          areOneProgram(Own, Other, NeedsProof))
        return Jobs[Other];
    return nullptr;
  };

  std::map<FindingKey, Finding> Unique;
  for (const auto &[I, O] : enumerate(Outcomes))
    for (const UnitFinding &F : O.*List) {
      const Job *Other = F.Holds == Proviso::None ? nullptr : Witness(I, F);
      if ((F.Holds != Proviso::None && !Other) || isLeftOut(F.Shown.At.File) ||
          (Jobs[I]->IsAuxiliary && !is_contained(Headers, F.Shown.At.File) &&
           !(Jobs[I]->WantsLinkedFindings && (Other || F.RestsOnOthers))))
        continue;
      const auto [Entry, IsNew] = Unique.try_emplace(keyOf(F.Shown), F.Shown);
      if (IsNew && Other)
        Entry->second.Notes.push_back(
            {F.Shown.At,
             F.Holds == Proviso::UploadIsMerged
                 ? shownPath(Other->File, Root) +
                       " calls it too; make the function 'static'"
                 : "those kernels are in " + shownPath(Other->File, Root) +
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
