#include "analysis/LibraryModel.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

/// Whether \p Name is one of the space-separated \p Words.
static bool isOneOf(StringRef Name, StringRef Words) {
  return !Name.empty() && llvm::is_contained(llvm::split(Words, ' '), Name);
}

static constexpr llvm::StringLiteral ReadingAlgorithms =
    "accumulate adjacent_find all_of any_of binary_search count count_if equal "
    "equal_range find find_end find_first_of find_if find_if_not includes "
    "inner_product is_heap is_partitioned is_permutation is_sorted "
    "lexicographical_compare lower_bound max_element min_element "
    "minmax_element mismatch none_of reduce search transform_reduce "
    "upper_bound";
/// These read the range in their first two arguments and write elsewhere.
static constexpr llvm::StringLiteral CopyingAlgorithms =
    "adjacent_difference copy copy_backward copy_if copy_n exclusive_scan "
    "inclusive_scan merge move partial_sum remove_copy remove_copy_if "
    "replace_copy reverse_copy transform uninitialized_copy unique_copy";
static constexpr llvm::StringLiteral WritingAlgorithms =
    "fill fill_n for_each for_each_n generate generate_n iota iter_swap "
    "make_heap next_permutation nth_element partial_sort partition remove "
    "remove_if replace replace_if reverse rotate sequence shuffle sort "
    "sort_heap stable_partition stable_sort swap_ranges uninitialized_fill "
    "unique";

static bool isAlgorithm(StringRef Name) {
  return isOneOf(Name, ReadingAlgorithms) || isOneOf(Name, CopyingAlgorithms) ||
         isOneOf(Name, WritingAlgorithms);
}

static bool isInNamespace(const Decl &D, StringRef Name) {
  for (const DeclContext *DC = D.getDeclContext(); DC; DC = DC->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(DC);
        Namespace && Namespace->getName() == Name)
      return true;
  return false;
}

StringRef standardClass(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  return Record && Record->getIdentifier() &&
                 (isInNamespace(*Record, "std") ||
                  isInNamespace(*Record, "__gnu_cxx"))
             ? Record->getName()
             : "";
}

static bool isGpuLibrary(StringRef Name) {
  for (const StringRef Prefix :
       {"cuda", "cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse",
        "cutensor", "nccl", "npp", "nvjpeg", "cuMem"})
    if (Name.starts_with(Prefix))
      return true;
  return false;
}

/// The one constructor of \p Class that can take \p Count arguments.
static const CXXConstructorDecl *onlyConstructor(const CXXRecordDecl &Class,
                                                 size_t Count) {
  if (Class.hasInheritedConstructor() ||
      llvm::any_of(Class.decls(), [](const Decl *D) {
        const auto *Template = dyn_cast<FunctionTemplateDecl>(D);
        return Template &&
               isa<CXXConstructorDecl>(Template->getTemplatedDecl());
      }))
    return nullptr;
  SmallVector<const CXXConstructorDecl *, 2> Fits;
  for (const CXXConstructorDecl *Constructor : Class.ctors())
    if (Constructor->isUsed() && !Constructor->isImplicit() &&
        Constructor->getMinRequiredArguments() <= Count &&
        Count <= Constructor->getNumParams())
      Fits.push_back(Constructor);
  return Fits.size() == 1 ? Fits[0] : nullptr;
}

