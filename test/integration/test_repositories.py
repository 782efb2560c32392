"""Reading a repository as it is cloned: no database, old API, missing libraries, other #ifs."""

import json
import os
from pathlib import Path

import pytest
from support import FAULTY, FIXED, NVCC, TIDY, cusym, database, reports, run, write

USE = "void f() {\n  x = 1;\n}\n"
VARIABLE = "__device__ int x;\n"
GUARDED = "#if WANTED == 2\n" + FAULTY + "#endif\n"
WRITE = [("a.cu", 3, "host-write")]


@pytest.mark.parametrize(
    "spelling",
    [
        '"lib/state.h"',
        "<lib/state.h>",
        '"lib\\state.h"',
        "<LIB\\State.H>",
        '"/home/author/demo/include/lib/state.h"',
        '"C:\\Users\\author\\demo\\lib\\state.h"',
        '"../../../lib/state.h"',
    ],
)
def test_finds_its_own_header_however_it_is_spelt(spelling):
    write("include/lib/state.h", '#include "part.h"\ninline void g() { x = 2; }\n')
    write("include/lib/part.h", VARIABLE)
    write("src/a.cu", f"#include {spelling}\n" + USE)
    assert reports(cusym(status=1)) == [*WRITE, ("state.h", 2, "host-write")]
    cusym("--fix", status=0)


def test_takes_the_nearest_header_and_prefers_it_to_the_systems():
    for name, size in [("one", 1), ("two", 2)]:
        write(f"{name}/include/error.h", f"#define SIZE {size}\n")
        write(f"{name}/src/a.cu", f'#include "error.h"\nstatic_assert(SIZE == {size});\n' + FAULTY)
    write("windows/stdint.h", "#error\n")
    write("b.cu", '#include "stdint.h"\n#include <stdint.h>\n')
    assert "-iquote" in cusym("--verbose", status=1).stderr
    assert "but may be two/include/error.h" in cusym("--fix", status=1).stdout
    write(
        "one/Makefile", "TOP := $(shell git rev-parse)\n%.o: %.cu\n\tnvcc -I$(TOP)/one/include $<\n"
    )
    assert "1 fixed" in cusym("--fix", status=1).stderr


def test_finds_headers_in_hundreds_of_folders():
    for number in range(200):
        write(f"m{number}/include/types.h", f'#include "size.h"\ntypedef char T{number}[SIZE];\n')
        write(f"m{number}/include/size.h", f"#undef SIZE\n#define SIZE {number + 1}\n")
        write(f"m{number}/src/api{number}.h", '#include "types.h"\n')
    text = "".join(
        f'#include "api{n}.h"\nstatic_assert(sizeof(T{n}) == {n + 1});\n' for n in range(200)
    )
    write("a.cu", FAULTY + text)
    assert reports(cusym(status=1)) == [("a.cu", 3, "host-write")]


def test_a_makefile_for_hip_is_no_source():
    write("makefile.hip", "CC = hipcc\nall: a\n")
    write("a.cu", "__global__ void k() {}\n")
    assert "not checked" not in cusym(status=0).stderr


def test_a_new_nearer_header_is_noticed_despite_the_cache():
    write("src/a.cu", '#include "state.h"\n' + USE)
    write("far/away/state.h", "int x;\n")
    cusym(status=0)
    write("src/near/state.h", VARIABLE)
    cusym(status=1)


def test_reads_a_generated_header_from_its_template():
    write("config.h.in", "#cmakedefine FAST\n#cmakedefine01 SLOW\n#define LEVEL @LEVEL@\n")
    write(
        "a.cu",
        '#include "config.h"\n'
        + USE.replace("1", "LEVEL + SLOW").replace("void", VARIABLE.strip() + " void"),
    )
    assert reports(cusym(status=1)) == WRITE
    write("a.cu", '#include "config.h"\n__constant__ int a[LEVEL * SLOW];\n')
    cusym(status=2)
    write("CMakeLists.txt", 'set(LEVEL 4 CACHE STRING "")\noption(SLOW "" ON)\n')
    cusym(status=0)


VCXPROJ = """<Project><ItemDefinitionGroup><ClCompile>
<PreprocessorDefinitions>WIN32;WANTED=2;%(PreprocessorDefinitions)</PreprocessorDefinitions>
</ClCompile></ItemDefinitionGroup><ItemGroup><CudaCompile Include="..\\src\\a.cu" /></ItemGroup>
</Project>"""


