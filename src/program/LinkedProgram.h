// The summaries of a program's files, joined into one call graph.
//
// Not every file need be linked. A fact that rests on all that names some
// symbol first asks the Surroundings whether those files are here, and is
// unknown if they are not. The command then reads them, much as a linker takes
// members from an archive. An editor has one file, and no more to take.
#ifndef CUSYM_PROGRAM_LINKEDPROGRAM_H
#define CUSYM_PROGRAM_LINKEDPROGRAM_H

#include "summary/Summary.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include <deque>
#include <map>
#include <set>

namespace cusym {

/// An index into the linked summaries.
using FileId = unsigned;

/// What the text and the layout of a project say of its files. The answers here
/// are those for a file that is linked alone.
class Surroundings {
public:
  virtual ~Surroundings() = default;

  enum Naming { Anywhere, InDefinition };
  /// The other files of the program of \p From whose text may name \p E, if all
  /// of them are linked.
  virtual std::optional<std::vector<FileId>>
  filesNaming(FileId /*From*/, const summary::Entity & /*E*/, Naming) {
    return std::nullopt;
  }
  /// Whether another file of that program names a function that does \p What.
  virtual bool mayOthersPerform(FileId /*From*/,
                                llvm::ArrayRef<Operation> /*What*/) {
    return false;
  }
  /// The file that is compiled to the \p Module that \p From loads, if that is
  /// known and linked.
  virtual std::optional<FileId> sourceOfModule(FileId /*From*/,
                                               llvm::StringRef /*Module*/) {
    return std::nullopt;
  }
  /// False if the two define the same function, such as `main`.
  virtual bool mayBeLinked(FileId, FileId) { return true; }
  /// Whether a file in the folder of \p File has a `main`.
  virtual bool liesBesideMain(FileId /*File*/) { return false; }
  /// Whether \p Other lies in the folder of another program than \p Own.
  virtual bool isElsewhere(FileId /*Own*/, FileId /*Other*/) { return false; }
};

namespace program {

struct Event;
struct Routine;
class PointsTo;

/// All the entities that stand for one function, variable or member.
struct Symbol {
  /// The entity of the definition, if one is linked, and its file.
  const summary::Entity *Is = nullptr;
  FileId File = 0;
  /// Whether it has hidden calls, or a file may mean it or a namesake.
  bool HasHiddenUses = false;
  llvm::SmallVector<Routine *, 1> Bodies = {}, Overriders = {};
  std::vector<std::pair<const Routine *, const summary::VariableWrite *>>
      Writes = {};
  std::vector<std::pair<const Routine *, const summary::VariableRead *>> Reads =
      {};
  /// The uploads and actions of a device variable; the actions on a holder.
  std::vector<const Event *> Events = {};
  /// Whether it is among the Loads of some function.
  bool IsLoaded = false;
};

struct LinkedCall {
  const Routine *From;
  const summary::CallSite *Site;
  const Symbol *Callee;
  /// Empty if no linked file defines it.
  llvm::SmallVector<const Routine *, 1> Targets = {};
  const Event *AsEvent = nullptr;
};

/// A call, a launch, an upload or an action; just one of the three is set.
struct Event {
  const Routine *In;
  summary::Moment When;
  summary::Location At;
  summary::Repetition Runs;
  const LinkedCall *Call = nullptr;
  const summary::VariableWrite *Upload = nullptr;
  const summary::Action *Action = nullptr;
  /// The device variable or the holder that it is about, if that has a symbol.
  const Symbol *About = nullptr;