SmallVector<const CXXMethodDecl *, 2> elementFunctions(const Call &C) {
  const QualType Holder = C.Object ? C.Object->type() : C.At->type();
  if (!isOneOf(standardClass(Holder),
               "vector deque list optional unique_ptr shared_ptr"))
    return {};
  const auto *Instance =
      dyn_cast<ClassTemplateSpecializationDecl>(Holder->getAsCXXRecordDecl());
  const CXXRecordDecl *Element =
      Instance
          ? Instance->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl()
          : nullptr;
  if (!Element || !Element->hasDefinition() || isLibrary(*Element))
    return {};
  const bool IsSized =
      (C.At->is<CXXConstructExpr>() || C.name() == "resize") &&
      !C.Args.empty() && C.Args[0]->type()->isIntegerType() &&
      (C.Args.size() == 1 || C.Args[1]->is<CXXDefaultArgExpr>());
  const bool Forwards =
      isOneOf(C.name(), "emplace_back emplace_front make_unique make_shared") &&
      llvm::none_of(C.Args, [&](const Node *Argument) {
        return Argument->type()->getAsCXXRecordDecl() == Element;
      });
  // A smart pointer that is given its object may be given a deleter too.
  if (standardClass(Holder).ends_with("_ptr") && !Forwards)
    return {};
  SmallVector<const CXXMethodDecl *, 2> Run;
  if (IsSized || Forwards)
    Run.push_back(onlyConstructor(*Element, IsSized ? 0 : C.Args.size()));
  if (IsSized || Forwards || C.Callee->getOverloadedOperator() == OO_Equal ||
      isOneOf(C.name(), "assign clear erase insert pop_back pop_front "
                        "push_back reserve reset"))
    Run.push_back(Element->getDestructor());
  return Run;
}

bool isIdentity(const Call &C) {
  return C.Callee && C.Args.size() == 1 && isInNamespace(*C.Callee, "std") &&
         isOneOf(C.name(), "move forward as_const launder");
}

bool mayLaunch(const Call &C) {
  return C.At->is<CUDAKernelCallExpr>() ||
         (C.Callee && isLibrary(*C.Callee) &&
          !isInNamespace(*C.Callee, "std") &&
          (isGpuLibrary(C.name()) || !C.Callee->isExternC()) &&
          !C.Callee->hasAttr<CUDADeviceAttr>()) ||
         (C.Callee && (isInNamespace(*C.Callee, "thrust") ||
                       isInNamespace(*C.Callee, "cub")));
}

/// Whether the first argument is a Thrust policy whose type mentions \p System.
static bool hasPolicy(const Call &C, StringRef System) {
  if (C.Args.empty())
    return false;
  const std::string Type = C.Args[0]->type().getCanonicalType().getAsString();
  return StringRef(Type).contains("execution_policy") &&
         StringRef(Type).contains(System);
}

bool callsFunctorsOnHost(const Call &C) {
  if (isInNamespace(*C.Callee, "thrust"))
    return hasPolicy(C, "cpp::");
  return C.Callee->isInStdNamespace() &&
         (isAlgorithm(C.name()) || isOneOf(C.name(), "invoke apply async"));
}

static Fate::Kind accessThrough(QualType Pointee, const ASTContext &Ctx) {
  return Ctx.getBaseElementType(Pointee).isConstQualified()
             ? Fate::LibraryRead
             : Fate::LibraryWrite;
}

static LibraryEffect algorithmEffect(const Call &C, int Position,
                                     QualType Pointee) {
  const bool IsInput = isOneOf(C.name(), ReadingAlgorithms) ||
                       (isOneOf(C.name(), CopyingAlgorithms) && Position < 2);
  const bool ReturnsIterator = C.Callee->getASTContext().hasSameType(
                                   C.At->type(), C.Args[Position]->type()) ||
                               standardClass(C.At->type()) == "pair";
  return {IsInput ? Fate::LibraryRead
                  : accessThrough(Pointee, C.Callee->getASTContext()),
          ReturnsIterator};
}

/// The conversion in \p Format that takes the argument \p Number, from 0.
static char conversionOf(StringRef Format, int Number) {
  while (Format.contains('%')) {
    Format = Format.split('%').second;
    const StringRef Modifiers =
        Format.take_front(Format.find_first_not_of("-+ #0123456789.*hlLjzt'"));
    const char Conversion =
        Modifiers.size() < Format.size() ? Format[Modifiers.size()] : '\0';
    Format = Format.substr(Modifiers.size() + 1);
    Number -= static_cast<int>(Modifiers.count('*'));
    if (Conversion != '%' && Number-- == 0)
      return Conversion;
  }
  return '\0';
}