@pytest.mark.parametrize(
    ("name", "text", "is_stated"),
    [
        ("Makefile", "N = 2\nF = -O2 \\\n -DWANTED=$(N)\n%.o: %.cu\n\tnvcc $(F) -c $<\n", True),
        ("Makefile", "NVCC := $(shell which nvcc)\na: src/a.cu\n\t$(NVCC) -DWANTED=2 $<\n", True),
        ("Makefile", "ifeq ($(A),)\nF += -DWANTED=2\nendif\n%.o: %.cu\n\tnvcc $(F) $<\n", True),
        ("Makefile", "ifdef A\nF += -DWANTED=2\nendif\n%.o: %.cu\n\tnvcc $(F) $<\n", False),
        ("Makefile", "F = -DWANTED=$(shell touch ran; echo 2)\n%.o: %.cu\n\tnvcc $(F) $<\n", None),
        ("Makefile", "F = $(F) $(F)\nb: b.cu\n\tnvcc $(F) -DWANTED=2 b.cu\n", False),
        ("CMakeLists.txt", "set(N 2)\nadd_compile_definitions(WANTED=${N})\n", True),
        (
            "CMakeLists.txt",
            "add_library(t src/a.cu)\ntarget_compile_options(t PUBLIC -DWANTED=2)",
            True,
        ),
        (
            "CMakeLists.txt",
            "add_library(t b.cu)\ntarget_compile_options(t PUBLIC -DWANTED=2)",
            False,
        ),
        ("CMakeLists.txt", 'option(A "" OFF)\nif(A)\nadd_definitions(-DWANTED=2)\nendif()', False),
        ("CMakeLists.txt", 'add_definitions(-DWANTED=2 -DNAME="a b")\n', True),
        ("setup.py", "setup(define_macros=[('WANTED', '2')])\n", True),
        ("setup.py", "if debug:\n    flags += ['-DWANTED=2']\n", None),
        ("build.sh", 'F="-DWANTED=2 -O2"\nnvcc $F src/a.cu\n', True),
        ("msvc/a.vcxproj", VCXPROJ, True),
    ],
)
def test_takes_the_macros_that_a_build_file_states(name, text, is_stated):
    write(
        "src/a.cu", "#ifdef WIN32\n#error\n#elif defined NAME\nauto n = NAME;\n#endif\n" + GUARDED
    )
    write(name, text.replace("\n", "\r\n"))
    said = cusym("--verbose", status=int(is_stated is not False)).stderr
    assert (f"{name} gives" in said) == bool(is_stated)
    assert ("undecided: WANTED" in said) == (is_stated is None)
    cusym("--", "-DWANTED=1", status=0)
    assert not Path("ran").exists()


def test_looks_in_the_active_python_environment(tmp_path):
    write(tmp_path / "env/lib/python3.12/site-packages/torch/include/torch/all.h", "using T = int;")
    write("a.cu", "#include <torch/all.h>\n__device__ T x;\nvoid f() { x = 1; }\n")
    cusym(status=2)
    assert (
        reports(cusym(env=os.environ | {"VIRTUAL_ENV": str(tmp_path / "env")}, status=1)) == WRITE
    )


OLD = """texture<uchar4, 2, cudaReadModeNormalizedFloat> image;
surface<void, 2> canvas;
__global__ void k() {
  float w = tex2D(image, 0, 0).w;
#if __clang_major__ > 19 // It has no functions for surfaces.
  surf2Dwrite(w, canvas, 0, 0);
#endif
}
int bind(cudaArray *a, cudaDeviceProp p) {
  image.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(image, a);
  cudaBindSurfaceToArray(canvas, a);
  cudaThreadSynchronize();
  return p.clockRate + p.deviceOverlap + cudaPointerAttributes().isManaged;
}
"""


def test_reads_and_fixes_code_for_an_older_toolkit():
    write("src/a.cu", '#include "old.h"\n' + FAULTY)
    write("include/old.h", OLD)
    own = "#if CUDART_VERSION >= 13000\nint cudaThreadExit() { return texture; }\n#endif\n"
    write("b.cu", "unsigned texture, surface;\n" + own + FAULTY)
    cusym("compdb", status=0)
    assert len(reports(run(*TIDY, "-p", "build/cusym", "src/a.cu", "b.cu", status=0))) == 2
    cusym("--fix", status=0)
    assert Path("src/a.cu").read_text().endswith(FIXED)


