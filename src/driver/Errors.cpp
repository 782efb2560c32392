#include "driver/Errors.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cusym {

static std::string cureFor(StringRef Text) {
  if (Text.starts_with("the parser crashed"))
    return "that is a fault in cusym or in clang; please report it";
  if (Text.contains("file not found"))
    return "install what provides the header, or give its folder with '-- -I "
           "FOLDER'; a generated header needs a build first";
  if (Text.contains("kernel launch from") ||
      Text.contains("__global__ function"))
    return "if kernels launch kernels, add -rdc=true after '--'";
  if (Text.contains("UTF-16") || Text.contains("UTF-32"))
    return "save the file as UTF-8";
  return "check that nvcc compiles the file with the flags that --verbose "
         "shows; a missing -D or -std can be added after '--'";
}

void ErrorLog::explain(Outcome &Result) const {
  if (Messages.empty())
    return;
  Result.Lacks = Missing.empty() ? "" : Missing.front();
  if (Result.Is == Outcome::PassedOver)
    return;
  Result.Is = Outcome::Failed;
  Result.Error = IsSetUpWrongly  ? Cause
                 : First.empty() ? Messages.front()
                                 : First;
  Result.Cause = Cause;
  Result.Cure = IsSetUpWrongly ? "" : cureFor(Cause);
  Result.AllErrors = Messages;
  Result.IsRefused = IsRefused;
}

void ErrorLog::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                const Diagnostic &Info) {
  if (Level == DiagnosticsEngine::Note && !AllPlaces.empty())
    Notes.emplace_back(AllPlaces.back(), Info.getLocation());
  // nvcc accepts these, and clang recovers from them without losing host code.
  if (Level < DiagnosticsEngine::Error ||
      llvm::is_contained<unsigned>(
          {diag::err_shared_var_init,
           diag::err_pp_file_not_found_angled_include_not_fatal,
           diag::err_cuda_nonstatic_constdev,
           diag::err_pragma_loop_compatibility,
           diag::err_requires_positive_value,
           diag::err_pragma_loop_precedes_nonloop},
          Info.getID()))
    return;
  MayBeAboutSides |= llvm::is_contained<unsigned>(
      {diag::err_cuda_ovl_target, diag::err_ref_bad_target,
       diag::err_member_decl_does_not_match,
       diag::err_ovl_no_viable_function_in_init,
       diag::err_ovl_no_viable_function_in_call,
       diag::err_ovl_no_viable_member_function_in_call,
       diag::err_ovl_ambiguous_call},
      Info.getID());
  MayBeAboutShortcuts |= Info.getLocation().isInvalid() ||
                         Info.getID() == diag::err_undefined_internal_type ||
                         (Info.getID() >= diag::DIAG_START_SERIALIZATION &&
                          Info.getID() < diag::DIAG_START_LEX);
  DiagnosticConsumer::HandleDiagnostic(Level, Info);
  IsRefused |= Info.getID() == diag::err_pp_hash_error;
  SmallString<256> Text;
  Info.FormatDiagnostic(Text);
  std::string &Message = Messages.emplace_back(Text);
  const bool IsMissing = Info.getID() == diag::err_pp_file_not_found;
  AllPlaces.emplace_back();
  if (Info.hasSourceManager() && Info.getLocation().isValid()) {
    const SourceManager &SM = Info.getSourceManager();
    const SourceLocation Place = SM.getFileLoc(Info.getLocation());
    if (const PresumedLoc At = SM.getPresumedLoc(Place); At.isValid())
      Message = (realPath(At.getFilename()) + ":" + Twine(At.getLine()) + ":" +
                 Twine(At.getColumn()) + ": " + Text)
                    .str();
    const std::string Name =
        Text.str().split('\'').second.rsplit('\'').first.str();
    IsSetUpWrongly |= Info.getID() == diag::err_pp_hash_error &&
                      isInside(SM.getFilename(Place), dialectFolder());
    AllPlaces.back() = SM.getExpansionLoc(Info.getLocation());
    if (IsMissing)
      Missing.push_back(*SM.getCharacterData(Place) == '<' ? "<" + Name + ">"
                                                           : '"' + Name + '"');
    else
      Places.push_back(SM.getExpansionLoc(Info.getLocation()));
    if (Info.getID() == diag::err_unknown_typename)
      MayHideVariable |=
          llvm::Regex(
              "^[A-Z0-9_]+ +[[:alnum:]_:<> ]+[ *]+[[:alnum:]_]+ *[[;=,]")
              .match(StringRef(SM.getCharacterData(Info.getLocation()))
                         .split('\n')
                         .first);
    if (Info.getID() == diag::err_undeclared_var_use) {
      const StringRef After = StringRef(SM.getCharacterData(Info.getLocation()))
                                  .substr(Name.size())
                                  .ltrim();
      if (After.starts_with("("))
        CallsUndeclared = true;
      else if (!After.starts_with("::"))
        Undeclared.push_back(Info.getLocation());
    }
  }
  if (First.empty() || (IsMissing && Missing.size() == 1 && !IsSetUpWrongly)) {
    First = Message;
    Cause = Text.str();
  }
}

} // namespace cusym
