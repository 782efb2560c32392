// One file's side of the exchange with the others: it looks the analysis's
// questions up in its briefing, notes them, and replies to those of others.
#ifndef CUSYM_SUMMARY_CORRESPONDENT_H
#define CUSYM_SUMMARY_CORRESPONDENT_H

#include "summary/Questions.h"
#include <map>

namespace cusym {

class Correspondent : public OtherFiles {
public:
  explicit Correspondent(Briefing Given) : Given(std::move(Given)) {}

  const FarFlow *follow(const Crossing &Way) override;
  const FarUses *usesOf(const clang::NamedDecl &D,
                        FarUses::Interest About) override;
  bool hasQuestions() const override { return !Given.Asked.empty(); }

  /// A reply to each question about something that this file names. Working
  /// them out may raise questions in turn.
  std::vector<Answer> replies(const Facts &F) const;
  /// All that was asked so far, answered or not.
  std::vector<OpenQuestion> questions() const;

private:
  const Answer *ask(Question Q, const clang::NamedDecl &D);

  Briefing Given;
  std::map<std::string, OpenQuestion> Asked;
  std::map<const Answer *, FarFlow> Flows;
};

} // namespace cusym

#endif