@pytest.mark.parametrize(
    ("code", "check"),
    [
        ("void f(cv::Mat m) { x = 1; }", "host-write"),
        ("cv::Mat f() { x = 1; return {}; }", "host-write"),
        ("KERNEL f() { x = 1; }", None),
        ("void f() { x = cv::count(); }", "host-write"),
        ("struct S : cv::Base { cv::Mat m; int f() { return x; } };", "host-read"),
        ("void f(cv::Mat m) { CHECK(cudaMemcpyToSymbol(&x, m.data, 4)); }", "invalid-argument"),
        ("void f(cv::Mat m) { cudaMemcpyToSymbol(x, m.data, 8); }", "copy-overflow"),
        ("void f(cv::Mat m) { cudaMemcpyToSymbol(x, m.data, m.size()); }", None),
        ("CV_DEVICE void f() { x = 1; }", None),
        ("void f() { CV_UPLOAD(x, 1); }", None),
        ("__device__ cv::Vec y; void f() { y = 0; }", None),
    ],
)
def test_a_missing_library_hides_only_what_depends_on_it(code, check):
    write("a.cu", "#include <absent/cv.hpp>\n" + VARIABLE + code)
    assert reports(cusym(status=2)) == [("a.cu", 3, check)] * bool(check)


@pytest.mark.parametrize("options", [[], ["--no-shortcuts"]])
@pytest.mark.parametrize(
    ("text", "is_clean"),
    [
        ("#include <absent.h>\nvoid f(Image i) { show(i); }\n", True),
        ("#include <absent.h>\n" + VARIABLE + "__global__ void k(Image) { x = 1; }\n", True),
        ('#include "absent.h"\nvoid f() { check(cudaFree(0)); }\n', True),
        ('#include "absent.h"\nvoid f() { check(gain); }\n', False),
        ("#include <absent.h>\nLIB_CONSTANT float c[4];\nvoid f() { c[0] = 1; }\n", False),
        ('#include "absent.cuh"\nvoid f() { check(0); }\n', False),
    ],
)
def test_counts_apart_the_files_that_could_hold_no_finding(text, is_clean, options):
    write("a.cu", text)
    result = json.loads(cusym("--format=json", *options, status=0 if is_clean else 2).stdout)
    assert (result["passedOver"], len(result["lackingHeaders"])) == (is_clean, is_clean)


def test_says_each_cause_once():
    for name in "abc":
        write(f"{name}.cu", "#include <absent.h>\n" + FAULTY + f"Unknown_{name} y;\n")
    said = cusym(status=2).stderr
    assert said.count("absent.h") == said.count("-I FOLDER") == 1 and "3 files" in said
    assert "Unknown_c" in cusym("--verbose", status=2).stderr


def test_programs_that_share_a_name_are_fixed_apart():
    write("a.cu", FAULTY)
    write("b.cu", FAULTY + "void keep(int *);\nvoid g() { keep(&x); }\n")
    cusym("--fix", status=1)
    assert Path("a.cu").read_text() == FIXED


@pytest.mark.parametrize(
    "files",
    [
        {"b.cu": 'int x;\n#include "use.h"\n'},
        {"b.cpp": 'int x;\n#include "use.h"\n'},
        {"a.cu": f'#ifndef CPU\n{VARIABLE}#else\nint x;\n#endif\n#include "use.h"\n'},
    ],
)
def test_text_that_another_build_reads_otherwise_is_not_fixed(files):
    write("use.h", USE)
    for name, text in ({"a.cu": VARIABLE + '#include "use.h"\n'} | files).items():
        write(name, text)
    cusym("--fix", status=1)
    assert Path("use.h").read_text() == USE


def test_a_fix_keeps_to_the_standard_and_the_macros_of_the_build():
    write("Makefile", "a: a.cu\n\tnvcc -std=c++11 -DN=4 -DcudaThreadExit=cudaDeviceReset a.cu\n")
    write("a.cu", VARIABLE + "void f() {\n  while (x < N) {}\n  cudaThreadExit();\n}\n")
    cusym("--fix", status=0)
    run(NVCC, "-std=c++11", "-DN=4", "-DcudaThreadExit=cudaDeviceReset", "-cuda", "a.cu", status=0)


def test_checks_the_cxx_files_that_a_build_file_makes_cuda():
    write("a.cpp", FAULTY)
    cusym(status=2)
    write("CMakeLists.txt", "set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA)\n")
    cusym(status=1)


def test_a_function_with_two_definitions_shows_no_link():
    write("h.cuh", "static " + VARIABLE + "void run();\n")
    kernel = '#include "h.cuh"\n__global__ void %s(int *v) { *v = x; }\n'
    write("a.cu", kernel % "j" + "void set(int v) { cudaMemcpyToSymbol(x, &v, 4); }\n")
    write("b.cu", kernel % "k" + "void run() {}\n")
    cusym(status=1)
    write("c.cpp", "void run() {}\n")
    cusym(status=0)