  bool is(summary::Action::KindTy Kind) const {
    return Action && Action->Kind == Kind;
  }
  bool isLaunch() const { return Call && Call->Site->IsLaunch; }
  bool choosesDevice() const {
    return is(summary::Action::ChooseDevice) ||
           is(summary::Action::ChooseFixedDevice);
  }
  /// Whether later launches may get another value of \p Variable.
  bool supersedes(const Symbol &Variable) const {
    return (Upload && About == &Variable) || choosesDevice();
  }
};

/// A function of a summary, with its place in the call graph.
struct Routine {
  FileId File;
  const summary::Function *Code;
  const Symbol *Is;
  std::vector<const LinkedCall *> Calls = {}, Callers = {};
  /// In the order of their moments.
  std::vector<Event> Events = {};
};

using RoutineSet = llvm::SetVector<const Routine *>;

/// Adds to \p Set all that lead to it, by calls that \p Follows.
void addCallers(RoutineSet &Set,
                llvm::function_ref<bool(const LinkedCall &)> Follows = nullptr);

} // namespace program

class LinkedProgram {
public:
  /// The summaries and \p Outside must outlive the program.
  LinkedProgram(std::vector<const FileSummary *> Files, Surroundings &Outside);
  ~LinkedProgram();

  llvm::ArrayRef<const FileSummary *> files() const { return Files; }
  Surroundings &surroundings() const { return Outside; }
  const std::deque<program::Routine> &routines() const { return Routines; }
  llvm::ArrayRef<const program::Routine *> routinesOf(FileId File) const {
    return ByFile[File];
  }
  const program::Symbol &symbol(FileId File, summary::EntityId Id) const {
    return *SymbolOf[File][Id];
  }
  /// The symbol that \p E means in \p File, or null if no file has it.
  const program::Symbol *find(FileId File, const summary::Entity &E) const;
  /// The device variable \p S without its uses in other programs than that of
  /// \p File, which may share the header that defines it.
  program::Symbol asSeenFrom(FileId File, const program::Symbol &S) const;
  /// The entities with the USR of \p E in files that \p File may be linked
  /// with.
  std::vector<std::pair<FileId, summary::EntityId>>
  namesakes(FileId File, const summary::Entity &E) const;
  const program::PointsTo &pointers() const;
  /// Whether it asks if its kernels can follow host pointers.
  bool asksForPageableAccess() const {
    return llvm::any_of(Files,
                        std::mem_fn(&FileSummary::AsksForPageableAccess));
  }

  /// Which text that yields no code may stand in the way; see FileSummary.
  enum Text { Unparsed, Unread };
  /// Whether all code that names \p S is linked, and was read.
  bool hasAllUses(const program::Symbol &S, Text Ignoring = Unparsed) const;
  /// Whether all calls of \p R are linked, also those of what it overrides.
  bool hasAllCalls(const program::Routine &R, Text Ignoring) const;
  /// Whether all files that may define \p S are linked.
  bool hasAllDefinitions(const program::Symbol &S) const;
  /// Whether any file of the program of \p From may do \p What.
  bool mayPerform(FileId From, Operation What) const;
  /// Whether each file that has \p Word in its text is linked.
  bool hasAllThatSay(FileId From, llvm::StringRef Word) const;

  ExternalPlace placeOf(FileId File, summary::Location At,
                        std::string Message) const {
    return {Files[File]->Paths[At.Path], At.Offset, std::move(Message)};
  }

private:
  using Mention = std::pair<FileId, summary::EntityId>;

  const summary::Entity &entity(Mention M) const {
    return Files[M.first]->Entities[M.second];
  }
  llvm::SmallVector<Mention, 1> definitionsFor(FileId File,
                                               const summary::Entity &E) const;
  void resolveSymbols();
  void addRoutines();
  std::vector<program::LinkedCall *> addCalls(program::Routine &From);
  void addEvents(program::Routine &In);

  std::vector<const FileSummary *> Files;
  Surroundings &Outside;
  llvm::StringMap<std::vector<Mention>> ByUSR;
  std::deque<program::Symbol> Symbols;
  std::vector<std::vector<program::Symbol *>> SymbolOf;
  std::deque<program::Routine> Routines;
  std::vector<std::vector<const program::Routine *>> ByFile;
  std::deque<program::LinkedCall> Edges;
  mutable std::unique_ptr<program::PointsTo> Pointers;
  mutable std::map<Operation, bool> Performed;
};

} // namespace cusym

#endif