static LibraryEffect variadicEffect(const Call &C, int Position) {
  if (C.name().ends_with("scanf"))
    return {Fate::LibraryWrite};
  const int Named = static_cast<int>(C.Callee->getNumParams());
  const auto *Format =
      C.arg(Named - 1) ? C.arg(Named - 1)->core().as<StringLiteral>() : nullptr;
  if (!C.name().contains("printf") || !Format)
    return {Fate::Unknown};
  return {conversionOf(Format->getBytes(), Position - Named) == 's'
              ? Fate::LibraryRead
              : Fate::Compared};
}

static LibraryEffect gpuLibraryEffect(const Call &C, StringRef Parameter) {
  if (isOneOf(C.name(), "cudaPointerGetAttributes cudaGetFuncBySymbol") ||
      Parameter.contains_insensitive("symbol") ||
      Parameter.contains_insensitive("userData"))
    return {Fate::Compared};
  // Scalars and transfers may be on either side, by the handle's mode.
  const bool EitherSide =
      C.name().starts_with("cuda") || C.name().starts_with("cuMem") ||
      C.name().contains("Set") || C.name().contains("Get") ||
      C.name().contains("Host") || C.name().contains("Plan") ||
      C.name().contains("Create") || Parameter.contains_insensitive("host") ||
      isOneOf(Parameter, "alpha beta result a b c s param");
  return {EitherSide ? Fate::AnyMemory : Fate::Device};
}

static LibraryEffect thrustEffect(const Call &C, int Position,
                                  QualType Pointee) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(C.Callee);
  if (C.name() == "device_pointer_cast" || hasPolicy(C, "cuda") ||
      (Constructor && Constructor->getParent()->getName() == "device_ptr"))
    return {Fate::Device};
  if (C.name() == "raw_pointer_cast")
    return {std::nullopt, true};
  // Without a device policy, Thrust takes a raw pointer for host memory.
  if (isAlgorithm(C.name()))
    return algorithmEffect(C, Position, Pointee);
  return {Constructor && Constructor->getParent()->getName().ends_with("vector")
              ? Fate::LibraryRead
              : Fate::Unknown};
}

