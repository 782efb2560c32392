"""Finding files, flags and toolkits, and never calling unread code clean."""

import json
import os
import re
from pathlib import Path

import pytest
from support import CUDA, FAULTY, NVCC, TIDY, cusym, database, reports, run, write

GUARDED = "#ifdef WANTED\n" + FAULTY + "#endif\n"
EXTERN = "extern __device__ int y;\n__global__ void k() { y = 1; }\n"
WRITE = [("a.cu", 4, "host-write")]


@pytest.mark.parametrize("folder", [".", "build", "cmake-build-debug", "out/build/release"])
def test_finds_the_database(folder):
    write("a.cu", GUARDED)
    database({"a.cu": "-DWANTED"}, f"{folder}/compile_commands.json")
    assert reports(cusym(status=1)) == WRITE


def test_without_cuda_entries_uses_the_flags_given():
    write("src/a.cu", GUARDED)
    assert "no compile_commands.json found" in cusym("--", "-DWANTED", status=1).stderr
    write("build/compile_commands.json", "[]")
    assert "no CUDA entry" in cusym("--", "-DWANTED", status=1).stderr


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("nvcc_wrapper -fopenmp", 1),
        ("c++ -extended-lambda -arch=sm_80", 1),
        ("nvcc -arch=sm_80", 2),
    ],
)
def test_knows_which_cxx_files_a_wrapper_sends_to_nvcc(command, status):
    write("a.cpp", FAULTY)
    entry = {"directory": os.getcwd(), "file": "a.cpp", "command": command + " -c a.cpp"}
    write("compile_commands.json", json.dumps([entry]))
    cusym(status=status)


def test_prefers_the_build_that_compiles_cuda():
    write("a.cu", GUARDED)
    database({"a.cu": ""})
    cusym("compdb", "-o", ".", status=0)
    database({"a.cu": "-DWANTED"})
    assert "using build/compile_commands.json" in cusym(status=1).stderr
    write("compile_commands.json", "[]")
    cusym(status=1)


def test_brings_along_the_database_of_the_project_that_this_was_copied_from():
    write("old/a.cu", "")
    write("new/a.cu", '#include "wanted.h"\n' + GUARDED)
    write("new/include/wanted.h", "")
    entry = {"directory": os.path.abspath("old"), "file": "a.cu", "command": "nvcc -DWANTED a.cu"}
    write("new/build/compile_commands.json", json.dumps([entry]))
    assert "was written for" in cusym(cwd="new", status=1).stderr
    cusym("-p", "build", cwd="new", status=0)
    Path("new/a.cu").rename("new/b.cu")
    assert "a project elsewhere" in cusym(cwd="new", status=0).stderr


def test_names_the_links_that_it_does_not_follow():
    write("elsewhere/b.cu", FAULTY)
    write("project/a.cu", "")
    Path("project/lib").symlink_to("../elsewhere")
    assert "lib is a link" in cusym(cwd="project", status=0).stderr
    cusym("lib", cwd="project", status=1)


