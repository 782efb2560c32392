// Edits that nest: an outer rewrite takes over the edits in the text it moves.
#ifndef CUSYM_REWRITE_EDITBUFFER_H
#define CUSYM_REWRITE_EDITBUFFER_H

#include "rewrite/Source.h"
#include "llvm/ADT/IntEqClasses.h"
#include <map>

namespace cusym {

struct Edit {
  Span Where;
  std::string Text;
  /// The number of the request that the edit was made for.
  unsigned Owner;
};

class EditBuffer {
public:
  EditBuffer(const Source &Src, unsigned Owners) : Src(Src), Units(Owners) {}

  /// Edits from now on belong to \p Owner.
  void workFor(unsigned Owner) { Current = Owner; }
  unsigned owner() const { return Current; }
  /// Records that the edits of \p Owner and the current ones need each other.
  void join(unsigned Owner) { Units.join(Current, Owner); }
  /// The first of the owners whose edits go with those of \p Owner.
  unsigned leader(unsigned Owner) const { return Units.findLeader(Owner); }

  /// \p S with the edits inside it applied.
  std::string text(Span S);
  /// The same text, which is only looked at.
  std::string preview(Span S) const;
  /// The runs of whole lines that have edits.
  std::vector<Span> changedLines() const;
  /// The owner of the first edit in \p S, which has one.
  unsigned ownerIn(Span S) const;
  /// False if an earlier edit lies partly inside \p S.
  [[nodiscard]] bool replace(Span S, std::string Text);
  /// Inserts before whatever starts at \p Loc.
  void prepend(clang::SourceLocation Loc, llvm::StringRef Text);
  /// Inserts after whatever ends at \p Loc.
  void append(clang::SourceLocation Loc, llvm::StringRef Text);

  /// The edits in source order, trimmed to what they change, none touching.
  std::vector<Edit> finish();

private:
  using Map = std::map<clang::SourceLocation, Edit>;
  Edit &covering(clang::SourceLocation Char);

  const Source &Src;
  /// No edit is empty, so that each lies either inside a span or outside it.
  Map Edits;
  llvm::IntEqClasses Units;
  unsigned Current = 0;
};

} // namespace cusym

#endif