static LibraryEffect pointerEffect(const Call &C, int Position) {
  const FunctionDecl &Callee = *C.Callee;
  const ASTContext &Ctx = Callee.getASTContext();
  const QualType Type = C.Args[Position]->type();
  if (!Type->isPointerType())
    return {Fate::Unknown};
  const QualType Pointee = Type->getPointeeType();
  if (static_cast<unsigned>(Position) >= Callee.getNumParams())
    return variadicEffect(C, Position);
  const ParmVarDecl &Parameter = *Callee.getParamDecl(Position);
  if (isGpuLibrary(C.name()))
    return gpuLibraryEffect(C, Parameter.getName());
  if (C.name() == "make_cudaPitchedPtr")
    return {Fate::AnyMemory};
  if (isInNamespace(Callee, "cub"))
    return {Fate::Device};
  if (isInNamespace(Callee, "thrust"))
    return thrustEffect(C, Position, Pointee);

  const bool Returns = Callee.getReturnType()->isPointerType();
  if (Callee.isExternC() || Callee.getBuiltinID()) {
    StringRef Name = C.name();
    Name.consume_front("__builtin_");
    if (isOneOf(Name, "free realloc"))
      return {Fate::Freed};
    if (Pointee->isVoidType() && !Name.starts_with("MPI_") &&
        !isOneOf(Name,
                 "memcpy memmove memset memcmp memchr bzero bcopy fread "
                 "fwrite read write pread pwrite recv send qsort bsearch"))
      return {Pointee.isConstQualified() ? Fate::UnknownHandle : Fate::Unknown};
    // What an MPI call is given may be used after it returns, on either side.
    if (Name.starts_with("MPI_") || isOneOf(Name, "setbuf setvbuf strtok"))
      return {Fate::AnyMemory};
    // strtol and its kind hand back a pointer into their argument.
    return {accessThrough(Pointee, Ctx), Returns,
            llvm::any_of(C.Args, [](const Node *Argument) {
              const QualType Slot = Argument->core().type()->getPointeeType();
              return !Slot.isNull() && Slot->isPointerType();
            })};
  }
  // By reference, the pointer is a value to store or to look for.
  if (!isInNamespace(Callee, "std") || Parameter.getType()->isReferenceType())
    return {Fate::Unknown};
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (!Method && isAlgorithm(C.name()))
    return algorithmEffect(C, Position, Pointee);
  if (!Method && isOneOf(C.name(), "from_chars to_chars"))
    return {accessThrough(Pointee, Ctx), true};
  if (!Method && isOneOf(C.name(), "next prev"))
    return {std::nullopt, true};
  if (C.name() == "distance" ||
      (Callee.getOverloadedOperator() == OO_LessLess && Pointee->isVoidType()))
    return {Fate::Compared};
  const StringRef Class = Method ? Method->getParent()->getName() : "";
  const bool IsRange =
      isOneOf(Class, "vector deque list set multiset unordered_set valarray") &&
      llvm::count_if(C.Args, [&](const Node *Argument) {
        return Ctx.hasSameType(Argument->type(), Type);
      }) == 2;
  const bool IsText =
      Pointee->isAnyCharacterType() &&
      (Method ? Class == "basic_string" || Class.contains("stream")
              : Callee.isOverloadedOperator());
  if (IsRange || (IsText && Class == "basic_string"))
    return {Fate::LibraryRead};
  return {IsText ? accessThrough(Pointee, Ctx) : Fate::Unknown};
}

static LibraryEffect objectEffect(const Call &C) {
  const auto &Method = cast<CXXMethodDecl>(*C.Callee);
  if (Method.isStatic() || Method.getParent()->isEmpty() ||
      (Method.getParent()->getName() == "array" &&
       isOneOf(C.name(), "size max_size empty")))
    return {};
  if (Method.getParent()->getName() == "array" &&
      (Method.getOverloadedOperator() == OO_Subscript ||
       isOneOf(C.name(), "at front back data begin end cbegin cend")))
    return {std::nullopt, true};
  // A class of another library may be a handle that uploads itself.
  if (!isInNamespace(Method, "std") && !Method.isOverloadedOperator() &&
      !isa<CXXConversionDecl>(Method) && !isInNamespace(Method, "thrust"))
    return {Fate::Unknown};
  return {Method.isConst() ? Fate::LibraryRead : Fate::LibraryWrite,
          C.At->expr()->isGLValue() || C.At->type()->isPointerType()};
}

