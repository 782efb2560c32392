// What the functions and classes of the listed libraries do.
#include "cusym/runtime/Libraries.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/StringMap.h"

using namespace clang;

namespace cusym {

/// The other pointers of these libraries are on a side that depends on a mode
/// or a handle, or that nobody has looked up: a shadow is wrong there, but a
/// device address need not be right.
static constexpr DeviceParameters OnDevice[] = {
    {"cublas", "..M",
     "GetVector GetVectorAsync ?nrm2 ??nrm2 I?amax I?amin ?asum ??asum Nrm2Ex "
     "IamaxEx IaminEx AsumEx"},
    {"cublas", "...M", "GetMatrix GetMatrixAsync ?scal ??scal"},
    {"cublas", "....M", "SetVector SetVectorAsync ScalEx"},
    {"cublas", ".....M", "SetMatrix SetMatrixAsync"},
    {"cublas", "..M.M", "?dot ?dotu ?dotc ?copy ?swap ?rot ??rot ?rotm"},
    {"cublas", "..M..M", "DotEx DotcEx CopyEx SwapEx RotEx RotmEx"},
    {"cublas", "...M.M", "?axpy"},
    {"cublas", "....M..M", "AxpyEx"},
    {"cublas", "....M.M", "?syr ?her ?spr ?hpr"},
    {"cublas", "....M.M.M", "?ger ?geru ?gerc ?syr2 ?her2 ?spr2 ?hpr2 ?dgmm"},
    {"cublas", "....M.M..M", "?symv ?hemv"},
    {"cublas", "....MM..M", "?spmv ?hpmv"},
    {"cublas", ".....MM", "?tpmv ?tpsv"},
    {"cublas", ".....M.M", "?trmv ?trsv"},
    {"cublas", ".....M.M..M", "?gemv ?sbmv ?hbmv"},
    {"cublas", "......M.M", "?tbmv ?tbsv"},
    {"cublas", "......M..M", "?syrk ?herk"},
    {"cublas", "......M..M.M", "?geam"},
    {"cublas", "......M.M..M", "?syr2k ?her2k ?syrkx ?herkx ?symm ?hemm"},
    {"cublas", ".......M.M..M", "?gemm ?gemm3m ?gbmv"},
    {"cublas", ".......M..M...M", "GemmEx ?gemmEx ?gemmStridedBatched"},
    {"cublas", ".......M...M....M", "GemmStridedBatchedEx"},
    {"cublas", "........M.M", "?trsm"},
    {"cublas", "........M.M.M", "?trmm"},
    {"cufft", ".MM", "Exec?2? XtExec"},
    {"cufft", ".M", "SetWorkArea"},
    {"cusolver", "...M.M.M", "Dn?potrf"},
    {"cusolver", "...M.MMM", "Dn?getrf"},
    {"cusolver", "....M.M.M", "Dn?potrs"},
    {"cusolver", "....M.MM.M", "Dn?getrs"},
    {"cusolver", "...M.MM.M", "Dn?geqrf"},
    {"cusparse", "..M", "CreateDnVec CreateConstDnVec"},
    {"cusparse", "...MM", "CreateSpVec CreateConstSpVec"},
    {"cusparse", "....M", "CreateDnMat CreateConstDnMat"},
    {"cusparse", "....MMM",
     "CreateCs? CreateConstCs? CreateCoo CreateConstCoo"},
    {"nccl", "M", "Bcast Send Recv"},
    {"nccl", "MM",
     "AllGather AllReduce AlltoAll Broadcast Gather Reduce ReduceScatter "
     "Scatter"},
};

ArrayRef<DeviceParameters> deviceParameters() { return OnDevice; }

namespace {

struct TraitRow {
  /// Standard stands for Thrust too, which has the same names.
  Library In;
  Trait Has;
  llvm::StringLiteral Names;
};

} // namespace

constexpr Library Std = Library::Standard;

static constexpr TraitRow Traits[] = {
    {Std, Trait::ReadsRange,
     "accumulate adjacent_find all_of any_of binary_search count count_if "
     "equal equal_range find find_end find_first_of find_if find_if_not "
     "includes inner_product is_heap is_partitioned is_permutation is_sorted "
     "lexicographical_compare lower_bound max_element min_element "
     "minmax_element mismatch none_of reduce search transform_reduce "
     "upper_bound"},
    {Std, Trait::CopiesRange,
     "adjacent_difference copy copy_backward copy_if copy_n exclusive_scan "
     "inclusive_scan merge move partial_sum remove_copy remove_copy_if "
     "replace_copy reverse_copy transform uninitialized_copy unique_copy"},
    {Std, Trait::WritesRange,
     "fill fill_n for_each for_each_n generate generate_n iota iter_swap "
     "make_heap next_permutation nth_element partial_sort partition remove "
     "remove_if replace replace_if reverse rotate sequence shuffle sort "
     "sort_heap stable_partition stable_sort swap_ranges uninitialized_fill "
     "unique"},
    {Std, Trait::Invokes, "invoke apply async call_once"},
    {Std, Trait::InvokesOnce, "call_once"},
    {Std, Trait::Orders,
     "binary_search clamp equal_range includes is_sorted lower_bound make_heap "
     "max max_element merge min min_element minmax_element nth_element "
     "partial_sort pop_heap push_heap sort sort_heap stable_sort upper_bound "
     "map multimap multiset priority_queue set"},
    {Std, Trait::Equates,
     "adjacent_find count equal find mismatch remove replace search unique"},
    {Std, Trait::Sums, "accumulate inclusive_scan partial_sum reduce"},
    {Library::C, Trait::Invokes, "qsort bsearch exit"},
    {Std, Trait::Forwards, "move forward as_const launder"},
    {Std, Trait::Views,
     "addressof __addressof begin end cbegin cend data get next prev "
     "raw_pointer_cast"},
    {Library::C, Trait::Views, "addressof"},
    {Std, Trait::Starts, "data"},
    {Std, Trait::Selects, "at front back"},
    {Std, Trait::Measures, "size ssize length max_size empty distance"},
    {Std, Trait::Chooses, "min max clamp"},
    {Library::C, Trait::Chooses, "min max"},
    {Std, Trait::Exchanges, "swap exchange"},
    {Std, Trait::TakesValue,
     "push_back push_front push insert insert_or_assign assign resize "
     "make_pair "
     "make_tuple make_optional at contains erase abs real imag bit_cast"},
    {Std, Trait::Converts, "from_chars to_chars"},
    {Std, Trait::Ties, "tie"},
    {Std, Trait::Discards, "ignore"},
    {Std, Trait::Appends, "push_back emplace_back"},
    {Std, Trait::Finds, "at equal_range erase find lower_bound upper_bound"},
    {Std, Trait::Emplaces,
     "emplace emplace_back emplace_front try_emplace make_unique make_shared"},
    {Std, Trait::Resizes, "resize"},
    {Std, Trait::DestroysElements,
     "assign clear erase insert pop_back pop_front push_back reserve reset"},
    {Std, Trait::MayThrow,
     "at substr value stoi stol stoll stoul stoull stof stod stold"},

    {Library::C, Trait::CopiesBytes, "memcpy"},
    {Library::C, Trait::FillsBytes, "memset"},
    {Library::C, Trait::AccessesBytes,
     "memcpy memmove memset memcmp memchr bzero bcopy fread fwrite qsort "
     "bsearch"},
    {Library::System, Trait::AccessesBytes,
     "read write pread pwrite recv send"},
    {Library::C, Trait::KeepsPointer, "setbuf setvbuf strtok"},
    {Library::C, Trait::Prints,
     "printf fprintf sprintf snprintf dprintf asprintf __printf_chk "
     "__fprintf_chk __sprintf_chk __snprintf_chk vprintf vfprintf vsprintf "
     "vsnprintf vdprintf vasprintf"},
    {Library::C, Trait::Scans, "scanf fscanf sscanf"},
    {Library::C, Trait::Allocates, "malloc calloc"},
    {Library::C, Trait::Frees, "free realloc"},
    {Library::C, Trait::RunsAtExit, "atexit at_quick_exit"},
    {Library::C, Trait::PrecedesRuntime, "setenv putenv unsetenv"},
    {Library::System, Trait::PrecedesRuntime, "fork vfork daemon"},

    {Library::C, Trait::ReadsErrno, "__errno_location perror"},
    {Library::System, Trait::StartsThread, "pthread_create omp_get_thread_num"},
    {Std, Trait::StartsThread, "thread jthread async"},
    {Std, Trait::JoinsThread, "join future jthread"},
    {Library::System, Trait::JoinsThread, "pthread_join"},
    {Std, Trait::Locks, "lock lock_guard scoped_lock unique_lock"},
    {Library::System, Trait::Locks, "pthread_mutex_lock"},
    {Std, Trait::Unlocks, "unlock"},
    {Library::System, Trait::Unlocks, "pthread_mutex_unlock"},
    {Std, Trait::Idles, "sleep_for sleep_until yield now joinable"},
    {Library::System, Trait::Idles,
     "sleep usleep nanosleep clock clock_gettime time"},

    {Std, Trait::Reinterprets, "bit_cast"},
    {Library::Unlisted, Trait::Reinterprets,
     "__float_as_int __float_as_uint __int_as_float __uint_as_float "
     "__double_as_longlong __longlong_as_double __double2hiint __double2loint "
     "__hiloint2double"},
    {Library::Unlisted, Trait::Raises, "atomicAdd atomicOr"},
    {Library::Cuda, Trait::TakesSymbol, "get_device_address"},
    {Std, Trait::TakesDevicePointer, "device_pointer_cast device_ptr"},

    {Std, Trait::Vector, "vector"},
    {Std, Trait::FixedArray, "array initializer_list"},
    {Std, Trait::Iterator, "__normal_iterator __wrap_iter"},
    {Std, Trait::Allocator, "allocator default_delete"},
    {Std, Trait::OwnsElements,
     "vector deque list optional unique_ptr shared_ptr"},
    {Std, Trait::SmartPointer, "unique_ptr shared_ptr"},
    {Std, Trait::Points,
     "unique_ptr shared_ptr __shared_ptr __shared_ptr_access span mdspan "
     "basic_string_view reference_wrapper"},
    {Std, Trait::Tuple, "pair tuple"},
    {Std, Trait::Callable, "function"},
    {Std, Trait::HidesType, "any function shared_ptr __shared_ptr"},
    {Std, Trait::TakesRange,
     "vector deque list set multiset unordered_set valarray host_vector "
     "device_vector"},
    {Std, Trait::HoldsValues, "pair optional unique_ptr shared_ptr complex"},
    {Std, Trait::String, "basic_string"},
    {Std, Trait::Text, "basic_string_view"},
    {Std, Trait::Stream,
     "basic_istream basic_ostream basic_iostream basic_ifstream basic_ofstream "
     "basic_fstream basic_istringstream basic_ostringstream basic_stringstream "
     "basic_streambuf basic_ios ios_base"},
    {Std, Trait::Computes,
     "array vector deque list map set unordered_map unordered_set valarray "
     "pair tuple optional complex bitset span basic_string basic_string_view "
     "initializer_list allocator numeric_limits __normal_iterator __wrap_iter "
     "reverse_iterator back_insert_iterator back_inserter less greater plus "
     "multiplies mersenne_twister_engine linear_congruential_engine "
     "uniform_int_distribution uniform_real_distribution normal_distribution "
     "to_string getline setw setprecision setfill make_pair make_tuple tie abs "
     "real imag"},
};

bool hasTrait(const NamedDecl *D, Trait T) {
  static const auto ByName = [] {
    llvm::StringMap<SmallVector<const TraitRow *, 2>> Map;
    for (const TraitRow &Row : Traits)
      for (const StringRef Name : llvm::split(Row.Names, ' '))
        Map[Name].push_back(&Row);
    return Map;
  }();
  StringRef Name = D && D->getIdentifier() ? D->getName() : "";
  Name.consume_front("__builtin_");
  const auto It = ByName.find(Name);
  return It != ByName.end() &&
         llvm::any_of(It->second, [&](const TraitRow *Row) {
           if (Row->Has != T || !isLibrary(*D))
             return false;
           const Library Own = libraryOf(*D);
           // CUDA declares some of C's functions again, for the device.
           return Own == Row->In ||
                  (Own == Library::Thrust && Row->In == Std) ||
                  (Row->In == Library::C && D->hasAttr<CUDADeviceAttr>());
         });
}

bool hasTrait(QualType Class, Trait T) {
  return hasTrait(Class->getAsCXXRecordDecl(), T);
}

bool isPointerLike(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || libraryOf(*Class) != Library::Standard)
    return false;
  // Every view and its iterators, but not the objects that are algorithms.
  const auto *Home = dyn_cast<NamespaceDecl>(
      Class->getDeclContext()->getEnclosingNamespaceContext());
  return hasTrait(Class, Trait::Points) || hasTrait(Class, Trait::Iterator) ||
         (Home && Home->getName() == "ranges" && Class->hasDefinition() &&
          !Class->isEmpty());
}

bool isAlgorithm(const NamedDecl *D) {
  return hasTrait(D, Trait::ReadsRange) || hasTrait(D, Trait::CopiesRange) ||
         hasTrait(D, Trait::WritesRange);
}

} // namespace cusym
