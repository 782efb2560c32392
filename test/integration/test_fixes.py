"""When a fix is withheld, how it looks, and how files are written."""

import os
import re
import signal
import stat
import subprocess
from pathlib import Path

import generate
import pytest
from support import CUSYM, FAULTY, FIXED, LLVM, NVCC, cusym, database, run, write

PRELUDE = """\
#include <cstdio>
#include <cstdlib>
__device__ int x, a[8];
__global__ void k(int *out) { *out = x++ + a[0]; }
"""
CHECKED = "#define CHECK(c) do { if ((c) != cudaSuccess) %s; } while (0)\n"


def fixed(code, *options):
    file = write("a.cu", PRELUDE + code)
    result = cusym("--fix", *options, file, status=(0, 1))
    assert "would not compile" not in result.stderr, result.stderr
    return file.read_text()[len(PRELUDE) :], result.stdout


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("int early = x;", "before or after 'main'"),
        ("__attribute__((constructor)) void f() { x = 1; }", "before or after 'main'"),
        ("struct T { ~T() { x = 1; } }; void f() { static T t; }", "before or after 'main'"),
        (
            "void f(int n) {\n#pragma omp parallel for\nfor (int i = 0; i < n; ++i) x += i; }",
            "race",
        ),
        ('void f() { x = 1;\n#ifdef DEBUG\nprintf("%d", x);\n#endif\n}', "leaves out"),
        ("void f() { x = 1; }\nint g() { return x; } // NOLINT\n", "stays as it is"),
        (
            "struct E { int v; E() = default; explicit E(const E &) = default; };\n"
            "__device__ E e; void f(E &from) { e = from; }",
            "restricts its copies",
        ),
        (
            "struct B { int operator&() const; }; struct D : B { int v; };\n"
            "__device__ D d; void f(D &from) { d = from; }",
            "overloads '&'",
        ),
        ("#include <tuple>\nvoid f() { std::tie(x) = std::make_tuple(1); }", "cannot be followed"),
        (
            "__device__ char text[8];\n"
            "long f() { char *end; strtol(text, &end, 10); return end - text; }",
            "cannot be followed",
        ),
        ("void f() { cudaMemcpyPeer(a, 1, a, 0, sizeof a); }", "each device has its own"),
        (
            "void on(int d, int *p) { cudaSetDevice(d); k<<<1, 1>>>(p); } void f() { on(1, a); }",
            "the device changes",
        ),
        (
            "#include <memory>\nstruct B { virtual ~B() {} }; struct T : B { ~T() { x = 1; } };\n"
            "std::unique_ptr<B> kept; void f() { kept.reset(new T); }",
            "before or after 'main'",
        ),
        (
            "__device__ int one() { return 1; }\n__device__ int (*op)(); void f() { op = one; }",
            "address of a function",
        ),
        (
            "struct V { int *p; __host__ __device__ int &operator[](int i) { return p[i]; } };\n"
            "__device__ V v; void f() { v[0] = 1; }",
            "which is on the device",
        ),
        (
            "__host__ __device__ int get(bool raw) { return raw ? x : 0; }\n"
            "int f() { x = 3; return get(false); }",
            "other code may call",
        ),
        (
            "static __host__ __device__ int get() { return x; } __global__ void j() { get(); }\n"
            "int call(int (*)()); int f() { x = 3; return call(get); }",
            "other code may call",
        ),
        ("int g(); void f() { [m = g(), n = x += g()] __device__() {}; }", "no place"),
        (
            "template <int... I> int sum() { return (a[I] + ...); } int f() { return sum<1>(); }",
            "pack",
        ),
        ("int g(); int f(int i) { return g() && (a[i++] += 1); }", "no place"),
        ("struct L { int v; ~L() { k<<<1, 1>>>(0); } }; void f() { x = L{4}.v; }", "temporary"),
        ("#define cudaMemcpyToSymbol(...) forbidden\nvoid f() { x = 1; }", "has a macro called"),
        (
            "struct D { int v; __device__ D() {} }; __device__ D d; void f(D &to) { to = d; }",
            "no default constructor",
        ),
        ("void g(int &); void f() { x = 1; g(x); }", "cannot be seen"),
        ("void g(int *p) { *p = 1; throw 1; } void f() { g(a); }", "control can leave"),
        ('#define SHOW(v) printf(#v " %d", v)\nvoid f() { SHOW(x); }', "into text"),
        ("int *kept; void f() { kept = a; k<<<1, 1>>>(kept); }", "each device has its own"),
        ("void f() { int *p = a; cudaSetDevice(1); k<<<1, 1>>>(p); }", "the device changes"),
        (
            "void f(cudaStream_t s) { for (int i = 0; i < 2; ++i) { k<<<x, 1, 0, s>>>(0);\n"
            "cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); } }",
            "being captured",
        ),
    ],
)
def test_says_why_there_is_no_fix(code, reason):
    after, output = fixed(code)
    assert after == code
    assert reason in "\n".join(re.findall(r"no fix: (.*)", output))