@pytest.mark.parametrize("name", ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"])
def test_takes_the_flags_of_the_environment(name):
    cusym(write("a.cu", GUARDED), env={**os.environ, name: "-DWANTED"}, status=1)


def test_reports_a_named_header_whatever_the_filter():
    write("h.cuh", FAULTY)
    write("a.cu", '#include "h.cuh"\n')
    write(".clang-tidy", "Checks: cuda-symbol-*\nHeaderFilterRegex: src/.*\n")
    cusym(status=0)
    cusym("h.cuh", status=1)
    assert "cannot be combined" in cusym("h.cuh", "--shard", "1/2", status=2).stderr


def test_reads_a_fragment_through_the_file_that_includes_it():
    write("a.cu", "void f() {\n  x = 1;\n}\n")
    cusym("a.cu", status=2)
    write("whole.cu", '__device__ int x;\n#include "a.cu"\n')
    assert reports(cusym(status=1)) == [("a.cu", 2, "host-write")]
    cusym("--fix", status=0)


def test_finds_the_database_of_a_project_above():
    write("project/src/a.cu", GUARDED)
    write("project/other/b.cu", GUARDED)
    write("project/unlisted/a.cu", GUARDED)
    commands = {"project/src/a.cu": "-DWANTED", "project/other/b.cu": "-DWANTED"}
    database(commands, "project/build/compile_commands.json")
    below = cusym(cwd="project/src", status=1)
    assert reports(below) == WRITE and "using ../build/compile_commands.json" in below.stderr
    assert reports(cusym("project/src/a.cu", status=1)) == WRITE
    cusym("--", cwd="project/src", status=0)
    for command in ("init", "compdb"):
        assert "root is above" in cusym(command, cwd="project/src", status=2).stderr
    cusym(cwd="project/unlisted", status=0)


def test_reports_an_extern_variable_only_where_the_linking_is_known():
    write("a.cu", EXTERN)
    cusym(status=0)
    cusym("a.cu", status=0)
    cusym("--", "-DX", status=0)
    cusym("--", "-rdc=false", status=1)
    cusym("a.cu", "--", status=1)
    database({"a.cu": ""})
    cusym(status=1)


def test_reads_what_findcuda_leaves():
    write("a.cu", '#include "wanted.h"\n' + FAULTY + EXTERN)
    write("include/wanted.h", "#ifndef WANTED\n#error\n#endif\n")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nfind_package(CUDA REQUIRED)\n"
        "set(CUDA_SEPARABLE_COMPILATION ON)\n"
        "include_directories(include)\nadd_definitions(-DWANTED)\ncuda_add_library(p a.cu)\n",
    )
    run("cmake", "-B", "build", f"-DCUDA_TOOLKIT_ROOT_DIR={CUDA}", status=0)
    assert reports(cusym(status=1)) == WRITE
    assert reports(cusym(cwd="build", status=1)) == WRITE
    assert reports(cusym("../a.cu", cwd="include", status=1)) == WRITE


def test_takes_files_folders_and_headers():
    write("lib/h.cuh", "static " + FAULTY)
    write("lib/b.cu", '#include "h.cuh"\n__device__ int y; int g() { return y; }\n')
    write("app/a.cu", GUARDED)
    write("app/new.cu", GUARDED)
    write("app/host.cpp", "not even C++")
    database({"lib/b.cu": "", "app/a.cu": "-DWANTED", "app/host.cpp": ""})
    folder = cusym("app", status=1)
    assert reports(folder) == WRITE and "new.cu was not checked" in folder.stderr
    assert reports(cusym("lib/h.cuh", status=1)) == [("h.cuh", 3, "host-write")]
    assert "using the flags of app/a.cu" in cusym("app/new.cu", status=1).stderr
    assert "not compiled as CUDA" in cusym("app/host.cpp", status=2).stderr
    assert "includes it" in cusym(write("lib/unused.cuh", FAULTY), status=2).stderr


def test_duplicates_links_and_launchers_give_one_report():
    write("é dir/a.cu", GUARDED)
    Path("link").symlink_to("é dir")
    write("build/flags.rsp", "-DWANTED")
    words = ["ccache", "/no/such/nvcc", "--odd", "-optf", "flags.rsp", "-c"]
    entries = [
        {"directory": ".", "file": file, "arguments": [*words, file]}
        for file in ["../é dir/a.cu", "../link/a.cu", "../é dir/./a.cu"]
    ]
    write("build/compile_commands.json", b"\xef\xbb\xbf" + json.dumps(entries).encode())
    result = cusym(status=1)
    assert reports(result) == WRITE and "1 file analysed" in result.stderr
    assert result.stderr.count("unknown flag --odd") == 1


