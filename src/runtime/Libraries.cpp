// Tells libraries by their headers and namespaces.
#include "cusym/runtime/Libraries.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cusym {
namespace {

/// A library with a C interface. Its functions start with Prefix, and are
/// declared in one of Headers, where a last '*' stands for any ending.
struct Interface {
  Library Name;
  llvm::StringLiteral Prefix, Headers;
  /// Whether any `void *` is data, and not a handle or a callback's argument.
  bool VoidIsData = false;
};

} // namespace

static constexpr Interface Interfaces[] = {
    {Library::Cuda, "cu", "cuda.h cuda_runtime_api.h cuda_runtime.h"},
    {Library::Cuda, "hip", "hip_runtime_api.h"},
    {Library::Gpu, "hip", "hipblas* hipfft* hiprand.h hipsolver* hipsparse*",
     true},
    {Library::Gpu, "roc", "rocblas* rocfft* rocrand.h rocsolver* rocsparse*",
     true},
    {Library::Gpu, "cublas", "cublas*", true},
    {Library::Gpu, "cudnn", "cudnn*", true},
    {Library::Gpu, "cufft", "cufft*", true},
    {Library::Gpu, "curand", "curand.h", true},
    {Library::Gpu, "cusolver", "cusolver*", true},
    {Library::Gpu, "cusparse", "cusparse*", true},
    {Library::Gpu, "cutensor", "cutensor*", true},
    {Library::Gpu, "nccl", "nccl.h"},
    {Library::Gpu, "npp", "npp*", true},
    {Library::Gpu, "nvjpeg", "nvjpeg*"},
    {Library::Mpi, "MPI_", "mpi.h mpi_proto.h", true},
    {Library::C, "cblas_", "cblas* mkl_cblas.h gsl_cblas.h"},
    {Library::C, "LAPACKE_", "lapacke.h mkl_lapacke.h"},
    {Library::C, "fftw", "fftw3.h"},
    {Library::C, "",
     "assert.h ctype.h errno.h inttypes.h math.h mathcalls.h stdio.h stdio2.h "
     "stdlib.h string.h string_fortified.h strings.h strings_fortified.h "
     "wchar.h math_functions.h"},
    {Library::System, "",
     "dirent.h dlfcn.h fcntl.h getopt* libgen.h locale.h omp.h pthread.h "
     "resource.h sched.h semaphore.h signal.h socket.h stat.h sysinfo.h time.h "
     "unistd.h utsname.h"},
};

static StringRef headerOf(const Decl &D) {
  const SourceManager &SM = D.getASTContext().getSourceManager();
  return SM.getFilename(SM.getExpansionLoc(D.getLocation()));
}

static bool isInSystemHeader(const Decl &D) {
  return D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

static const Interface *interfaceOf(const FunctionDecl &Function) {
  if (!Function.getIdentifier() ||
      !Function.getDeclContext()->getRedeclContext()->isTranslationUnit())
    return nullptr;
  const FunctionDecl &First = *Function.getCanonicalDecl();
  // A project may have headers and helpers with the same names, but those are
  // C++ or have bodies.
  const bool IsSystem = isInSystemHeader(First);
  if (!IsSystem && (!Function.isExternC() || Function.isDefined()))
    return nullptr;
  const StringRef File = llvm::sys::path::filename(headerOf(First));
  for (const Interface &I : Interfaces)
    if (Function.getName().starts_with(I.Prefix) &&
        (IsSystem || !I.Prefix.empty()))
      for (StringRef Header : llvm::split(I.Headers, ' '))
        if (Header.consume_back("*") ? File.starts_with(Header)
                                     : File == Header)
          return &I;
  return nullptr;
}

/// The library that has a namespace around \p D, or that is one.
static Library libraryByNamespace(const Decl &D) {
  StringRef Outer, Inner;
  for (const DeclContext *Scope = isa<NamespaceDecl>(D) ? cast<DeclContext>(&D)
                                                        : D.getDeclContext();
       Scope; Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope);
        Namespace && !Namespace->isInline())
      Inner = std::exchange(Outer, Namespace->getName());
  const Library Found =
      llvm::StringSwitch<Library>(Outer)
          .Case("std", Library::Standard)
          .Case("__gnu_cxx", Library::Standard)
          .Case("cuda", Inner == "std" ? Library::Standard : Library::Cuda)
          .Case("thrust", Library::Thrust)
          .Case("cub", Library::Cub)
          .Default(Library::Unlisted);
  // A project may add to these namespaces, or have its own called cuda.
  if (Found == Library::Unlisted || isToolkitHeader(headerOf(D)))
    return Found;
  return Found == Library::Standard && isInSystemHeader(D) ? Found
                                                           : Library::Unlisted;
}