@pytest.mark.parametrize(
    ("wrapper", "is_used"),
    [
        (CHECKED % "abort()", True),
        ("void check(cudaError_t e) { if (e) abort(); }\n#define CHECK(c) check(c)\n", True),
        (CHECKED.replace("!=", "==") % "abort()", False),
        (CHECKED % "return", False),
        ("#include <cassert>\n#define CHECK(c) assert((c) == cudaSuccess)\n", False),
        ("#include <cassert>\n" + CHECKED % "assert(false)", True),
        ('#define CHECK(c) printf("%d", c)\n', False),
        ("cudaError_t last;\n#define CHECK(c) do { last = (c); } while (0)\n", False),
    ],
)
def test_adopts_only_a_real_error_check(wrapper, is_used):
    after, _ = fixed(wrapper + "void g() { CHECK(cudaSetDevice(0)); }\nint f() { return x; }")
    assert "cudaMemcpyFromSymbol" in after
    assert ("CHECK(cudaMemcpyFromSymbol" in after) == is_used


@pytest.mark.parametrize(("option", "call"), [("OTHER", " OTHER(cuda"), ("none", "  cuda")])
def test_option_overrides_the_macro(option, call):
    write(".clang-tidy", f"CheckOptions:\n  cuda-symbol.ErrorCheckMacro: {option}\n")
    code = CHECKED % "abort()" + "#define OTHER(c) (void)(c)\n"
    after, _ = fixed(code + "void f() { CHECK(cudaSetDevice(0)); x = 1; }")
    assert call + "MemcpyToSymbol" in after


@pytest.mark.parametrize(
    ("code", "part"),
    [
        ("#define REAL float\n__device__ REAL r;\nvoid f() { r = 1; }", "decltype(r) h_r"),
        ("namespace n { void cudaMemcpyToSymbol(); void f() { x = 1; } }", "::cudaMemcpyToSymbol"),
        ("void f(int h_x) { x = -h_x; }", "const int h_x2 = -h_x"),
        ("void f() { k<<<{x, 2}, {1, 1}>>>(0); }", "k<<<{h_x, 2}, {1, 1}>>>(0)"),
        ("void f() { cudaDeviceReset(); k<<<1, 1>>>(0); exit(x); }", "exit(h_x)"),
        ("__global__ void j(int *, int *); void f() { j<<<1, 1>>>(a, a + 4); }", "(d_a, d_a + 4)"),
        (
            "void at(int *v, int **p) { *p = v + *v; } void f() { int *p; at(a, &p); *p = 5; }",
            "*p = 5;\n  cudaMemcpyToSymbol",
        ),
        ("#define END ;\nvoid f(int c) { if (c) x = 1 END }", "writeSymbol(x, 1) END"),
        (
            "#include <vector>\nstruct G { ~G() { k<<<1, 1>>>(0); } };\n"
            "void f(std::vector<G> &v) { for (int i = 0; i < 8; i++) { a[i] = 1; v.pop_back(); } }",
            "i * sizeof(a[0])",
        ),
        ("int f() { typedef int Row[x]; Row row; return sizeof row; }", "Row[h_x]"),
        (
            "int f(int *p) { return ((int(*)[x])p)[1][0] + sizeof(int[x]); }",
            "(int(*)[h_x])",
        ),
        (
            "__device__ int m[200][200]; void f() {\n"
            "for (int i = 0; i < 2; i++) for (int j = 0; j < 20; j++) *(m[i] + j) = 1; }",
            "j * sizeof(m[0][0])",
        ),
        ("void f() { memset(a, 0, 8); }", "memset(h_a, 0, 8)"),
        ("void f() { for (int i = 0; i <= 3; ++i) a[i] = 0; }", "(3 + 1) * sizeof(h_a[0])"),
        ("void f(int n) { for (int i = n; i < 8; i += 2) a[i] = 0; }", "h_a[i] = 0"),
        ('void f(int c) { switch (c) { case 0: puts(""); x = 1;\n#if 0\n#endif\n} }', "{\n  const"),
        (
            CHECKED % "goto end" + "void f() { x = 1; int n = 0; CHECK(cudaSetDevice(n)); end:; }",
            "  cudaMemcpyToSymbol",
        ),
    ],
)
def test_writes(code, part):
    assert part not in code and part in fixed(code)[0]