def test_an_included_source_is_no_unit():
    write("kernels.cu", VARIABLE + "__global__ void k(int *v) { *v = x; }\n")
    write("a.cu", '#include "kernels.cu"\nvoid f(int v) { cudaMemcpyToSymbol(x, &v, 4); }\n')
    assert "1 file analysed" in cusym(status=0).stderr


def test_checks_plain_cxx_as_plain_cxx():
    head = "#include <cuda_runtime.h>\nextern int x;\n"
    write("a.cpp", head + 'void f(int v) { cudaMemcpyToSymbol("x", &v, 4); }\n')
    # Only CUDA has the overload that takes the symbol by reference.
    write("right.cpp", head + "void g(int v) { cudaMemcpyToSymbol(&x, &v, 4); }\n")
    write("other.cpp", "// cudaMemcpyToSymbol(\nnot C++")
    assert reports(cusym(status=1)) == [("a.cpp", 3, "invalid-argument")]
    database({"a.cpp": ""})
    assert reports(cusym(status=1)) == [("a.cpp", 3, "invalid-argument")]


@pytest.mark.parametrize(
    ("before", "after", "flags"),
    [
        ("#ifdef A", "#endif", "-DA=1"),
        ("#if defined(A) && (B > 2 || C)", "#endif", "-DA=1 -DB=3"),
        ("#define A 0\n#if A", "#endif", "-DA=1"),
        ("#define A\n#ifdef A\n#else", "#endif", "-UA"),
        ("#define M 1\n#define TWO 2\n#if M == 1\n#elif M == TWO", "#endif", "-DM=2"),
        ("#ifdef A\n#ifndef B\n#else", "#endif\n#endif", "-DA=1 -DB=1"),
        ("#ifdef A\n#define B\n#endif\n#ifdef B", "#endif", "-DA=1"),
        ("#if 0", "#endif", None),
        ("#ifdef __CUDA_ARCH__", "#endif", None),
        ("#ifdef _WIN32", "#endif", None),
        ("#if CUDART_VERSION < 5000", "#endif", None),
    ],
)
def test_checks_the_branches_that_this_build_leaves_out(before, after, flags):
    text = f"{VARIABLE}{before}\n{USE}{after}\n"
    write("a.cu", text)
    assert ("--all-configurations" in cusym(status=0).stderr) == bool(flags)
    result = cusym("--all-configurations", "--fix", status=int(bool(flags)))
    assert not flags or f"found with {flags};" in result.stdout
    assert Path("a.cu").read_text() == text


def test_follows_a_left_out_include_and_names_what_cannot_be_read():
    write("outer.h", '#include "inner.h"\n')
    write("inner.h", "\n" + USE)
    write("a.cu", VARIABLE + '#ifdef A\n#include "outer.h"\n#endif\n')
    write("b.cu", f"#ifdef B\n#error\n{FAULTY}#endif\n")
    result = cusym("--all-configurations", status=1)
    assert reports(result) == [("inner.h", 3, "host-write")] and "b.cu:1 (-DB=1)" in result.stderr


@pytest.mark.parametrize(
    "code",
    [
        "template <class T, class = void> struct S;\ntemplate <class T> struct S<T, typename "
        "std::enable_if<__nv_is_extended_device_lambda_closure_type(T)>::type> {};\n",
        "static inline unsigned long long __rdtsc() { return 0; }\n",
        "static_assert(__GNUC__ > 6);\n#include <complex>\n#include <regex>\n",
        "#include <nvfunctional>\n#include <nvToolsExt.h>\nnvstd::function<int(int)> g;\n",
    ],
)
def test_the_dialect_header_serves_clang_tidy_too(code):
    write("a.cu", FAULTY + code)
    cusym("compdb", status=0)
    assert reports(cusym(status=1)) == WRITE
    assert reports(run(*TIDY, "-p", "build/cusym", "a.cu", status=0)) == WRITE


@pytest.mark.parametrize(
    "flags",
    [
        "-Xcompiler -include -O2 -Xcompiler h.cuh",
        "-t4 -Xcompiler -march=armv8.2-a,--sysroot=/no/such/root",
        "-std=c++03",
    ],
)
def test_takes_the_commands_of_real_tools(flags):
    write("a.cu", FAULTY + '#include "h.cuh"\n')
    write("h.cuh", "")
    entries = json.loads(database({"a.cu": flags, "h.cuh": "-x cu"}).read_text())
    entries.append({"directory": ".", "file": "all", "command": ""})
    write("build/compile_commands.json", json.dumps(entries))
    result = cusym(status=1)
    assert reports(result) == WRITE and result.stderr.endswith("; 1 file analysed\n")