bool isToolkitHeader(StringRef Path) {
  const StringRef File = llvm::sys::path::filename(Path);
  return File.starts_with("__clang_cuda_") || File.starts_with("curand_") ||
         File == "device_launch_parameters.h" || File == "cusym_nvcc.h" ||
         File.starts_with("__clang_hip_") ||
         Path.contains("/hip/amd_detail/") || Path.contains("/thrust/") ||
         Path.contains("/cub/") || Path.contains("/cuda/std/") ||
         Path.contains("/cuda/__");
}

bool isPlatformHeader(StringRef Spelling) {
  return Spelling.starts_with("sys/") ||
         llvm::any_of(Interfaces, [&](const Interface &I) {
           return I.Prefix.empty() &&
                  llvm::is_contained(llvm::split(I.Headers, ' '), Spelling);
         });
}

Library libraryOf(const Decl &D) {
  if (const Library Found = libraryByNamespace(D); Found != Library::Unlisted)
    return Found;
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  if (const Interface *I = Function ? interfaceOf(*Function) : nullptr)
    return I->Name;
  return Function && Function->getBuiltinID() ? Library::C : Library::Unlisted;
}

bool isToolkitVariable(const VarDecl &Var) {
  return isInSystemHeader(Var) ? isToolkitHeader(headerOf(Var))
                               : libraryByNamespace(Var) != Library::Unlisted;
}

bool isLibrary(const Decl &D) {
  return isInSystemHeader(D) || libraryOf(D) != Library::Unlisted;
}

static bool matches(StringRef Name, StringRef Pattern) {
  return Name.size() == Pattern.size() &&
         llvm::all_of_zip(Name, Pattern, [](char Is, char Wanted) {
           return Wanted == '?' ? Is != 'X' : Is == Wanted;
         });
}

Role pointerRole(const FunctionDecl &Function, unsigned Parameter) {
  const Interface *I = interfaceOf(Function);
  if (!I || Parameter >= Function.getNumParams())
    return Role::Other;
  const StringRef Name =
      withoutSuffixes(Function.getName()).drop_front(I->Prefix.size());
  // cuBLAS's old interface has the same names, but no handle.
  const bool TakesHandle =
      llvm::sys::path::filename(headerOf(Function)) != "cublas.h";
  for (const DeviceParameters &Row : deviceParameters())
    if (TakesHandle && Row.Prefix == I->Prefix &&
        roleAt(Row.Roles, static_cast<int>(Parameter)) == Role::DeviceMemory &&
        llvm::any_of(llvm::split(Row.Names, ' '),
                     [&](StringRef Each) { return matches(Name, Each); }))
      return Role::DeviceMemory;
  const QualType Type = Function.getParamDecl(Parameter)->getType();
  return Type->isPointerType() && (I->VoidIsData || !Type->isVoidPointerType())
             ? Role::AnyMemory
             : Role::Other;
}

Policy policyOf(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || libraryOf(*Class) != Library::Thrust)
    return Policy::None;
  // An algorithm takes a policy as its base, whose argument is the policy.
  if (const auto *Base = dyn_cast<ClassTemplateSpecializationDecl>(Class);
      Base && Base->getName() == "execution_policy_base")
    Class = Base->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  Policy Found = Policy::None;
  Class->forallBases([&](const CXXRecordDecl *Base) {
    const auto *Home = dyn_cast<NamespaceDecl>(Base->getDeclContext());
    if (!Home || Base->getName() != "execution_policy")
      return true;
    const auto *Above = dyn_cast<NamespaceDecl>(Home->getParent());
    if (Home->getName() == "cuda_cub")
      Found = Policy::Device;
    else if (Above && Above->getName() == "cpp")
      Found = Policy::Host;
    else if (Found == Policy::None)
      Found = Policy::Unknown;
    return true;
  });
  return Found;
}

} // namespace cusym