def test_runs_and_loads_nothing_that_a_database_names():
    write("a.cu", GUARDED)
    write("bin/clang++", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    command = "bin/clang++ -DWANTED -fplugin=./no.so -Xclang -load -Xclang ./no.so -MD -MF a.d a.cu"
    write(
        "compile_commands.json",
        json.dumps([{"directory": ".", "file": "a.cu", "command": command}]),
    )
    assert reports(cusym(status=1)) == WRITE
    assert sorted(os.listdir()) == ["a.cu", "bin", "compile_commands.json"]


FORMS = [
    "",
    "-DA,B",
    "-D=A",
    "--define-macro A=2",
    "-DA -UA",
    "-Xcompiler -Wall,-DA",
    "-optf o.rsp",
    "--compiler-options=-DB",
    "-isystem=inc",
    "-I=inc",
    "-Inone,inc",
    "--pre-include inc/pre.h",
    "-rdc=true",
    "-dc",
    "-G",
    "-ewp",
    "--extended-lambda",
    "--expt-relaxed-constexpr",
    "--default-stream per-thread",
    "-std c++14",
    "--std=c++20",
    "-O2",
    "-Xcompiler -fopenmp",
    "-arch=sm_90",
    "-gencode arch=compute_80,code=sm_80",
    "--use_fast_math -Xptxas -v -t 2",
]
MACROS = [
    "A",
    "B",
    "FOUND",
    "__NVCC__",
    "__CUDACC_RDC__",
    "__CUDACC_DEBUG__",
    "__CUDACC_EWP__",
    "__CUDACC_EXTENDED_LAMBDA__",
    "__CUDACC_RELAXED_CONSTEXPR__",
    "__CUDACC_VER_MAJOR__",
    "__CUDACC_VER_MINOR__",
    "CUDA_API_PER_THREAD_DEFAULT_STREAM",
    "__CUDA_ARCH_LIST__",
    "__cplusplus",
    "__OPTIMIZE__",
    "_OPENMP",
    "__FAST_MATH__",
]


@pytest.mark.parametrize("form", FORMS)
def test_sees_the_macros_that_nvcc_sees(form):
    write("o.rsp", "-DA=3 -Iinc")
    write("inc/pre.h", "#define FOUND 1\n")
    head = "#if __has_include(<pre.h>)\n#include <pre.h>\n#endif\n"
    write("probe.cu", head)
    flags = ["-rdc=true" if word == "-dc" else word for word in form.split()]
    seen = run(NVCC, "-E", "-Xcompiler", "-dM", *flags, "probe.cu", status=0).stdout
    values = dict(re.findall(r"^#define (\w+) (.*)$", seen, re.M))
    tests = [f"({m}) != ({values[m]})" if m in values else f"defined({m})" for m in MACROS]
    write("a.cu", head + "".join(f"#if {test}\n#error {test}\n#endif\n" for test in tests))
    cusym("a.cu", "--no-cache", "--", *form.split(), status=0)


def test_knows_every_option_of_nvcc():
    words = []
    for line in run(NVCC, "--help", status=0).stdout.splitlines():
        option = re.match(r"(--\S+)\s*(.*?)\s*\((-\S+)\)\s*$", line)
        if option and option[1] not in ("--options-file", "--std", "--pre-include", "--optimize"):
            for name in (option[1], option[3]):
                words += [name, "1024"][: 1 + bool(option[2])] if "macro" not in option[1] else []
    assert len(words) > 300
    assert "unknown" not in cusym(write("a.cu", FAULTY), "--", *words, status=1).stderr


def fake_toolkit(include, version):
    """The real headers under another layout, told apart by their version."""
    include.mkdir(parents=True)
    for entry in (CUDA / "include").iterdir():
        if entry.name != "cuda_runtime_api.h":
            (include / entry.name).symlink_to(entry)
    text = (CUDA / "include/cuda_runtime_api.h").read_text()
    text = re.sub(r"(#define CUDART_VERSION\s+\d\d)\d+", rf"\g<1>{version}", text)
    write(include / "cuda_runtime_api.h", text)


@pytest.mark.parametrize(
    ("include", "nvcc"),
    [
        ("include", "a/bin/nvcc"),
        (f"targets/{os.uname().machine}-linux/include", "a/bin/nvcc"),
        ("include", "a/lib/nvidia-cuda-toolkit/bin/nvcc"),
    ],
    ids=["nvidia", "conda-forge", "debian"],
)
def test_chooses_the_toolkit(include, nvcc, monkeypatch):
    for name, minor in [("a", "070"), ("b", "080"), ("c", "090")]:
        fake_toolkit(Path(name, include), minor)
    write(nvcc, "")
    write("a.cu", "static_assert(__CUDACC_VER_MINOR__ == WANTED);\n")
    monkeypatch.setenv("CUDA_PATH", str(Path("c").resolve()))
    cusym("a.cu", "--", "-DWANTED=9", status=0)
    cusym("a.cu", "--cuda-path=b", "--", "-DWANTED=8", status=0)
    entry = {"directory": ".", "file": "a.cu", "command": f"{nvcc} -DWANTED=7 a.cu"}
    write("compile_commands.json", json.dumps([entry]))
    cusym("a.cu", "--cuda-path=b", status=0)


def test_a_project_may_have_a_header_called_cuda_h():
    write("src/cuda.h", "void check(cudaError_t);\n")
    write("a.cu", FAULTY + 'extern "C" {\n#include "cuda.h"\n}\nvoid g() { check(cudaSuccess); }\n')
    cusym("a.cu", "--", "-Isrc", status=1)


def test_compdb_serves_stock_clang_tidy():
    write("a.cu", GUARDED + "int m = min(1, 2);\n")
    original = database({"a.cu": "-DX,WANTED -arch=sm_90 -Xptxas -v"}).read_text()
    cusym("compdb", status=0)
    assert reports(run(*TIDY, "-p", "build/cusym", "a.cu", status=0)) == WRITE
    assert "overwrite" in cusym("compdb", "-o", "build", status=2).stderr
    assert Path("build/compile_commands.json").read_text() == original


def test_a_file_with_errors_is_named_and_still_reported():
    write("a.cu", "Unknown t;\n" + FAULTY)
    write("b.cu", '#include "missing.h"\n')
    write("c.cu", "void f() {\n")
    result = cusym(status=2)
    assert reports(result) == WRITE
    assert "unknown type name" in result.stderr and "-I FOLDER" in result.stderr
    assert "3 not analysed in full" in result.stderr
    cusym("--allow-errors", status=1)


def test_a_crash_or_a_hang_loses_only_its_file():
    write("a.cu", "\n" + FAULTY)
    write("crash.cu", "#pragma clang __debug crash\n")
    write("hang.cu", '#include "pipe.h"\n')
    os.mkfifo("pipe.h")
    result = cusym("--timeout=15", status=2)
    assert reports(result) == WRITE
    assert "the parser crashed" in result.stderr and "timed out" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "args", "message"),
    [
        ("a.cu", FAULTY.encode("utf-16"), [], "UTF-16"),
        ("compile_commands.json", "[{", [], "not valid JSON"),
        ("compile_commands.json", "{}", [], "must hold an array"),
        ("compile_commands.json", '[{"file": 1}]', [], "entry 1 needs"),
        ("compile_commands.json", "[" * 100000, [], "nested deeper"),
        ("o.rsp", "@o.rsp", ["--", "@o.rsp"], "includes itself"),
        (".clang-tidy", "Checks: [", [], ".clang-tidy:"),
        (".clang-tidy", "Checks: -cuda-*", [], "no check is enabled"),
        (".clang-tidy", "CheckOptions:\n  cuda-symbol.SymbolWrappers: f=x", [], "invalid entry"),
        ("empty/notes.txt", "", ["empty"], "no CUDA file"),
        ("x", "", ["none.cu"], "no such file"),
        ("x", "", ["--fix", ""], "empty argument"),
        ("x", "", ["-p", "none"], "cannot read"),
        ("x", "", ["--cuda-path=none"], "no CUDA Toolkit"),
        ("x", "", ["-DX"], "go after '--'"),
        ("x", "", ["--format=xml"], "invalid value"),
        ("x", "", ["--checks=cuda-symbol-host-raed"], "invalid value"),
        ("x", "", ["--shard=3/2"], "invalid value"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_input_names_its_cause(name, content, args, message):
    write("a.cu", FAULTY)
    write(name, content)
    assert message in cusym(*args, status=2).stderr


def test_honours_clang_tidy_files():
    write("a.cu", FAULTY + "int g() { return x; }\n")
    for checks, count in [
        ("-*,bugprone-*", 2),
        ("-cuda-symbol-host-read", 1),
        ("-*,cuda-*-read", 1),
    ]:
        write(".clang-tidy", f"Checks: '{checks}'\n")
        assert len(reports(cusym(status=1))) == count


def test_options_name_the_projects_functions():
    write(
        "a.cu",
        "namespace gpu { void put(int, const void *); void scale(int *); }\n__device__ int a[2];\n"
        "void f() { gpu::put(0, a); gpu::put(0, a + 1); }\nvoid g() { gpu::scale(a); }\n",
    )
    cusym(status=0)
    write(
        ".clang-tidy",
        "CheckOptions:\n  cuda-symbol.SymbolWrappers: gpu::put=2\n"
        "  cuda-symbol.DevicePointerFunctions: other; ::gpu::scale\n",
    )
    assert reports(cusym(status=1)) == [
        ("a.cu", 3, "invalid-argument"),
        ("a.cu", 4, "host-address"),
    ]


def test_system_headers_are_not_reported():
    write("inc/h.cuh", "static " + FAULTY)
    write("a.cu", "#include <h.cuh>\n")
    cusym("--", "-Iinc", status=1)
    cusym("--", "-isystem", "inc", status=0)


UPLOAD = "void set{}(int v) {{ cudaMemcpyToSymbol(c, &v, sizeof v); }}\n"
THROUGH_ADDRESS = (
    "void set(int v) { void *p; cudaGetSymbolAddress(&p, c);"
    " cudaMemcpy(p, &v, 4, cudaMemcpyHostToDevice); }\n"
)
READER = "__global__ void k(int *out) { *out = c; }\n"
DOWNLOAD = "void get(int *v) { cudaMemcpyFromSymbol(v, c, sizeof *v); }\n"


@pytest.mark.parametrize(
    ("first", "second", "is_fault"),
    [
        (UPLOAD.format(1), READER, True),
        (THROUGH_ADDRESS, READER, True),
        (DOWNLOAD, "__global__ void k() { c = 1; }\n", True),
        (UPLOAD.format(1), READER + UPLOAD.format(2), False),
        (UPLOAD.format(1), "static " + READER, False),
        (UPLOAD.format(1) + "int main() {}", READER + "int main() {}", False),
        (UPLOAD.format(1) + READER, READER.replace(" k(", " k2("), False),
        (UPLOAD.format(1) + READER, "void set1(int);" + READER.replace(" k(", " k2("), True),
    ],
)
@pytest.mark.parametrize("linkage", ["static", ""])
def test_compares_each_files_copy(first, second, is_fault, linkage):
    write("h.cuh", linkage + " __device__ int c;\n")
    write("a.cu", '#include "h.cuh"\n' + first)
    write("b.cu", '#include "h.cuh"\n' + second)
    assert reports(cusym(status=int(is_fault))) == [("a.cu", 2, "separate-copies")] * is_fault


def test_reads_the_library_of_the_gxx_on_path(tmp_path):
    """A cluster's module, beside a newer gcc that came without C++."""
    module = tmp_path / "module"
    write(module / "bin/g++", "").chmod(0o755)
    install = Path(run("g++", "-print-libgcc-file-name", status=0).stdout.strip()).resolve().parent
    for version in ["98", "99"]:
        write(module / "lib/gcc" / install.parent.name / version / "crtbegin.o", "")
    for header in ["cmath", "climits"]:
        write(module / "include/c++/98" / header, "#error the module's library")
    path = {"PATH": f"{module}/bin:{os.environ['PATH']}"}
    result = cusym(write("a.cu", FAULTY), "--verbose", env=os.environ | path, status=2)
    assert "the module's library" in result.stderr
