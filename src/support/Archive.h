// A byte format for what passes between processes and into the cache. Source
// text need not be UTF-8, which rules out JSON. Only the build that wrote an
// archive reads it.
//
// A string ends with two null bytes, and a null byte within it is followed by a
// one. With no length in front, a path can be replaced in a finished archive.
#ifndef CUSYM_SUPPORT_ARCHIVE_H
#define CUSYM_SUPPORT_ARCHIVE_H

#include "support/SharedText.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace cusym {

/// A struct takes part by having `template <class A> void visit(A &)`.
class Packer {
public:
  template <class... T> void operator()(T &...Values) { (put(Values), ...); }
  std::string Bytes;

private:
  template <class T> void put(T &Value) {
    if constexpr (std::is_scalar_v<T>)
      Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
    else
      Value.visit(*this);
  }
  void put(std::string &Text) {
    llvm::StringRef Rest = Text;
    for (size_t Null = 0; (Null = Rest.find('\0')) != llvm::StringRef::npos;
         Rest = Rest.substr(Null + 1))
      Bytes.append(Rest.begin(), Rest.begin() + Null + 1).push_back(1);
    Bytes.append(Rest.begin(), Rest.end()).append(2, '\0');
  }
  template <class T> void put(std::vector<T> &List) {
    size_t Size = List.size();
    put(Size);
    for (T &Item : List)
      put(Item);
  }
  void put(SharedText &Shared) {
    auto [Entry, IsNew] =
        Numbers.try_emplace(Shared.get().data(), Numbers.size());
    put(Entry->second);
    if (!IsNew)
      return;
    std::string Text = Shared.get().str();
    put(Text);
  }

  llvm::DenseMap<const char *, size_t> Numbers;
};

using StringEdit = llvm::function_ref<std::string(llvm::StringRef)>;

class Unpacker {
public:
  Unpacker(llvm::StringRef Bytes, StringEdit Edit) : Bytes(Bytes), Edit(Edit) {}
  template <class... T> void operator()(T &...Values) { (get(Values), ...); }
  bool isComplete() const { return !Short && Bytes.empty(); }

private:
  llvm::StringRef take(size_t Size) {
    Short |= Size > Bytes.size();
    const llvm::StringRef Front = Bytes.take_front(Size);
    Bytes = Bytes.substr(Size);
    return Front;
  }
  template <class T> void get(T &Value) {
    if constexpr (std::is_scalar_v<T>) {
      const llvm::StringRef Raw = take(sizeof Value);
      if (!Short)
        std::memcpy(&Value, Raw.data(), Raw.size());
    } else {
      Value.visit(*this);
    }
  }
  void get(std::string &Text) {
    Text.clear();
    for (;; Text.push_back('\0')) {
      Text += take(Bytes.find('\0'));
      if (const llvm::StringRef Mark = take(2); Short || !Mark[1])
        break;
    }
    if (Edit)
      Text = Edit(Text);
  }
  template <class T> void get(std::vector<T> &List) {
    size_t Size = 0;
    for (get(Size); Size > 0 && !Short; --Size)
      get(List.emplace_back());
  }
  void get(SharedText &Shared) {
    size_t Number = 0;
    get(Number);
    if (Number >= Texts.size()) {
      std::string Text;
      get(Text);
      Number = Texts.size();
      Texts.emplace_back(Text);
    }
    Shared = Texts[Number];
  }

  std::vector<SharedText> Texts;
  llvm::StringRef Bytes;
  StringEdit Edit;
  bool Short = false;
};

template <class T> std::string pack(T Value) {
  Packer P;
  P(Value);
  return std::move(P.Bytes);
}

/// Each string goes through \p Edit, if there is one.
template <class T>
std::optional<T> unpack(llvm::StringRef Bytes, StringEdit Edit = nullptr) {
  T Value;
  Unpacker U(Bytes, Edit);
  U(Value);
  return U.isComplete() ? std::optional(std::move(Value)) : std::nullopt;
}

} // namespace cusym

#endif