def test_notes_what_a_copy_in_a_loop_costs():
    write("a.cu", PRELUDE + "void f() { while (x) k<<<1, 1>>>(0); }")
    assert "on every pass of the loop" in cusym("a.cu", status=1).stdout


@pytest.mark.parametrize(
    "code",
    [
        "void f(int *h) { int *a; cudaMalloc(&a, 8); cudaMemcpyToSymbol(a, h, 8); }",
        "void f(int *p) { cudaMemcpyToSymbol(a, &p, sizeof p); }",
        "void f(char *h) { int *p; cudaMalloc(&p, 8); cudaMemcpyToSymbol(p, h, 8); }",
    ],
)
def test_only_guesses_where_the_intent_is_open(code):
    assert fixed(code)[0] == code
    assert fixed(code, "--fix-notes")[0] != code


@pytest.mark.parametrize(("launch", "status"), [("", 1), ("k<<<1, 1>>>(0);", 0)])
def test_sees_that_another_file_calls_in_a_loop(launch, status):
    write("a.cu", PRELUDE + f"void step(int t) {{ x = t; {launch} }}\n")
    write("b.cu", "void step(int);\nint main(int n, char **) { while (n--) step(n); }\n")
    assert ("runs seldom" in cusym("--fix", status=status).stdout) == bool(status)


def test_includes_a_header_once():
    code = "#include <vector>\n#include <cstdio>\n__device__ float t[100000];\n"
    file = write("a.cu", code + "void f() { fwrite(t, 1, sizeof t, stdout); }")
    cusym("--fix", file, status=0)
    assert file.read_text().startswith(code) and "std::vector" in file.read_text()


def test_guesses_need_fix_notes():
    code = "void f(long *p) { cudaMemcpyToSymbol(x, p, 8); }"
    assert fixed(code)[0] == code
    assert "sizeof(x)" in fixed(code, "--fix-notes")[0]


@pytest.mark.parametrize(
    "dress",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"= 1", b"= 0 + /* caf\xe9 */ 1"),
        lambda text: text.replace(b"  ", b"\t"),
        lambda text: text.rstrip(),
    ],
    ids=["crlf", "bom", "latin-1", "tabs", "no-final-newline"],
)
def test_diff_and_fix_keep_the_file_as_it_was_written(dress):
    file = write("sp ace/é.cu", dress(FAULTY.encode()))
    patch = subprocess.run([CUSYM, "--diff", file], capture_output=True)
    assert (patch.returncode, file.read_bytes()) == (1, dress(FAULTY.encode()))
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.stdout, check=True)
    assert file.read_bytes() == dress(FIXED.encode())
    write(file, dress(FAULTY.encode()))
    cusym("--fix", file, status=0)
    assert file.read_bytes() == dress(FIXED.encode())


def test_exports_for_clang_apply_replacements():
    file = write("a.cu", FAULTY)
    cusym("--export-fixes=fixes.yaml", file, status=1)
    run(f"clang-apply-replacements-{LLVM}", ".", status=0)
    assert file.read_text() == FIXED


def test_formats_only_the_new_lines():
    write(".clang-format", "BasedOnStyle: LLVM\nColumnLimit: 32\n")
    file = write("a.cu", "int   odd;\n" + FAULTY)
    cusym("--fix", file, status=0)
    assert file.read_text().startswith("int   odd;\n")
    assert max(map(len, file.read_text().splitlines())) <= 32


def test_keeps_permissions_and_links():
    file = write("real/a.cu", FAULTY)
    file.chmod(0o640)
    Path("link.cu").symlink_to(file)
    cusym("--fix", "link.cu", status=0)
    assert Path("link.cu").is_symlink() and file.read_text() == FIXED
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert os.listdir("real") == ["a.cu"]


def test_leaves_a_read_only_file():
    file = write("a.cu", FAULTY)
    file.chmod(0o444)
    assert "read-only" in cusym("--fix", file, status=1).stderr
    assert file.read_text() == FAULTY


def test_leaves_a_file_with_errors():
    file = write("a.cu", FAULTY + "int broken(\n")
    assert "the file has errors" in cusym("--fix", file, status=2).stdout
    assert file.read_text() == FAULTY + "int broken(\n"


def test_leaves_a_file_whose_fix_would_not_compile():
    code = "#pragma GCC poison cudaMemcpyToSymbol\n" + FAULTY
    file = write("a.cu", code)
    assert "would not compile" in cusym("--fix", file, status=1).stderr
    assert file.read_text() == code


