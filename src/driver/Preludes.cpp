#include "driver/Preludes.h"
#include "driver/Archive.h"
#include "driver/Parse.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace cusym {

static std::string flagsOf(const Job &J) {
  return pack(preludeCommand(J.Command));
}

/// The standard headers that enough of \p Jobs include to be worth compiling
/// once. None of these takes its meaning from macros that a file sets first.
static std::vector<std::string> commonHeaders(ArrayRef<const Job *> Jobs) {
  constexpr llvm::StringLiteral Candidates[] = {
      "algorithm",     "array",   "chrono",   "complex", "fstream",
      "functional",    "iomanip", "iostream", "map",     "memory",
      "numeric",       "random",  "set",      "sstream", "string",
      "unordered_map", "vector"};
  constexpr unsigned Enough = 8;
  std::map<StringRef, unsigned> Users;
  for (const Job *J : Jobs)
    if (const std::optional<std::string> Text =
            expectedToOptional(readText(J->File, Mebibyte)))
      for (const StringRef Name : Candidates)
        Users[Name] +=
            StringRef(*Text).contains(("#include <" + Name + ">").str());
  std::vector<std::string> Headers;
  for (const auto &[Name, Count] : Users)
    if (Count >= Enough)
      Headers.push_back(Name.str());
  return Headers;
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

std::string Preludes::build(const Job &J, ArrayRef<std::string> Headers,
                            const std::string &Key) const {
  const Overlay None;
  const auto FS = makeIntrusiveRefCnt<RecordingFileSystem>(J.Directory, None);
  const std::string Path =
      Store.pathOf(Key + std::to_string(getpid()) + ".pch");
  if (Path.empty() || !buildPrelude(J, Headers, Path, FS))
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
    Groups[flagsOf(*J)].push_back(J);
  struct Order {
    const Job *For;
    std::vector<std::string> Headers;
    std::string Key;
  };
  std::vector<Order> Missing;
  for (const auto &[Flags, Members] : Groups) {
    if (Ready.count(Flags))
      continue;
    const std::vector<std::string> Headers = commonHeaders(Members);
    const std::string Key = Store.key(Flags + pack(Headers)) + ".prelude";
    // For one file it pays only in later runs, and those are mostly of few
    // files.
    if (std::optional<Prelude> P = find(Key))
      Ready[Flags] = std::move(*P);
    else if (Members.size() > 1 || (Store.isPersistent() && Groups.size() == 1))
      Missing.push_back({Members.front(), Headers, Key});
  }
  runInChildren(
      Missing.size(), Limits,
      [&](size_t I) {
        return build(*Missing[I].For, Missing[I].Headers, Missing[I].Key);
      },
      [&](size_t I, Expected<std::string> Bytes) {
        if (auto P = unpack<Prelude>(
                expectedToOptional(std::move(Bytes)).value_or("")))
          Ready[flagsOf(*Missing[I].For)] = std::move(*P);
      });
}

const Preludes::Prelude *Preludes::of(const Job &J) const {
  const auto It = Ready.find(flagsOf(J));
  return It == Ready.end() ? nullptr : &It->second;
}

} // namespace cusym
