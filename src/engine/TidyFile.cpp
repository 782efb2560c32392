#include "engine/TidyFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using clang::tidy::ClangTidyOptions;

namespace cusym {
namespace {

class Reader {
public:
  explicit Reader(yaml::Stream &In) : In(In) {}

  ClangTidyOptions read(yaml::Node *Root) {
    eachPair(Root, [&](StringRef Key, yaml::Node *Value) {
      if (Key == "Checks")
        Options.Checks = text(Value);
      else if (Key == "WarningsAsErrors")
        Options.WarningsAsErrors = text(Value);
      else if (Key == "HeaderFilterRegex")
        Options.HeaderFilterRegex = text(Value);
      else if (Key == "ExcludeHeaderFilterRegex")
        Options.ExcludeHeaderFilterRegex = text(Value);
      else if (Key == "InheritParentConfig")
        Options.InheritParentConfig = yaml::parseBool(text(Value));
      else if (Key == "CheckOptions")
        readCheckOptions(Value);
    });
    return Options;
  }

private:
  /// The items of a list are joined with commas.
  std::string text(yaml::Node *Value) {
    SmallString<64> Storage;
    if (auto *Scalar = dyn_cast_or_null<yaml::ScalarNode>(Value))
      return Scalar->getValue(Storage).str();
    if (auto *Block = dyn_cast_or_null<yaml::BlockScalarNode>(Value))
      return Block->getValue().str();
    std::vector<std::string> Items;
    if (auto *List = dyn_cast_or_null<yaml::SequenceNode>(Value))
      for (yaml::Node &Item : *List)
        Items.push_back(text(&Item));
    else if (Value && !isa<yaml::NullNode>(Value))
      In.printError(Value, "expected a text or a list");
    return join(Items, ",");
  }

  void eachPair(yaml::Node *Value,
                function_ref<void(StringRef, yaml::Node *)> Visit) {
    if (auto *Map = dyn_cast_or_null<yaml::MappingNode>(Value))
      for (yaml::KeyValueNode &Pair : *Map) {
        const std::string Key = text(Pair.getKey());
        Visit(Key, Pair.getValue());
      }
    else if (Value && !isa<yaml::NullNode>(Value))
      In.printError(Value, "expected keys with values");
  }

  /// They are a mapping, or a list of "key" and "value" pairs.
  void readCheckOptions(yaml::Node *All) {
    auto Set = [&](StringRef Name, StringRef Value) {
      Options.CheckOptions[Name] = ClangTidyOptions::ClangTidyValue(Value);
    };
    auto *List = dyn_cast_or_null<yaml::SequenceNode>(All);
    if (!List)
      return eachPair(All, [&](StringRef Name, yaml::Node *Value) {
        Set(Name, text(Value));
      });
    for (yaml::Node &Item : *List) {
      StringMap<std::string> Fields;
      eachPair(&Item, [&](StringRef Key, yaml::Node *Value) {
        Fields[Key] = text(Value);
      });
      Set(Fields["key"], Fields["value"]);
    }
  }

  yaml::Stream &In;
  ClangTidyOptions Options;
};

} // namespace

Expected<ClangTidyOptions> readTidyFile(MemoryBufferRef Text) {
  SourceMgr Sources;
  std::string Complaint;
  Sources.setDiagHandler(
      [](const SMDiagnostic &D, void *Into) {
        if (auto &First = *static_cast<std::string *>(Into); First.empty())
          First = (Twine(D.getLineNo()) + ": " + D.getMessage()).str();
      },
      &Complaint);
  yaml::Stream In(Text, Sources);
  ClangTidyOptions Options = Reader(In).read(In.begin()->getRoot());
  if (Complaint.empty())
    return Options;
  return createStringError(Text.getBufferIdentifier() + ":" + Complaint);
}

} // namespace cusym