def test_changes_a_shared_header_once():
    header = write("h.cuh", "static " + FAULTY.replace("void", "static void"))
    for name in "ab":
        write(f"{name}.cu", f'#include "h.cuh"\nvoid {name}() {{ f(); }}\n')
    assert "1 fixed in 1 file" in cusym("--fix", status=0).stderr
    assert header.read_text() == "static " + FIXED.replace("void", "static void")


@pytest.mark.parametrize("part", [["a.cu"], ["h.cuh"], ["--shard", "1/2"]])
@pytest.mark.parametrize("has_database", [True, False])
def test_fixes_a_header_only_with_all_that_share_its_variable(part, has_database):
    text = "static " + FAULTY.replace("void", "static void")
    header = write("h.cuh", text)
    write("a.cu", '#include "h.cuh"\nvoid a() { f(); }\n')
    write("b.cu", '#include "h.cuh"\nint b() { f(); return x; }\n')
    if has_database:
        database({"a.cu": "", "b.cu": ""})
    assert "'x' is left as it is" in cusym("--fix", *part, status=1).stderr
    assert header.read_text() == text
    write("b.cu", '#include "h.cuh"\nvoid b() { f(); }\n')
    cusym("--fix", *part, status=0)
    assert header.read_text() == "static " + FIXED.replace("void", "static void")


@pytest.mark.parametrize(("option", "status"), [("--export-fixes", 1), ("--write-baseline", 0)])
def test_overwrites_only_its_own_output(option, status):
    first, second = write("a.cu", FAULTY), write("b.cu", FAULTY)
    assert "left as it is" in cusym(option, first, second, status=2).stderr
    assert first.read_text() == FAULTY
    for file in (first, second):
        cusym(option, "out", file, status=status)
        assert file.name in Path("out").read_text()


def test_leaves_a_header_of_a_file_with_errors():
    header = write("h.cuh", "static " + FAULTY)
    write("a.cu", '#include "h.cuh"\n')
    write("b.cu", '#include "h.cuh"\nint broken(')
    assert "a file that includes it has errors" in cusym("--fix", status=2).stderr
    assert header.read_text() == "static " + FAULTY


def test_converts_a_linked_variable_in_all_files_or_none():
    first, second = write("a.cu", FAULTY), write("b.cu", "extern __device__ int x;\nint y = x;\n")
    database({"a.cu": "-rdc=true", "b.cu": "-rdc=true"})
    cusym("--fix", status=1)
    assert first.read_text() == FAULTY
    write(second, "extern __device__ int x;\nint g() { return x; }\n")
    cusym("--fix", status=0)
    assert first.read_text() == FIXED


def start_held_at_a_pipe():
    """Starts --fix; it has read a.cu, and waits, by the time the pipe is open."""
    file = write("a.cu", FAULTY + '#include "pipe.h"\n')
    os.mkfifo("pipe.h")
    process = subprocess.Popen(
        [CUSYM, "--fix", "--no-cache", file], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
    )
    return file, process, os.open("pipe.h", os.O_WRONLY)


def test_leaves_a_file_that_changed_meanwhile():
    file, process, pipe = start_held_at_a_pipe()
    write(file, "// rewritten\n")
    os.close(pipe)
    assert b"changed while it was being checked" in process.communicate(timeout=60)[1]
    assert file.read_text() == "// rewritten\n"


def test_ctrl_c_during_the_parse_changes_nothing():
    file, process, pipe = start_held_at_a_pipe()
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == -signal.SIGINT
    os.close(pipe)
    assert file.read_text() == FAULTY + '#include "pipe.h"\n'
    assert sorted(os.listdir()) == ["a.cu", "pipe.h"]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("call", ["write", "rename"])
def test_ctrl_c_during_the_writing_changes_all_files_or_none(call, count, interrupt):
    files = [write(f"{name}.cu", FAULTY) for name in "abc"]
    cusym("--fix", **interrupt(signal.SIGINT, call, count, Path.cwd()))
    assert {file.read_text() for file in files} in ({FAULTY}, {FIXED})
    assert sorted(os.listdir()) == ["a.cu", "b.cu", "c.cu"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_generated_programs_fix_settle_and_compile(seed):
    file = generate.write(Path.cwd(), seed, functions=20)
    before = file.read_text()
    # They have threads, streams and recursion, so some of their fixes are guesses.
    cusym("--fix-notes", file, "--", "-std=c++17", status=0)
    once = file.read_text()
    assert "0 findings" in cusym("--fix", file, "--", "-std=c++17", status=0).stderr
    assert before != once == file.read_text()
    run(NVCC, "-std=c++17", "-c", file, status=0)
