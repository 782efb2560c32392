// SARIF 2.1.0, with the parts that GitHub code scanning requires.
#include "Build.h"
#include "report/Formats.h"
#include "support/Files.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace cusym {

std::string uriOf(StringRef Path) {
  std::string Uri;
  for (const char C : Path)
    Uri += isAlnum(C) || StringRef("/-._~").contains(C)
               ? std::string(1, C)
               : "%" + toHex(StringRef(&C, 1));
  return Uri;
}

static Object artifact(StringRef File, StringRef Root) {
  if (!isInside(File, Root))
    return Object{{"uri", "file://" + uriOf(File)}};
  return Object{{"uri", uriOf(relativePath(File, Root))},
                {"uriBaseId", "SRCROOT"}};
}

/// Square brackets would make a link, and braces a placeholder.
static std::string escaped(StringRef Text) {
  std::string Escaped;
  for (const char C : asUtf8(Text)) {
    if (C == '[' || C == ']')
      Escaped += '\\';
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return Escaped;
}

static Object message(StringRef Text) {
  return Object{{"text", escaped(Text)}};
}

static int64_t characterColumn(const Position &At, uint32_t ByteColumn) {
  return 1 + count_if(asUtf8(At.Text.get().take_front(ByteColumn - 1)),
                      [](char C) { return (C & 0xc0) != 0x80; });
}

static Object region(const Position &From, const Position &To,
                     uint32_t EndColumn) {
  return Object{{"startLine", From.Line},
                {"startColumn", characterColumn(From, From.Column)},
                {"endLine", To.Line},
                {"endColumn", characterColumn(To, EndColumn)}};
}

static Object location(const Position &At, StringRef Root) {
  return Object{
      {"physicalLocation", Object{{"artifactLocation", artifact(At.File, Root)},
                                  {"region", region(At, At, At.EndColumn)}}}};
}

static Object sarifFix(const Finding &F, StringRef Root) {
  MapVector<StringRef, Array> ByFile;
  for (const TextEdit &E : F.Edits)
    ByFile[E.File].push_back(
        Object{{"deletedRegion", region(E.From, E.To, E.To.Column)},
               {"insertedContent", Object{{"text", asUtf8(E.Text)}}}});
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File, Root)},
                             {"replacements", std::move(Replacements)}});
  return Object{{"description", message(F.FixText)},
                {"artifactChanges", std::move(Changes)}};
}

static Object resultOf(const Finding &F, StringRef Key, StringRef Root) {
  Array Related;
  // GitHub shows a related location only if the message links to it.
  std::string Text = escaped(F.Message);
  for (const Note &N : F.Notes) {
    Text += "\n[" + escaped(N.Message) + "](" + utostr(Related.size()) + ")";
    Object Entry = location(N.At, Root);
    Entry["id"] = Related.size();
    Entry["message"] = message(N.Message);
    Related.push_back(std::move(Entry));
  }
  Object Result{{"ruleId", F.Check},
                {"level", F.IsError ? "error" : "warning"},
                {"message", Object{{"text", std::move(Text)}}},
                {"locations", Array{location(F.At, Root)}},
                {"relatedLocations", std::move(Related)},
                {"partialFingerprints", Object{{"cusym/v1", Key.str()}}}};
  if (!F.Edits.empty())
    Result["fixes"] = Array{sarifFix(F, Root)};
  return Result;
}

/// What the run says of the code that it did not read or follow.
static Array notificationsOf(const Results &R) {
  Array All;
  auto Add = [&](StringRef Kind, StringRef Level, StringRef Text,
                 StringRef File, uint32_t Line = 0) {
    Object Place{{"artifactLocation", artifact(File, R.Top)}};
    if (Line)
      Place["region"] = Object{{"startLine", Line}};
    All.push_back(Object{
        {"descriptor", Object{{"id", Kind}}},
        {"level", Level},
        {"message", message(Text)},
        {"locations", Array{Object{{"physicalLocation", std::move(Place)}}}}});
  };
  // By the standard, a notification of the level "error" means a failed run.
  for (const Failure &F : R.Failures)
    Add("failure", R.HasFailed ? "error" : "warning", F.Message, F.File);
  for (const Lack &L : R.LackingHeaders)
    Add("lackingHeader", "note", L.Header + " was not found", L.File);
  for (const UncheckedFile &F : R.Unchecked)
    Add("unchecked", "note", "not checked: " + F.Reason, F.File);
  for (const UnfollowedFunction &F : R.Unfollowed)
    Add("unfollowed", "note",
        "'" + F.Function + "' was not followed in full: " + F.Reason, F.File,
        F.Line);
  return All;
}

void printSarif(const Results &R, raw_ostream &OS) {
  Array Rules, Found;
  for (const CheckPage &Page : checkPages())
    Rules.push_back(Object{
        {"id", Page.Name},
        {"shortDescription", Object{{"text", Page.Summary}}},
        {"fullDescription", Object{{"text", Page.Summary}}},
        {"help", Object{{"text", Page.Markdown}, {"markdown", Page.Markdown}}},
        {"defaultConfiguration", Object{{"level", "warning"}}},
        {"properties", Object{{"tags", Array{"correctness", "cuda"}}}}});
  const std::vector<std::string> Keys = fingerprints(R.Findings, R.Top);
  for (const auto &[F, Key] : zip(R.Findings, Keys))
    Found.push_back(resultOf(F, Key, R.Top));
  Object Run{
      {"tool", Object{{"driver", Object{{"name", "cusym"},
                                        {"version", CUSYM_VERSION},
                                        {"rules", std::move(Rules)}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"originalUriBaseIds",
       Object{{"SRCROOT",
               Object{{"uri", "file://" + uriOf(StringRef(R.Top).rtrim('/')) +
                                  "/"}}}}},
      {"invocations",
       Array{Object{{"executionSuccessful", !R.HasFailed},
                    {"toolExecutionNotifications", notificationsOf(R)}}}},
      {"results", std::move(Found)}};
  OS << formatv(
      "{0:2}\n",
      json::Value(
          Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Array{std::move(Run)}}}));
}

} // namespace cusym
