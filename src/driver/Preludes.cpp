#include "driver/Preludes.h"
#include "driver/Archive.h"
#include "driver/Parse.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace cusym {

std::string Preludes::keyOf(const Job &J) const {
  return Store.key(pack(preludeCommand(J.Command))) + ".prelude";
}

/// A header is named after its content, so that damage shows and so that
/// another run never replaces one that is in use.
static std::string nameOfHeader(StringRef Path) {
  const auto Buffer = MemoryBuffer::getFile(Path, false, false);
  return Buffer ? digest((*Buffer)->getBuffer()) + ".pch" : "";
}

bool Preludes::holds(const std::string &Inputs) {
  const auto [Entry, IsNew] = Checked.try_emplace(Inputs);
  if (IsNew) {
    const auto List =
        unpack<std::vector<Input>>(Store.load(Inputs).value_or(""));
    Entry->second = List && Checker.holds(*List);
  }
  return Entry->second;
}

std::optional<Preludes::Prelude> Preludes::find(const std::string &Key) {
  std::optional<Prelude> P = unpack<Prelude>(Store.load(Key).value_or(""));
  if (!P || !holds(P->Inputs) ||
      nameOfHeader(Store.pathOf(P->Header)) != P->Header)
    return std::nullopt;
  Store.touch(P->Header);
  return P;
}

std::string Preludes::build(const Job &J, const std::string &Key) const {
  const Overlay None;
  const auto FS = makeIntrusiveRefCnt<RecordingFileSystem>(J.Directory, None);
  const std::string Path =
      Store.pathOf(Key + std::to_string(getpid()) + ".pch");
  if (Path.empty() || !buildPrelude(J, {}, Path, FS))
    return "";
  const std::string Inputs = pack(FS->inputs());
  const Prelude P{nameOfHeader(Path), digest(Inputs) + ".inputs"};
  if (sys::fs::rename(Path, Store.pathOf(P.Header)))
    return "";
  Store.store(P.Inputs, Inputs);
  Store.store(Key, pack(P));
  return pack(P);
}

void Preludes::prepare(ArrayRef<const Job *> Jobs, WorkerLimits Limits) {
  std::map<std::string, std::vector<const Job *>> Groups;
  for (const Job *J : Jobs)
    Groups[keyOf(*J)].push_back(J);
  std::vector<std::pair<std::string, const Job *>> Missing;
  for (const auto &[Key, Members] : Groups) {
    if (Ready.count(Key))
      continue;
    // For one file it pays only in later runs, and those are mostly of few
    // files.
    if (std::optional<Prelude> P = find(Key))
      Ready[Key] = std::move(*P);
    else if (Members.size() > 1 || (Store.isPersistent() && Groups.size() == 1))
      Missing.emplace_back(Key, Members.front());
  }
  runInChildren(
      Missing.size(), Limits,
      [&](size_t I) { return build(*Missing[I].second, Missing[I].first); },
      [&](size_t I, Expected<std::string> Bytes) {
        if (auto P = unpack<Prelude>(
                expectedToOptional(std::move(Bytes)).value_or("")))
          Ready[Missing[I].first] = std::move(*P);
      });
}

const Preludes::Prelude *Preludes::of(const Job &J) const {
  const auto It = Ready.find(keyOf(J));
  return It == Ready.end() ? nullptr : &It->second;
}

} // namespace cusym
