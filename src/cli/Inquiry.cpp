#include "cli/Inquiry.h"
#include "driver/Archive.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

/// What forbids the code that it runs to make a blocking call.
constexpr Operation Restricting[] = {Operation::BeginCapture,
                                     Operation::CallBack};

void Inquiry::findParties(const Program &P) {
  std::set<std::string> Files, Included;
  for (const Job *J : P.Jobs) {
    Files.insert(realPath(J->File));
    Parties.try_emplace(realPath(J->File), Party{*J});
  }
  for (const Job &J : P.Sources->jobsAround(Files))
    Parties.try_emplace(realPath(J.File), Party{J});
  // A file with no command has no closure.
  for (auto &[File, Each] : Parties)
    if (Each.Own.Reads.Files.empty())
      Each.Own.Reads.Files = {File};
  for (const Party &Each : make_second_range(Parties))
    for (const std::string &File : drop_begin(Each.Own.Reads.Files))
      Included.insert(File);
  // A file that another includes speaks through that one.
  for (const std::string &File : Included)
    if (const auto It = Parties.find(File);
        It != Parties.end() && It->second.Own.IsFound && !Files.count(File))
      Parties.erase(It);
}

ArrayRef<const Job *> Inquiry::performersOf(ArrayRef<Operation> What) {
  const auto [Entry, IsNew] = Performers.try_emplace(What.vec());
  if (IsNew)
    for (const Party &Each : make_second_range(Parties))
      if (Texts.mayPerform(Each.Own, What))
        Entry->second.push_back(&Each.Own);
  return Entry->second;
}

const std::vector<Inquiry::Party *> &
Inquiry::candidatesFor(const OpenQuestion &Q) {
  const auto [Entry, IsNew] =
      Candidates.try_emplace(Q.What.key() + Q.Asker.DeclaredIn);
  auto MayAnswer = [&](StringRef File) {
    // The header that declares it has the word once in any case.
    return Q.What.Is == Question::Argument
               ? (Texts.functionsOf(File).contains(Q.What.Word) ||
                  (Texts.functionsOf(File).contains("operator") &&
                   Texts.count(File, Q.What.Word))) &&
                     File != Q.Asker.DeclaredIn
               : Texts.count(File, Q.What.Word) >
                     (File == Q.Asker.DeclaredIn && isHeader(File));
  };
  if (!IsNew || Q.What.Is == Question::HiddenHazards)
    return Entry->second;
  for (Party &Each : make_second_range(Parties))
    if (any_of(Each.Own.Reads.Files, MayAnswer) &&
        (Q.What.Declared.empty() ||
         is_contained(Each.Own.Reads.Files, Q.Asker.DeclaredIn) ||
         Texts.mayDeclare(Each.Own, Q.What.Declared)))
      Entry->second.push_back(&Each);
  return Entry->second;
}

static bool isSameFile(const Job &A, const Job &B) {
  return ArrayRef(A.Reads.Files).take_front() ==
         ArrayRef(B.Reads.Files).take_front();
}

/// Whether \p Other is worth asking: its text does not show another program.
bool Inquiry::concerns(const OpenQuestion &Q, const Job &Asker,
                       const Job &Other) {
  return !isSameFile(Asker, Other) && !(hasMain(Asker) && hasMain(Other)) &&
         (!isElsewhere(Asker, Other) || !isElsewhere(Other, Asker) ||
          is_contained(Other.Reads.Files, Q.Asker.DeclaredIn));
}

/// Hands out the questions of one file. Returns whether any was new.
bool Inquiry::put(const Job &Asker, const Outcome &Said) {
  bool IsNew = false;
  for (const OpenQuestion &Q : Said.Asks)
    for (Party *Each : candidatesFor(Q))
      if (concerns(Q, Asker, Each->Own))
        IsNew |= Each->Asked.try_emplace(Q.What.key(), Q.What).second;
  return IsNew;
}

/// Whether \p Other lies in the folder of another program than \p Own.
bool Inquiry::isElsewhere(const Job &Own, const Job &Other) {
  const StringRef Folder = sys::path::parent_path(Other.Reads.Files[0]);
  if (Folder == sys::path::parent_path(Own.Reads.Files[0]))
    return false;
  const auto [Entry, IsNew] = FoldersWithMain.try_emplace(Folder);
  for (auto It = Parties.lower_bound(Folder.str() + "/");
       IsNew && It != Parties.end() && isInside(It->first, Folder); ++It)
    Entry->second |=
        sys::path::parent_path(It->first) == Folder && hasMain(It->second.Own);
  return Entry->second;
}

