#include "driver/Errors.h"
#include "support/Files.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Config/llvm-config.h"

using namespace clang;

namespace cusym {
namespace {

struct Removal {
  /// How clang's message quotes the name, or its start.
  llvm::StringLiteral Quoted, What;
  unsigned Major;
  bool IsMember = false;
};

} // namespace

static constexpr Removal Removals[] = {
    {"'texture'", "texture references", 12},
    {"'textureReference'", "texture references", 12},
    {"'cudaBindTexture", "texture references", 12},
    {"'cudaUnbindTexture'", "texture references", 12},
    {"'surface'", "surface references", 12},
    {"'cudaBindSurfaceToArray'", "surface references", 12},
    {"'cudaThread", "the cudaThread functions", 13},
    {"'clockRate'", "the clock fields of cudaDeviceProp", 13, true},
    {"'memoryClockRate'", "the clock fields of cudaDeviceProp", 13, true},
    {"'deviceOverlap'", "several fields of cudaDeviceProp", 13, true},
    {"'computeMode'", "several fields of cudaDeviceProp", 13, true},
    {"'kernelExecTimeoutEnabled'", "several fields of cudaDeviceProp", 13,
     true},
    {"'cudaLaunchCooperativeKernelMultiDevice'", "multi-device launches", 13},
    {"'texture_fetch_functions.h'", "texture references", 12},
    {"'cudaMemAdvise'", "the form of cudaMemAdvise that takes a device number",
     13},
    {"'cudaMemPrefetchAsync'",
     "the form of cudaMemPrefetchAsync that takes a device number", 13},
    {"'cudaGraphAddDependencies'", "the graph functions that take no edge data",
     13},
    {"'nvToolsExt.h'", "version 2 of NVTX", 13},
    {"'cutil", "the cutil library", 5},
};

bool isRemoved(StringRef Name, bool IsMember) {
  return llvm::any_of(Removals, [&](const Removal &R) {
    StringRef Own = R.Quoted.drop_front();
    return R.IsMember == IsMember &&
           (Own.consume_back("'") ? Name == Own : Name.starts_with(Own));
  });
}

std::string FirstError::cureFor(StringRef Text) const {
  unsigned Major = 0;
  StringRef(CudaVersion).split('.').first.getAsInteger(10, Major);
  for (const Removal &R : Removals)
    if (Major >= R.Major && Text.contains(R.Quoted))
      return ("CUDA " + Twine(R.Major) + " removed " + R.What +
              ", and the toolkit in use is " + CudaVersion +
              "; pass --cuda-path for an older one, or port the code")
          .str();
  if (Major >= 13 && LLVM_VERSION_MAJOR < 22)
    return "this cusym is built on LLVM " LLVM_VERSION_STRING
           ", which cannot parse "
           "CUDA 13; pass --cuda-path for CUDA 12, or build cusym on LLVM 22";
  if (Text.contains("file not found"))
    return "give its folder with '-- -I FOLDER', or the build folder with -p; "
           "a "
           "generated header needs a build first";
  if (Text.contains("kernel launch from") ||
      Text.contains("__global__ function"))
    return "if kernels launch kernels, add -rdc=true after '--'";
  if (Text.contains("UTF-16") || Text.contains("UTF-32"))
    return "save the file as UTF-8";
  return "check that nvcc compiles the file with the same flags; a missing -D "
         "or "
         "-std can be added after '--'";
}

void FirstError::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                  const Diagnostic &Info) {
  // nvcc accepts these, and clang recovers from them without losing host code.
  if (Level < DiagnosticsEngine::Error ||
      llvm::is_contained<unsigned>({diag::err_shared_var_init,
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
  DiagnosticConsumer::HandleDiagnostic(Level, Info);
  if (!Message.empty())
    return;
  SmallString<256> Text;
  Info.FormatDiagnostic(Text);
  if (Info.hasSourceManager() && Info.getLocation().isValid()) {
    const SourceManager &SM = Info.getSourceManager();
    const PresumedLoc At = SM.getPresumedLoc(SM.getFileLoc(Info.getLocation()));
    if (At.isValid())
      Message = (realPath(At.getFilename()) + ":" + Twine(At.getLine()) + ":" +
                 Twine(At.getColumn()) + ": ")
                    .str();
  }
  Message += Text;
  Cure = cureFor(Text);
}

} // namespace cusym
