#include "program/LinkedProgram.h"
#include "program/PointsTo.h"

namespace cusym {

using namespace program;
using llvm::SmallVector;
using summary::Entity;

void program::addCallers(RoutineSet &Set,
                         llvm::function_ref<bool(const LinkedCall &)> Follows) {
  for (size_t I = 0; I < Set.size(); ++I)
    for (const LinkedCall *Each : Set[I]->Callers)
      if (!Follows || Follows(*Each))
        Set.insert(Each->From);
}

LinkedProgram::LinkedProgram(std::vector<const FileSummary *> Given,
                             Surroundings &Outside)
    : Files(std::move(Given)), Outside(Outside), SymbolOf(Files.size()),
      ByFile(Files.size()) {
  resolveSymbols();
  addRoutines();
  for (Routine &Each : Routines)
    addEvents(Each);
}

LinkedProgram::~LinkedProgram() = default;

/// The definitions that the declaration \p E may be linked with, one for each
/// place in the text.
SmallVector<LinkedProgram::Mention, 1>
LinkedProgram::definitionsFor(FileId File, const Entity &E) const {
  // One in another program's folder counts only if the two share a header, and
  // there is no other.
  SmallVector<Mention, 1> Near, Far;
  for (const Mention &Each : namesakes(File, E)) {
    const Entity &Other = entity(Each);
    const bool IsFar = Outside.isElsewhere(File, Each.first);
    SmallVector<Mention, 1> &List = IsFar ? Far : Near;
    if (!Other.DefinedIn.empty() &&
        (!IsFar || Other.DeclaredIn == E.DeclaredIn) &&
        llvm::none_of(List, [&](Mention Old) {
          return entity(Old).DefinedIn == Other.DefinedIn;
        }))
      List.push_back(Each);
  }
  return Near.empty() ? Far : Near;
}

void LinkedProgram::resolveSymbols() {
  // Two programs may each define a name, so a definition's file is part of it.
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, Symbol *> Shared;
  auto SymbolFor = [&](FileId File, const Entity &E, llvm::StringRef Home) {
    Symbol *Own = nullptr,
           *&Known = E.USR.empty() ? Own : Shared[{E.USR, Home}];
    if (!Known)
      Known = &Symbols.emplace_back(Symbol{&E, File});
    return Known;
  };
  for (const auto &[File, Summary] : llvm::enumerate(Files)) {
    assert(!Summary->empty() && "only a file with a summary can be linked");
    for (const auto &[Id, E] : llvm::enumerate(Summary->Entities)) {
      const bool IsResolved = E.USR.empty() || !E.DefinedIn.empty();
      SymbolOf[File].push_back(IsResolved ? SymbolFor(File, E, E.DefinedIn)
                                          : nullptr);
      if (!E.USR.empty())
        ByUSR[E.USR].emplace_back(File, Id);
    }
  }
  for (const auto &[File, Summary] : llvm::enumerate(Files))
    for (auto [E, Own] : llvm::zip(Summary->Entities, SymbolOf[File])) {
      const SmallVector<Mention, 1> Found =
          Own ? SmallVector<Mention, 1>() : definitionsFor(File, E);
      for (const auto &[Other, Id] : Found)
        if (Found.size() == 1)
          Own = SymbolOf[Other][Id];
        else
          SymbolOf[Other][Id]->HasHiddenUses = true;
      if (!Own)
        Own = SymbolFor(File, E, "");
      Own->HasHiddenUses |= E.HasHiddenUses;
    }
}

void LinkedProgram::addRoutines() {
  for (const auto &[File, Summary] : llvm::enumerate(Files))
    for (const summary::Function &Code : Summary->Functions) {
      const std::vector<Symbol *> &Names = SymbolOf[File];
      Routine &New = Routines.emplace_back(
          Routine{static_cast<FileId>(File), &Code, Names[Code.Is]});
      ByFile[File].push_back(&New);
      Names[Code.Is]->Bodies.push_back(&New);
      for (const summary::EntityId Base : Code.Overrides)
        Names[Base]->Overriders.push_back(&New);
      for (const summary::VariableWrite &Write : Code.Writes)
        Names[Write.Variable]->Writes.emplace_back(&New, &Write);
      for (const summary::VariableRead &Read : Code.Reads)
        Names[Read.Variable]->Reads.emplace_back(&New, &Read);
    }
}

std::vector<LinkedCall *> LinkedProgram::addCalls(Routine &From) {
  std::vector<LinkedCall *> Made;
  for (const summary::CallSite &Site : From.Code->Calls) {
    const Symbol &Callee = *SymbolOf[From.File][Site.Callee];
    LinkedCall &New = Edges.emplace_back(LinkedCall{&From, &Site, &Callee});
    From.Calls.push_back(&New);
    Made.push_back(&New);
    SmallVector<Routine *, 2> Targets(Callee.Bodies.begin(),
                                      Callee.Bodies.end());
    if (Site.IsVirtual)
      Targets.append(Callee.Overriders);
    for (Routine *Each : Targets)
      if (Each->Code->IsOnDevice == (Site.IsLaunch || From.Code->IsOnDevice) &&
          (Each->File == From.File ||
           Outside.mayBeLinked(From.File, Each->File))) {
        New.Targets.push_back(Each);
        Each->Callers.push_back(&New);
      }
  }
  return Made;
}

void LinkedProgram::addEvents(Routine &In) {
  const std::vector<Symbol *> &Names = SymbolOf[In.File];
  auto HolderOf = [&](const summary::Path &P) {
    return !P.Members.empty()                ? Names[P.Members.back()]
           : P.Kind == summary::Path::Global ? Names[P.Root]
                                             : nullptr;
  };
  for (const summary::Path &Each : In.Code->Loads)
    if (Symbol *Holder = HolderOf(Each))
      Holder->IsLoaded = true;

  // Each event, with the call that it is or the symbol that it is about.
  std::multimap<summary::Moment, std::tuple<Event, LinkedCall *, Symbol *>> All;
  auto Add = [&](Event New, LinkedCall *Call, Symbol *About) {
    All.emplace(New.When, std::tuple(New, Call, About));
  };
  for (const summary::Action &Each : In.Code->Actions)
    Add({&In, Each.When, Each.At, Each.Runs, nullptr, nullptr, &Each}, nullptr,
        Each.Variable ? Names[Each.Variable] : HolderOf(Each.Object));
  for (const summary::VariableWrite &Each : In.Code->Writes)
    if (Each.NameNode)
      Add({&In, Each.When, Each.At, Each.Runs, nullptr, &Each}, nullptr,
          Names[Each.Variable]);
  for (LinkedCall *Each : addCalls(In))
    Add({&In, Each->Site->When, Each->Site->At, Each->Site->Runs, Each}, Each,
        nullptr);
  In.Events.reserve(All.size());
  for (const auto &[Made, Call, About] : llvm::make_second_range(All)) {
    Event &New = In.Events.emplace_back(Made);
    New.About = About;
    if (Call)
      Call->AsEvent = &New;
    if (About)
      About->Events.push_back(&New);
  }
}

std::vector<LinkedProgram::Mention>
LinkedProgram::namesakes(FileId File, const Entity &E) const {
  std::vector<Mention> Found;
  if (const auto All = ByUSR.find(E.USR); All != ByUSR.end())
    llvm::copy_if(All->second, std::back_inserter(Found), [&](Mention Each) {
      return Each.first != File && Outside.mayBeLinked(File, Each.first);
    });
  return Found;
}

const Symbol *LinkedProgram::find(FileId File, const Entity &E) const {
  for (const Mention &Each : ByUSR.lookup(E.USR))
    if (Each.first == File)
      return SymbolOf[File][Each.second];
  return nullptr;
}

Symbol LinkedProgram::asSeenFrom(FileId File, const Symbol &S) const {
  auto IsApart = [&](FileId Other) {
    return Other != File && !Outside.mayBeLinked(File, Other);
  };
  auto IsUseApart = [&](const auto &Each) { return IsApart(Each.first->File); };
  Symbol Own = S;
  Own.File = IsApart(S.File) ? File : S.File;
  llvm::erase_if(Own.Writes, IsUseApart);
  llvm::erase_if(Own.Reads, IsUseApart);
  llvm::erase_if(Own.Events,
                 [&](const Event *E) { return IsApart(E->In->File); });
  return Own;
}

const PointsTo &LinkedProgram::pointers() const {
  if (!Pointers)
    Pointers = std::make_unique<PointsTo>(*this);
  return *Pointers;
}

bool LinkedProgram::hasAllUses(const Symbol &S, Text Ignoring) const {
  std::optional<std::vector<FileId>> Naming =
      S.Is->USR.empty()
          ? std::vector<FileId>()
          : Outside.filesNaming(S.File, *S.Is, Surroundings::Anywhere);
  if (!Naming)
    return false;
  Naming->push_back(S.File);
  return llvm::none_of(*Naming, [&](FileId Each) {
    return llvm::binary_search(Ignoring == Unparsed ? Files[Each]->Unparsed
                                                    : Files[Each]->Unread,
                               S.Is->Word);
  });
}

bool LinkedProgram::hasAllCalls(const Routine &R, Text Ignoring) const {
  if (R.Code->IsMain)
    return true;
  bool IsComplete = !R.Is->HasHiddenUses && hasAllUses(*R.Is, Ignoring);
  for (const summary::EntityId Id : R.Code->Overrides) {
    const Symbol &Base = symbol(R.File, Id);
    IsComplete &= !Base.HasHiddenUses && hasAllUses(Base, Ignoring);
  }
  return IsComplete;
}

bool LinkedProgram::hasAllDefinitions(const Symbol &S) const {
  return S.Is->USR.empty() ||
         Outside.filesNaming(S.File, *S.Is,
                             S.Is->Kind == Entity::Function
                                 ? Surroundings::InDefinition
                                 : Surroundings::Anywhere);
}

bool LinkedProgram::mayPerform(FileId From, Operation What) const {
  const auto [Entry, IsNew] = Performed.try_emplace(What);
  if (IsNew)
    Entry->second = llvm::any_of(routines(), [&](const Routine &R) {
      return R.Code->Effects.mayPerform(What);
    });
  return Entry->second || Outside.mayOthersPerform(From, What);
}

bool LinkedProgram::hasAllThatSay(FileId From, llvm::StringRef Word) const {
  Entity Named;
  Named.Word = Word;
  return Outside.filesNaming(From, Named, Surroundings::Anywhere).has_value();
}

} // namespace cusym