/// Whether the text of a file that may be linked with \p Own does \p What.
bool Inquiry::mayOthersPerform(const Job &Own, ArrayRef<Operation> What) {
  return any_of(performersOf(What), [&](const Job *Each) {
    return !isSameFile(*Each, Own) && !(hasMain(Own) && hasMain(*Each)) &&
           !(isElsewhere(Own, *Each) && isElsewhere(*Each, Own));
  });
}

/// The one of \p All whose definition \p User is linked with, or null if that
/// is in doubt.
const Inquiry::Voice *Inquiry::definerFor(const Voice &User,
                                          ArrayRef<Voice> All) {
  if (!User.Stands->DefinedIn.empty())
    return &User;
  // One in another program's folder counts only if the two share a header, and
  // there is no other.
  SmallVector<const Voice *, 1> Near, Far;
  for (const Voice &Each : All)
    if (!Each.Stands->DefinedIn.empty() &&
        mayBeLinked(*User.Said, *Each.Said)) {
      if (!isElsewhere(*User.File, *Each.File))
        Near.push_back(&Each);
      else if (Each.Stands->DeclaredIn == User.Stands->DeclaredIn)
        Far.push_back(&Each);
    }
  const ArrayRef<const Voice *> Best = Near.empty() ? Far : Near;
  return !Best.empty() && all_of(Best,
                                 [&](const Voice *Each) {
                                   return Each->Stands->DefinedIn ==
                                          Best[0]->Stands->DefinedIn;
                                 })
             ? Best[0]
             : nullptr;
}

static void merge(Answer &Into, const Answer &Reply) {
  append_range(Into.Ends, Reply.Ends);
  append_range(Into.Results, Reply.Results);
  append_range(Into.Wraps, Reply.Wraps);
  append_range(Into.Uses.Calls, Reply.Uses.Calls);
  Into.Kept |= Reply.Kept;
  Into.CallsOn |= Reply.CallsOn;
  Into.Uses.IsMentioned |= Reply.Uses.IsMentioned;
  Into.Uses.IsMentionedWithMain |= Reply.Uses.IsMentionedWithMain;
  Into.Uses.Hazard = std::max(Into.Uses.Hazard, Reply.Uses.Hazard);
}

/// Nothing if the answer is what the asker takes for granted without one.
std::optional<Answer> Inquiry::answer(const OpenQuestion &Q,
                                      const Voice &Asker) {
  Answer Sum;
  Sum.To = Q.What.key();
  if (Q.What.Is == Question::HiddenHazards)
    return mayOthersPerform(*Asker.File, Restricting) ? std::optional(Sum)
                                                      : std::nullopt;
  std::vector<Voice> Voices{Asker};
  std::vector<const Answer *> Replies{nullptr};
  bool IsUnread = false;
  for (const Party *Each : candidatesFor(Q)) {
    if (!concerns(Q, *Asker.File, Each->Own))
      continue;
    const auto Reply = find_if(Each->Last.Replies,
                               [&](const Answer &A) { return A.To == Sum.To; });
    // An error may have dropped just the code that matters.
    const bool IsWhole = Each->Last.Is == Outcome::Analysed;
    IsUnread |= !IsWhole && mayBeLinked(*Asker.Said, Each->Last);
    if (Reply != Each->Last.Replies.end() &&
        (IsWhole || Q.What.Is == Question::Hazards)) {
      Voices.push_back({&Each->Own, &Each->Last, &Reply->Replier});
      Replies.push_back(&*Reply);
    }
  }
  // What withholds a report or a fix needs no proof that the files are linked.
  const bool Withholds =
      Q.What.Is == Question::Mentions || Q.What.Is == Question::Hazards;
  const Voice *Definer = definerFor(Voices[0], Voices);
  for (const auto &[Other, Reply] : drop_begin(zip(Voices, Replies)))
    if (const Voice *Theirs = Withholds ? nullptr : definerFor(Other, Voices);
        mayBeLinked(*Asker.Said, *Other.Said) &&
        (Withholds || (Definer && Theirs == Definer)))
      merge(Sum, *Reply);
  Sum.Uses.IsMentioned |= IsUnread && Q.What.Is == Question::Mentions;
  Sum.Kept |=
      Sum.CallsOn && mayOthersPerform(*Asker.File, Operation::SetDevice);
  // Another file may store something else in the variable.
  if (Q.What.Is == Question::Global && !Sum.Ends.empty() &&
      (IsUnread || any_of(Sum.Ends, [](const FarEnd &End) {
         return End.Kind == Sink::Unknown;
       })))
    for (FarEnd &End : Sum.Ends)
      End.Doubtful = true;
  const bool SaysSomething =
      Q.What.Is == Question::Argument
          ? Definer && !IsUnread
          : Q.What.Is == Question::Mentions || !Sum.Ends.empty() ||
                !Sum.Uses.Calls.empty() || !Sum.Uses.Hazard.empty();
  return SaysSomething ? std::optional(Sum) : std::nullopt;
}

