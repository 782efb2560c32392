#include "driver/Rescue.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cusym {

std::optional<Parsed>
rescue(function_ref<std::optional<Parsed>(const BodyFilter &)> Parse) {
  std::optional<Parsed> Best = Parse([](StringRef) { return true; });
  if (!Best || Best->Omitted.empty())
    return std::nullopt;
  const std::vector<std::string> Bodies = Best->Omitted;
  StringSet<> Omitted;
  Omitted.insert(Bodies.begin(), Bodies.end());
  // Brings back all of a part if that does not crash, and else tries its
  // halves.
  for (SmallVector<ArrayRef<std::string>> Parts{Bodies}; !Parts.empty();) {
    const ArrayRef<std::string> Part = Parts.pop_back_val();
    for (const std::string &Body : Part)
      Omitted.erase(Body);
    if (std::optional<Parsed> Got =
            Parse([&](StringRef Body) { return Omitted.contains(Body); })) {
      Best = std::move(Got);
      continue;
    }
    Omitted.insert(Part.begin(), Part.end());
    if (const size_t Half = Part.size() / 2)
      Parts.append({Part.drop_front(Half), Part.take_front(Half)});
  }
  return Best;
}

} // namespace cusym
