// Gives the facts of one file what its linked program knows, and keeps a record
// of what they needed.
#ifndef CUSYM_ENGINE_LINKEDFILES_H
#define CUSYM_ENGINE_LINKEDFILES_H

#include "engine/LinkedFacts.h"

namespace cusym {

class LinkedFiles : public OtherFiles {
public:
  explicit LinkedFiles(LinkedFile Own = {}) : Own(Own) {}

  const ExternalFlow *follow(const Crossing &Way) override;
  const ExternalUses *usesOf(const clang::NamedDecl &D,
                             ExternalUses::Interest About) override;
  std::optional<CallEffects>
  effectsOf(const clang::FunctionDecl &Callee,
            llvm::ArrayRef<KnownArgument> Given) override;

  /// Runs \p Checks on the program or, with none, on \p Alone.
  llvm::ArrayRef<Fault> findFaults(std::vector<std::string> Checks,
                                   const FileSummary &Alone);
  /// After this, all else is unknown and nothing more is recorded.
  LinkedFacts finish();
  bool isLinked() const { return Own.Program; }

private:
  const Resolution *find(Lookup What);

  LinkedFile Own;
  LinkedFacts Needed;
  std::map<std::string, Resolution> Known;
  bool IsFinished = false;
};

} // namespace cusym

#endif