std::vector<Answer> Inquiry::answersFor(const Job &Asker, const Outcome &Said) {
  // An answer can make a question needless, and must then not be taken away.
  std::map<std::string, Answer> Known;
  for (Answer &Old :
       unpack<Briefing>(Asker.Briefing).value_or(Briefing()).Known)
    Known[Old.To] = Old;
  for (const OpenQuestion &Q : Said.Asks)
    if (std::optional<Answer> New = answer(Q, {&Asker, &Said, &Q.Asker}))
      Known[New->To] = *New;
  const auto All = make_second_range(Known);
  return {All.begin(), All.end()};
}

/// Marks the findings of \p New that the file did not have on its own.
static void markNews(Outcome &New, const Outcome &Old) {
  std::set<FindingKey> Own;
  for (const UnitFinding &F : Old.Findings)
    if (!F.RestsOnOthers)
      Own.insert(keyOf(F.Shown));
  for (UnitFinding &F : New.Findings)
    F.RestsOnOthers = !Own.count(keyOf(F.Shown));
}

Error Inquiry::settle(Program &P) {
  if (all_of(P.Outcomes, [](const Outcome &O) { return O.Asks.empty(); }))
    return Error::success();
  findParties(P);
  Candidates.clear();
  Performers.clear();
  // Each round takes a question one file further, or an answer one file back.
  constexpr int MostRounds = 12;
  for (int Round = 0; Round < MostRounds; ++Round) {
    bool HasNews = false;
    for (const auto &[J, O] : zip(P.Jobs, P.Outcomes))
      HasNews |= put(*J, O);
    for (const Party &Each : make_second_range(Parties))
      HasNews |= put(Each.Own, Each.Last);
    // Answers are passed on once all questions are out, to spare parses.
    std::vector<const Job *> Jobs;
    std::vector<Outcome *> Places;
    for (Party &Each : make_second_range(Parties)) {
      const auto Asked = make_second_range(Each.Asked);
      Briefing New = unpack<Briefing>(Each.Own.Briefing).value_or(Briefing());
      New.Asked.assign(Asked.begin(), Asked.end());
      if (!HasNews)
        New.Known = answersFor(Each.Own, Each.Last);
      if (New.Asked.empty() || pack(New) == Each.Own.Briefing)
        continue;
      Each.Own.Briefing = pack(New);
      Jobs.push_back(&Each.Own);
      Places.push_back(&Each.Last);
    }
    const bool ArePartiesDone = Jobs.empty() || Round >= MostRounds - 2;
    for (auto [J, O] : zip(P.Jobs, P.Outcomes))
      if (const Briefing New{
              {}, ArePartiesDone ? answersFor(*J, O) : std::vector<Answer>()};
          !New.Known.empty() && pack(New) != J->Briefing) {
        Briefed.push_back(*J);
        Briefed.back().Briefing = pack(New);
        Jobs.push_back(J = &Briefed.back());
        Places.push_back(&O);
      }
    if (Jobs.empty())
      break;
    Expected<std::vector<Outcome>> Outcomes =
        Parser.run(Jobs, "files that others lead to");
    if (!Outcomes)
      return Outcomes.takeError();
    for (auto [Place, O] : zip(Places, *Outcomes)) {
      markNews(O, *Place);
      *Place = std::move(O);
    }
  }
  return Error::success();
}

} // namespace cusym