static LibraryEffect referenceEffect(const Call &C, const Node &Argument) {
  const FunctionDecl &Callee = *C.Callee;
  const bool IsStandard = isInNamespace(Callee, "std");
  if (C.name() == "get_device_address")
    return {Fate::Symbol};
  const VarDecl *Object = C.Object ? C.Object->core().variable() : nullptr;
  if (IsStandard && (isOneOf(C.name(), "size ssize empty") ||
                     (Object && Object->getName() == "ignore")))
    return {};
  if (C.name() == "cudaLaunchKernelEx" && Argument.type()->isArrayType())
    return {Fate::Device};
  if (isOneOf(C.name(), "addressof __addressof __builtin_addressof begin end "
                        "cbegin cend data get"))
    return {std::nullopt, true};
  const Fate::Kind Access =
      accessThrough(Argument.type(), Callee.getASTContext());
  const bool IsArray = Argument.type()->isArrayType();
  if (Callee.isOverloadedOperator() &&
      Callee.getOverloadedOperator() != OO_Call &&
      (!IsArray || Callee.getOverloadedOperator() == OO_GreaterGreater))
    return {Access};
  if (const std::optional<Call> Outer = Call::taking(C.At->outer());
      IsStandard && C.name() == "tie" && Outer && Outer->Callee &&
      Outer->Callee->getOverloadedOperator() == OO_Equal)
    return {Outer->Object == &C.At->outer() ? Fate::LibraryWrite
                                            : Fate::LibraryRead,
            true};
  if (isOneOf(C.name(), "min max clamp"))
    return {Fate::LibraryRead, C.At->expr()->isGLValue()};
  if (isOneOf(C.name(), "swap exchange") ||
      (!IsArray && isAlgorithm(C.name()) && Access == Fate::LibraryRead))
    return {Access};
  if (IsStandard && !IsArray &&
      isOneOf(C.name(), "push_back push_front push insert assign resize "
                        "make_pair make_tuple at contains erase abs real imag"))
    return {Fate::LibraryRead};
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Callee);
  const bool CopiesValue =
      Constructor && !IsArray && Access == Fate::LibraryRead &&
      (Constructor->isCopyConstructor() ||
       Constructor->getParent()->getName().ends_with("vector") ||
       Constructor->getParent()->getName() == "complex");
  // A pair of numbers, or a new number, can only copy its argument.
  const auto *Made = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      C.At->type()->getAsCXXRecordDecl());
  if (Made && !IsArray &&
      isOneOf(standardClass(C.At->type()),
              "pair optional unique_ptr shared_ptr") &&
      llvm::all_of(Made->getTemplateArgs().asArray(),
                   [](const TemplateArgument &A) {
                     return A.getKind() == TemplateArgument::Type &&
                            (A.getAsType()->isArithmeticType() ||
                             standardClass(A.getAsType()) == "default_delete");
                   }))
    return {Fate::LibraryRead};
  const bool EmplacesScalar =
      C.name() == "emplace_back" && C.At->type()->isArithmeticType();
  return {CopiesValue || EmplacesScalar ? Fate::LibraryRead : Fate::Unknown};
}

static LibraryEffect rangeEffect(const Call &C, StringRef Name,
                                 const Node &Argument) {
  const ASTContext &Ctx = C.Callee->getASTContext();
  const int Position = C.indexOf(Argument);
  const bool IsPair = Argument.type()->isPointerType() &&
                      Ctx.hasSameType(Argument.type(), C.Args[0]->type());
  const bool IsInput = Position == 0 || (Position == 1 && IsPair);
  const bool Copies = isOneOf(Name, CopyingAlgorithms);
  // Any other argument may be a value to store or to look for.
  if (!IsInput && !(Copies && Position == 1))
    return {Fate::Unknown};
  if (IsInput && (Copies || isOneOf(Name, ReadingAlgorithms)))
    return {Fate::LibraryRead, true};
  return {accessThrough(Argument.type()->isArrayType()
                            ? Argument.type()
                            : Argument.type()->getPointeeType(),
                        Ctx),
          true};
}

LibraryEffect libraryEffect(const Call &C, const Node &Argument,
                            bool ByPointer) {
  if (&Argument == C.Object)
    return objectEffect(C);
  // The algorithms of std::ranges are objects.
  if (const VarDecl *Object = C.Object ? C.Object->core().variable() : nullptr;
      Object && isInNamespace(*Object, "ranges") &&
      isAlgorithm(Object->getName()) &&
      (ByPointer ? Argument.type()->isPointerType()
                 : Argument.type()->isArrayType()))
    return rangeEffect(C, Object->getName(), Argument);
  return ByPointer ? pointerEffect(C, C.indexOf(Argument))
                   : referenceEffect(C, Argument);
}

} // namespace cusym
